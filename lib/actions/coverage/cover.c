// Cover surveys the floor, and then drives one stroke after another; see planning/coverage/. Where
// no stroke begins in sight, a journey takes it to the nearest that can be reached, and when there
// is none it has finished.
//
// Only the record of what is done outlives a halt. All else follows from that and from the map, so
// going on after an interruption is no different from going on after a stroke.
//
// It always ends: a stroke or a journey either sweeps some floor or gives some up.
#include "actions/navigation/journey.h"
#include "base/format.h"
#include "base/hash.h"
#include "map/places.h"
#include "planning/coverage/strokes.h"
#include "planning/coverage/survey.h"
#include "planning/coverage/way_back.h"

#include <stddef.h>

enum { AREA, ROOM, WIDTH, SPEED, RESUME, SWEPT, MISSED, ERROR_MSG };

static const fsmbot_port ports[] = {
    FSB_PORT("area", FSMBOT_PATH, FSMBOT_PORT_IN, NULL, 0, 0, "m",
             "It sweeps only here: two opposite corners of a rectangle, or those of a polygon."),
    FSB_INPUT("room", FSMBOT_TEXT, 0, NULL, "It sweeps only the map's room that has this name."),
    FSB_QUANTITY("width", 0, NULL, 0.05, 10, "m",
                 "The tool sweeps a disc this wide around the robot's centre. Without it, the tool "
                 "is as wide as the robot."),
    FSB_QUANTITY("speed", 0, NULL, 0.01, 100, "m/s",
                 "The robot drives at up to this speed. Without it, the robot's own limit holds."),
    FSB_INPUT("resume", FSMBOT_BOOL, 0, "true",
              "If it was halted or has failed, it leaves out what it had swept by then."),
    FSB_OUTPUT("swept", FSMBOT_NUMBER, "m²", "It receives the area that has been swept so far."),
    FSB_OUTPUT("missed", FSMBOT_NUMBER, "m²",
               "At the end it receives the area of floor that has room for the robot, but to which "
               "no way led."),
    FSB_OUTPUT("error_msg", FSMBOT_TEXT, "", "It receives the reason for a failure."),
};

// The robot's body keeps this far from the map's obstacles.
#define MARGIN 0.04
// A stroke that begins this near needs no journey.
#define IN_SIGHT 1.2
// So much floor, in square metres, is worth waiting for a door or a person.
#define WORTH_WAITING 1.0

enum { WORK_A_STEP = 40000, PATIENCE_MS = 15000, LOOK_MS = 300, MAX_SETBACKS = 8 };

// It goes back this far at a time, until the map shows a way on.
#define RETREAT 1.0

// Stored in snapshots.
typedef enum phase {
    STARTING,
    SURVEYING,
    CHOOSING,
    STROKING,
    TRAVELLING,
    COUNTING,
    CHECKING,
    RETREATING,
    WAITING
} phase;

typedef struct cover {
    bool is_unfinished; // The lanes are those of `job`.
    uint64_t job;
    fsb_lanes lanes;
    fsb_way_back way_back;

    // The rest is zeroed at each entry.
    phase phase;
    bool has_trail;
    fsmbot_point trail; // Where the tool was a step ago.
    int32_t setbacks;   // Since it last swept something.
    int32_t swept_before_stroke, swept_before_waiting;
    bool has_waited;
    int64_t looked_ms;
    fsb_survey survey;
    fsb_stroke stroke;
    fsb_controller controller;
    fsb_journey journey;
} cover;

// What one step works with.
typedef struct job {
    fsmbot_context *context;
    cover *c;
    fsb_floor floor;
    fsmbot_point here;
    double width, speed;
    char fault[FSMBOT_TEXT_SIZE]; // Why it fails.
} job;

static int32_t fail(job *j, const char *reason) {
    fsb_format(j->fault, sizeof j->fault, "%s", reason);
    return FSMBOT_FAILURE;
}

static double optional_number(fsmbot_context *context, size_t port, double otherwise) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    return value.type == FSMBOT_NUMBER ? value.as.number : otherwise;
}

static bool read_area(job *j, const fsmbot_radar_map *map, fsb_area *area) {
    const fsmbot_value name = fsmbot_context_get(j->context, ROOM);
    if (name.type == FSMBOT_TEXT) {
        const fsb_known_place *room = fsb_map_find_place(map, name.as.text);
        fsb_suggestion suggestion;
        if (room && room->kind == FSMBOT_PLACE_ROOM) {
            *area = fsb_place_area(map, room);
            return true;
        }
        fsb_format(j->fault, sizeof j->fault, "the map has no room '%.63s'%s", name.as.text,
                   room ? ", only a point of that name"
                        : fsb_place_hint(map, name.as.text, &suggestion));
        return false;
    }
    const fsmbot_value corners = fsmbot_context_get(j->context, AREA);
    if (corners.type == FSMBOT_UNSET)
        return true;
    *area = (fsb_area){corners.as.path, corners.count};
    if (fsb_area_fault(*area))
        fail(j, fsb_area_fault(*area));
    return !j->fault[0];
}

static bool read_job(job *j) {
    const fsmbot_robot *robot = fsmbot_context_senses(j->context)->robot;
    const fsmbot_radar_map *map = fsmbot_context_map(j->context);
    j->width = optional_number(j->context, WIDTH, fsb_clamp(2 * robot->radius, 0.05, 10));
    j->speed = optional_number(j->context, SPEED, 0);
    j->here = fsb_here(j->context);
    fsb_area area = {0};
    if (!read_area(j, map, &area))
        return false;
    j->floor = fsb_floor_of(map, area, robot->radius + MARGIN);
    return true;
}

// A robot that has lost its frame has also lost track of what it has swept.
static uint64_t hash_job(const job *j) {
    const uint64_t frame =
        j->floor.map->former.exists ? 1 + j->context->robot->pose_filter.last.epoch : 0;
    return fsb_hash_points(fsb_recording_step, fsb_recording_step(frame, fsb_bits_of(j->width)),
                           j->floor.area.corners, j->floor.area.count);
}

static void begin_survey(cover *c, phase next) {
    c->survey = (fsb_survey){0};
    c->phase = next;
}

static void drop_search(fsmbot_context *context) {
    if (context->planner_owner == context->node)
        context->planner_owner = NULL;
}

static void follow_job(job *j) {
    cover *c = j->c;
    const uint64_t hash = hash_job(j);
    if (c->phase != STARTING && hash == c->job)
        return;
    c->is_unfinished = c->is_unfinished && hash == c->job;
    c->job = hash;
    c->has_trail = c->has_waited = false;
    c->setbacks = 0;
    drop_search(j->context);
    begin_survey(c, c->is_unfinished ? CHOOSING : SURVEYING);
}

static int32_t survey(job *j) {
    cover *c = j->c;
    if (!fsb_survey_floor(&c->survey, &j->floor, WORK_A_STEP))
        return FSMBOT_RUNNING;
    // With no floor yet, lanes still lie over where it may turn out to be.
    if (c->survey.floor_cells == 0)
        c->survey.low = c->survey.high =
            j->floor.area.count > 0 ? fsb_area_middle(j->floor.area) : j->here;
    if (!fsb_lay_lanes(&c->lanes, j->width, fsb_lane_angle(&c->survey), c->survey.low,
                       c->survey.high))
        return fail(j, "the floor is too large for so narrow a tool; sweep it in areas");
    c->is_unfinished = true;
    c->way_back.count = 0;
    c->phase = CHOOSING;
    return FSMBOT_RUNNING;
}

static void sweep_trail(job *j) {
    enum { MAX_DABS = 8 };
    cover *c = j->c;
    const double cells = c->has_trail ? fsb_distance(c->trail, j->here) / c->lanes.cell_size : 0;
    // More is a correction of the pose.
    const int32_t dabs = cells < MAX_DABS ? 1 + (int32_t)cells : 1;
    for (int32_t i = 0; i < dabs; i++)
        fsb_sweep(&c->lanes, &j->floor, fsb_lerp(j->here, c->trail, (double)i / dabs));
    c->trail = j->here;
    c->has_trail = true;
    if (c->phase != RETREATING)
        fsb_extend_way_back(&c->way_back, j->floor.map, j->here, j->floor.clearance + MARGIN);
}

// The strokes have made their own way round obstacles, so the controller keeps close to them.
static fsb_route route_of(const job *j, const fsmbot_point *points, uint32_t count) {
    return (fsb_route){.points = points,
                       .count = count,
                       .max_speed = j->speed,
                       .corner_cut = 0.02,
                       .comfort = 0.03,
                       .swerve = 0.3};
}

static bool begin_stroke(job *j) {
    cover *c = j->c;
    if (!fsb_choose_stroke(&c->lanes, &j->floor, j->here, IN_SIGHT, &c->stroke))
        return false;
    drop_search(j->context);
    c->controller = (fsb_controller){0};
    c->swept_before_stroke = c->lanes.swept_cells;
    c->phase = STROKING;
    return true;
}

static void begin_journey(job *j, phase next) {
    const fsb_destination to = {
        .goal = {j->here.x, j->here.y, 0}, .speed = j->speed, .patience_ms = PATIENCE_MS};
    fsb_journey_begin(j->context, &j->c->journey, to);
    j->c->phase = next;
}

// How near a cell of the map must be to a spot, for a journey to end there.
static double end_reach(const job *j) {
    return 1.5 * fsb_max(j->floor.map->config.grid.cell_size, j->c->lanes.cell_size);
}

// It reaches all the cells for which a journey could end at `point`.
static void give_up_around(job *j, fsmbot_point point) {
    fsb_give_up(&j->c->lanes, point, j->width / 2 + 2 * end_reach(j));
}

static int32_t suffer_setback(job *j, const char *reason) {
    j->c->phase = CHOOSING;
    return ++j->c->setbacks < MAX_SETBACKS ? FSMBOT_RUNNING : fail(j, reason);
}

static int32_t stroke(job *j) {
    cover *c = j->c;
    const bool is_renewed = fsb_renew_stroke(&c->lanes, &j->floor, j->here, &c->stroke);
    const fsb_route route = route_of(j, c->stroke.points, c->stroke.count);
    if (is_renewed)
        fsb_join_path(&c->controller, &route, j->here);
    const fsb_progress progress = fsb_drive_route(j->context, &c->controller, &route);
    if (progress == FSB_ON_COURSE)
        return FSMBOT_RUNNING;
    c->phase = CHOOSING;
    if (c->lanes.swept_cells > c->swept_before_stroke) {
        c->setbacks = 0;
        return FSMBOT_RUNNING;
    }
    give_up_around(j, c->stroke.points[0]);
    return progress == FSB_AT_END ? FSMBOT_RUNNING : suffer_setback(j, fsb_progress_text(progress));
}

static bool offers_stroke(void *data, int32_t column, int32_t row) {
    const job *j = data;
    const fsmbot_point at = fsb_cell_centre(j->floor.map, column, row);
    // The journey's goal is where it began. Any first stroke will do, and after the wait only a
    // long one: the map has then forgotten the cells by which readings had thickened its walls.
    const double distance = j->c->lanes.swept_cells == 0 ? 0
                            : j->c->has_waited
                                ? INFINITY
                                : fsb_distance(fsb_position(j->c->journey.to.goal), at);
    return fsb_offers_stroke(&j->c->lanes, &j->floor, at, end_reach(j), distance);
}

static int32_t travel(job *j) {
    cover *c = j->c;
    const int64_t now = fsmbot_context_now(j->context);
    const fsb_quest quest = {.is_goal = offers_stroke, .data = j, .waits = c->phase == WAITING};
    // To find that nothing is left, the first search may have to cross all of a large map.
    if (c->journey.route.count == 0 && c->journey.trouble == FSB_UNDER_WAY)
        c->journey.nearer_ms = c->journey.began_ms = now;
    const fsb_journey_outcome outcome = fsb_journey_step(j->context, &c->journey, &quest);
    const bool has_goal = c->journey.route.count > 0;
    if (outcome == FSB_UNDER_WAY) {
        if (has_goal && now - c->looked_ms >= LOOK_MS &&
            fsb_distance(j->here, c->journey.route.end) < IN_SIGHT) {
            c->looked_ms = now;
            begin_stroke(j);
        }
    } else if (outcome == FSB_NO_WAY || outcome == FSB_START_BLOCKED) {
        begin_survey(c, COUNTING);
    } else if (outcome == FSB_AT_GOAL) {
        if (!begin_stroke(j)) {
            give_up_around(j, c->journey.route.end);
            c->phase = CHOOSING;
        }
    } else if (outcome == FSB_STUCK && has_goal) {
        give_up_around(j, c->journey.route.end);
        return suffer_setback(j, "the robot cannot get to the floor that is left");
    } else {
        return fail(j, fsb_journey_reason(outcome));
    }
    return FSMBOT_RUNNING;
}

static double area_of(int32_t cells, double cell_size) {
    return cells * cell_size * cell_size;
}

static double missed_area(const job *j) {
    return area_of(j->c->survey.missed_cells, j->floor.map->config.grid.cell_size);
}

static int32_t conclude(job *j) {
    if (j->c->lanes.swept_cells > 0)
        return FSMBOT_SUCCESS;
    return fail(j, missed_area(j) > 0 ? "no way leads to the floor that is to be swept"
                                      : "the map has no floor there on which the robot fits");
}

// A journey that waits for a way to open, and doubts the obstacles that may have gone.
// False if it has waited before, and little has come of that.
static bool begin_waiting(job *j) {
    cover *c = j->c;
    if (c->has_waited &&
        area_of(c->lanes.swept_cells - c->swept_before_waiting, c->lanes.cell_size) < WORTH_WAITING)
        return false;
    c->has_waited = true;
    c->swept_before_waiting = c->lanes.swept_cells;
    begin_journey(j, WAITING);
    return true;
}

// The map shows no way to what is left. If that is much, it may be the robot that is shut in.
static int32_t count_missed(job *j) {
    if (!fsb_survey_missed(&j->c->survey, &j->floor, &j->c->lanes, WORK_A_STEP))
        return FSMBOT_RUNNING;
    if (missed_area(j) < WORTH_WAITING)
        return conclude(j);
    j->c->phase = CHECKING;
    return FSMBOT_RUNNING;
}

static int32_t check_way_back(job *j) {
    cover *c = j->c;
    fsmbot_query query =
        fsb_route_query(j->context, j->here, c->way_back.points[c->way_back.count - 1]);
    query.goal_tolerance = j->floor.clearance;
    const fsmbot_plan *plan = fsmbot_context_plan(j->context, &query);
    if (!plan)
        return FSMBOT_RUNNING;
    if (plan->outcome != FSMBOT_PLAN_FOUND && c->way_back.count > 1) {
        c->controller = (fsb_controller){0};
        c->phase = RETREATING;
        return FSMBOT_RUNNING;
    }
    return begin_waiting(j)                         ? FSMBOT_RUNNING
           : plan->outcome == FSMBOT_PLAN_BAD_START ? fail(j, fsb_journey_reason(FSB_START_BLOCKED))
                                                    : conclude(j);
}

static int32_t retreat(job *j) {
    cover *c = j->c;
    const fsb_route route =
        route_of(j, c->way_back.points, fsb_way_back_points(&c->way_back, RETREAT));
    const fsb_progress progress = fsb_drive_route(j->context, &c->controller, &route);
    if (progress == FSB_ON_COURSE)
        return FSMBOT_RUNNING;
    if (progress != FSB_AT_END)
        return begin_waiting(j) ? FSMBOT_RUNNING : fail(j, "the robot is shut in");
    fsb_shorten_way_back(&c->way_back, route.count);
    c->phase = CHOOSING;
    return FSMBOT_RUNNING;
}

static int32_t work(job *j) {
    cover *c = j->c;
    follow_job(j);
    if (c->is_unfinished)
        sweep_trail(j);
    if (c->phase == CHOOSING && !begin_stroke(j))
        begin_journey(j, TRAVELLING);
    if (c->phase == SURVEYING || c->phase == COUNTING || c->phase == CHECKING)
        fsb_drive_smoothly(j->context, 0, 0);
    switch (c->phase) {
    case SURVEYING: return survey(j);
    case STROKING: return stroke(j);
    case TRAVELLING:
    case WAITING: return travel(j);
    case COUNTING: return count_missed(j);
    case CHECKING: return check_way_back(j);
    case RETREATING: return retreat(j);
    default: return FSMBOT_RUNNING;
    }
}

static int32_t step(fsmbot_context *context, void *state) {
    cover *c = state;
    job j = {.context = context, .c = c};
    const bool is_read = read_job(&j);
    if (fsmbot_context_has_failed(context))
        return FSMBOT_RUNNING;
    const int32_t outcome = is_read ? work(&j) : FSMBOT_FAILURE;
    // Setting a port may move the area's corners, so it comes last.
    fsmbot_context_set_number(
        context, SWEPT, c->is_unfinished ? area_of(c->lanes.swept_cells, c->lanes.cell_size) : 0);
    if (outcome == FSMBOT_RUNNING)
        return outcome;
    if (c->phase >= COUNTING && is_read)
        fsmbot_context_set_number(context, MISSED, missed_area(&j));
    fsmbot_context_set(context, ERROR_MSG, fsmbot_text(j.fault));
    c->is_unfinished = c->is_unfinished && outcome != FSMBOT_SUCCESS;
    c->phase = STARTING;
    return outcome;
}

static void prepare(fsmbot_draft *draft) {
    const fsmbot_value area = fsmbot_draft_get(draft, AREA);
    if (area.type != FSMBOT_PATH)
        return;
    const char *fault = fsmbot_draft_get(draft, ROOM).type == FSMBOT_TEXT
                            ? "give an 'area' or a 'room', and not both"
                            : fsb_area_fault((fsb_area){area.as.path, area.count});
    if (fault)
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, AREA, "bad-value", fault);
}

static void enter(fsmbot_context *context, void *state) {
    cover *c = state;
    const fsmbot_value resumes = fsmbot_context_get(context, RESUME);
    c->is_unfinished = c->is_unfinished && resumes.type == FSMBOT_BOOL && resumes.as.flag;
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    (void)away_ms;
    ((cover *)state)->phase = STARTING;
}

// What is done lies on the map, and stays there.
static void move(void *state, fsmbot_pose motion) {
    fsb_journey_move(&((cover *)state)->journey, motion);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    cover *c = state;
    (void)context;
    fsmbot_archive_flag(archive, "isUnfinished", &c->is_unfinished);
    fsb_archive_word(archive, "job", &c->job);
    if (c->is_unfinished)
        fsb_persist_lanes(archive, &c->lanes);
    FSB_ARCHIVE_INTEGER(archive, "phase", c->phase, STARTING, WAITING);
    fsmbot_archive_flag(archive, "hasTrail", &c->has_trail);
    fsmbot_archive_point(archive, "trail", &c->trail);
    FSB_ARCHIVE_INTEGER(archive, "setbacks", c->setbacks, 0, MAX_SETBACKS);
    FSB_ARCHIVE_INTEGER(archive, "sweptBeforeStroke", c->swept_before_stroke, 0, FSB_LANE_CELLS);
    FSB_ARCHIVE_INTEGER(archive, "sweptBeforeWaiting", c->swept_before_waiting, 0, FSB_LANE_CELLS);
    fsmbot_archive_flag(archive, "hasWaited", &c->has_waited);
    fsb_persist_way_back(archive, &c->way_back);
    fsmbot_archive_time(archive, "lookedMs", &c->looked_ms);
    fsb_persist_survey(archive, &c->survey);
    fsb_persist_stroke(archive, &c->stroke);
    fsb_persist_controller(archive, "controller", &c->controller);
    fsb_persist_journey(archive, "journey", &c->journey);
    fsb_archive_check(archive, "phase",
                      (c->is_unfinished || c->phase <= SURVEYING) &&
                          (c->phase != STROKING || c->stroke.count > 0) &&
                          (c->phase != RETREATING || c->way_back.count > 0));
}

const fsmbot_action fsb_cover_action = {
    FSB_NAMED("Cover",
              "It sweeps all the floor that the robot can reach, or an area or a room, in parallel "
              "lanes. After an interruption it goes on where it was. See "
              "[Covering a floor](../robot/covering.md).\n"
              "success: No floor is left that the robot can reach.\n"
              "failure: There is no such room, none of the floor can be reached, the robot is "
              "stuck, or it stays lost. `error_msg` says which."),
    FSB_PORTS(ports),
    .kind = FSMBOT_KIND_LEAF,
    .state_size = sizeof(cover),
    .kept_size = offsetof(cover, phase),
    .needs = FSB_JOURNEY_NEEDS,
    .step = step,
    .prepare = prepare,
    .enter = enter,
    .resume = resume,
    .move = move,
    .persist = persist};
