// Explore drives towards the nearest unknown place in which the robot would fit, until none can be
// reached.
//
// Its goal lies in the unknown itself, and not on the frontier before it. So a goal is used up as
// soon as it has been seen, which at the latest is when the robot stands on it, and a gap that is
// too narrow hides no goal. A place that the robot fails to get to is shunned, and the rest goes
// on. Before it ends it tries those places once more, and doubts what may have shut it in,
// and gives a person in a doorway some seconds to walk on.
//
// From afar a sonar's cone is wider than a door, and the map shows a wall there. So a robot with no
// lidar also goes to look from close by at every obstacle. Where it has seen floor through a gap
// that the map makes too narrow, it widens that gap and tries it. It keeps its heading by the
// walls, since it has no SLAM.
#include "actions/common/nav2_leaves.h"
#include "actions/navigation/journey.h"
#include "actions/navigation/stale.h"
#include "actions/navigation/track.h"
#include "actions/navigation/wall_tracker.h"
#include "planning/planner_state.h"

enum { SPEED = FSB_NAV2_PORT_COUNT, OUT_OF_REACH, PLACES_OUT_OF_REACH };

static const fsmbot_port ports[] = {
    FSB_NAV2_PORTS,
    FSB_QUANTITY("speed", 0, NULL, 0.01, 100, "m/s",
                 "The robot drives at up to this speed. Without it, the robot's own limit holds."),
    FSB_PORT("out_of_reach", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0,
             "count",
             "At the end it receives the number of places, at most 64, where the robot has seen "
             "the floor go on into the unknown and could not get there."),
    FSB_OUTPUT("places_out_of_reach", FSMBOT_PATH, "m", "It receives a point for each of those."),
};

enum { LOST = 102 };
enum {
    MAX_SHUNNED = 32,
    MAX_REPORTED = 64,
    PATIENCE_MS = 20000,
    MAX_SECOND_LOOKS = 5,
    SECOND_LOOK_MS = 3000
};

// A goal has this much room beside the robot's body.
#define ROOM 0.05
// A robot with sonars comes this near to each obstacle, beyond that room.
#define CLOSE_BY 0.35
#define SHUNNED_RADIUS 0.5
// Points that are nearer to each other than this are one place.
#define PLACE_SIZE 1.0

// After this many new tiles of its track, a robot has its second looks anew.
enum { NEW_GROUND = 12 };

// A turn to look for walls, and the least distance between two of them.
#define LOOKING_RATE 1.0
#define LOOKING_TURN 5.7
#define BETWEEN_TURNS 1.0

typedef struct shunned {
    fsmbot_point at;
    double radius;
} shunned;

typedef struct exploration {
    fsb_journey journey;
    bool is_under_way;
    bool seeks_gap;
    int32_t second_looks;
    int64_t pause_until_ms;
    uint32_t shunned_count;
    shunned shunned[MAX_SHUNNED];
    fsb_wall_tracker tracker;
    int64_t echo_ms;   // Of the newest that the tracker has had.
    int64_t turned_ms; // When its latest turn on the spot ends.
    fsmbot_point turned_at;
    fsb_track track;
    int32_t new_tiles; // Since the last second look.
} exploration;

typedef struct survey {
    const fsmbot_radar_map *map;
    double room;
    const exploration *exploration;
    bool looks_closely;
} survey;

// The thin shadow of a chair's leg is not worth a drive. It is mostly seen in passing.
static bool is_unknown_place(const survey *s, int32_t column, int32_t row) {
    for (int32_t y = row - 1; y <= row + 1; y++)
        for (int32_t x = column - 1; x <= column + 1; x++)
            if (fsb_bit(&s->map->known, x, y))
                return false;
    const fsmbot_point centre = fsb_cell_centre(s->map, column, row);
    return fsmbot_radar_map_line_is_free(s->map, centre, centre, s->room);
}

static bool is_viewpoint(void *data, int32_t column, int32_t row) {
    const survey *s = data;
    const fsmbot_point centre = fsb_cell_centre(s->map, column, row);
    return !fsb_bit(&s->map->given_floor, column, row) &&
           !fsb_track_is_near(&s->exploration->track, centre) &&
           fsmbot_radar_map_line_is_free(s->map, centre, centre, s->room + ROOM) &&
           !fsmbot_radar_map_line_is_free(s->map, centre, centre, s->room + CLOSE_BY);
}

static bool is_goal(void *data, int32_t column, int32_t row) {
    const survey *s = data;
    const fsmbot_point centre = fsb_cell_centre(s->map, column, row);
    if (!is_unknown_place(s, column, row) && !(s->looks_closely && is_viewpoint(data, column, row)))
        return false;
    for (uint32_t i = 0; i < s->exploration->shunned_count; i++)
        if (fsb_distance(centre, s->exploration->shunned[i].at) < s->exploration->shunned[i].radius)
            return false;
    return true;
}

// Failing again beside a shunned place means that what is in the way hides a larger one. False if
// there is no room to note it.
static bool shun(exploration *e, fsmbot_point goal) {
    for (uint32_t i = 0; i < e->shunned_count; i++)
        if (fsb_distance(goal, e->shunned[i].at) < 2 * e->shunned[i].radius) {
            e->shunned[i].radius *= 2;
            return true;
        }
    if (e->shunned_count == MAX_SHUNNED)
        return false;
    e->shunned[e->shunned_count++] = (shunned){goal, SHUNNED_RADIUS};
    return true;
}

static uint64_t floor_in(const fsmbot_radar_map *map, int32_t y, int32_t word) {
    return y < 0 || y >= map->known.height
               ? 0
               : fsb_bits_row(&map->known, y)[word] & ~fsb_bits_row(&map->hindered, y)[word];
}

// The unknown cells that are two cells from known floor, as the rim of an unknown place is.
static uint64_t frontier_in(const fsmbot_radar_map *map, int32_t y, int32_t word) {
    const uint64_t here = floor_in(map, y, word);
    const uint64_t beside =
        here << 2 | floor_in(map, y, word - 1) >> 62 | here >> 2 | floor_in(map, y, word + 1) << 62;
    return (beside | floor_in(map, y - 2, word) | floor_in(map, y + 2, word)) &
           ~fsb_bits_row(&map->known, y)[word] & fsb_span_mask(word, 0, map->known.width - 1);
}

static bool is_near_any(const fsmbot_point *places, uint32_t count, fsmbot_point point) {
    for (uint32_t i = 0; i < count; i++)
        if (fsb_distance(places[i], point) < PLACE_SIZE)
            return true;
    return false;
}

static uint32_t report_frontiers(fsmbot_context *context, const survey *s) {
    fsmbot_point places[MAX_REPORTED];
    uint32_t count = 0;
    for (int32_t y = 0; y < s->map->known.height; y++)
        for (int32_t word = 0; word <= (s->map->known.width - 1) >> 6; word++)
            for (uint64_t set = frontier_in(s->map, y, word); set && count < MAX_REPORTED;
                 set &= set - 1) {
                const int32_t x = 64 * word + fsb_lowest_bit(set);
                if (is_unknown_place(s, x, y) &&
                    !is_near_any(places, count, fsb_cell_centre(s->map, x, y)))
                    places[count++] = fsb_cell_centre(s->map, x, y);
            }
    fsmbot_context_set_number(context, OUT_OF_REACH, count);
    fsmbot_context_set(context, PLACES_OUT_OF_REACH, fsmbot_path(places, count));
    return count;
}

static void set_out(fsmbot_context *context, exploration *e) {
    const fsmbot_value speed = fsmbot_context_get(context, SPEED);
    fsb_journey_begin(context, &e->journey,
                      (fsb_destination){.speed = speed.type == FSMBOT_NUMBER ? speed.as.number : 0,
                                        .patience_ms = PATIENCE_MS});
}

static void look_again(fsmbot_context *context, exploration *e) {
    fsb_forget_movable_obstacles(context);
    fsmbot_point to = fsb_here(context);
    for (uint32_t age = 0; age < e->track.count && context->robot->lidars.count == 0; age++) {
        if (fsb_distance(fsb_track_point(&e->track, age), to) < FSB_LONGEST_STRIDE)
            fsb_forget_obstacles_across(context, fsb_track_point(&e->track, age), to);
        to = fsb_track_point(&e->track, age);
    }
    e->new_tiles = 0;
    if (e->second_looks++ == 0)
        e->shunned_count = 0;
    e->pause_until_ms = fsmbot_context_now(context) + SECOND_LOOK_MS;
}

// FSMBOT_SUCCESS if it has widened a gap, and FSMBOT_FAILURE if none is left.
static int32_t widen_gap(fsmbot_context *context, exploration *e, survey *s) {
    fsmbot_query query = fsb_route_query(context, fsb_here(context), fsb_here(context));
    query.radius = 0;
    query.is_goal = is_viewpoint;
    query.data = s;
    query.unknown_cells = FSMBOT_UNKNOWN_IS_BLOCKED;
    fsb_drive_smoothly(context, 0, 0);
    const fsmbot_plan *plan = fsmbot_context_plan(context, &query);
    if (!plan || plan->outcome != FSMBOT_PLAN_FOUND)
        return plan ? FSMBOT_FAILURE : FSMBOT_RUNNING;
    for (uint32_t i = 1; i < plan->count; i++)
        fsb_forget_obstacles_across(context, plan->path[i - 1], plan->path[i]);
    // Each tile beyond the gap is worth one try.
    fsb_track_mark(&e->track, plan->path[plan->count - 1]);
    return FSMBOT_SUCCESS;
}

// Only where nothing else corrects the pose, and the odometry is not said to be exact.
static bool goes_by_walls(const fsb_robot *robot) {
    return robot->lidars.count == 0 && !robot->map->is_given &&
           !(robot->config.flags & FSMBOT_RUN_TRUSTS_ODOMETRY);
}

// True while it turns round to look for walls.
static bool takes_bearings(fsmbot_context *context, exploration *e) {
    const int64_t now = fsmbot_context_now(context);
    const double rate = fsb_min(context->robot->description.max_turn_rate, LOOKING_RATE);
    const bool has_moved_on =
        e->turned_ms == 0 || fsb_distance(fsb_here(context), e->turned_at) > BETWEEN_TURNS;
    if (has_moved_on && fsb_walls_is_unsure(&e->tracker)) {
        const int64_t turn_ms = (int64_t)(1000 * LOOKING_TURN / rate);
        fsb_walls_end_batch(&e->tracker);
        fsb_journey_resume(context, &e->journey, turn_ms);
        e->turned_ms = now + turn_ms;
        e->turned_at = fsb_here(context);
    }
    if (now >= e->turned_ms)
        return false;
    fsb_drive_smoothly(context, 0, rate);
    return true;
}

static void keep_heading(fsmbot_context *context, exploration *e) {
    fsb_robot *robot = context->robot;
    for (size_t i = 0; i < robot->description.sensor_count; i++)
        if (robot->echoes[i].time_ms > e->echo_ms)
            fsb_walls_add_echo(&e->tracker, &robot->echoes[i].beam);
    e->echo_ms = robot->ranged_ms;
    const fsmbot_pose pose = robot->senses.pose,
                      better = fsb_walls_correct(&e->tracker, &robot->description, pose);
    const fsmbot_pose motion = fsb_compose(better, fsb_inverse_pose(pose));
    fsb_pose_filter_move(&robot->pose_filter, motion);
    fsb_move_along(robot, motion);
    fsb_hear_robot(context);
}

static int32_t finish(fsmbot_context *context, const survey *s, fsb_journey_outcome outcome) {
    report_frontiers(context, s);
    // Finding nothing more to explore is no failure for the run's summary to report.
    if (outcome == FSB_AT_GOAL && !context->planner_owner)
        context->planner->plan.reason = NULL;
    return fsb_nav2_result(context, fsb_journey_code(outcome), fsb_journey_reason(outcome));
}

static int32_t step(fsmbot_context *context, void *state) {
    exploration *e = state;
    survey s = {fsmbot_context_map(context), fsmbot_context_senses(context)->robot->radius + ROOM,
                e, context->robot->lidars.count == 0};
    if (goes_by_walls(context->robot)) {
        keep_heading(context, e);
        if (takes_bearings(context, e))
            return FSMBOT_RUNNING;
    }
    e->new_tiles += fsb_track_add(&e->track, fsb_here(context));
    if (e->new_tiles >= NEW_GROUND)
        e->second_looks = 0;
    if (fsmbot_context_now(context) < e->pause_until_ms) {
        fsb_drive_smoothly(context, 0, 0);
        return FSMBOT_RUNNING;
    }
    if (e->seeks_gap) {
        const int32_t status = widen_gap(context, e, &s);
        e->seeks_gap = status == FSMBOT_RUNNING;
        return status == FSMBOT_FAILURE ? finish(context, &s, FSB_AT_GOAL) : FSMBOT_RUNNING;
    }
    if (!e->is_under_way)
        set_out(context, e);
    const fsb_quest quest = {is_goal, &s, .seeks_unknown = true};
    const fsb_journey_outcome outcome = fsb_journey_step(context, &e->journey, &quest);
    const fsmbot_point goal = e->journey.route.end;
    e->is_under_way = outcome == FSB_UNDER_WAY;
    if (e->is_under_way)
        return FSMBOT_RUNNING;
    if (outcome == FSB_AT_GOAL && !fsb_quest_accepts(context, &quest, goal))
        return FSMBOT_RUNNING;
    if ((outcome == FSB_AT_GOAL || outcome == FSB_STUCK) && shun(e, goal))
        return FSMBOT_RUNNING;
    if (outcome != FSB_NO_WAY)
        return finish(context, &s, outcome == FSB_AT_GOAL ? FSB_STUCK : outcome);
    if (e->second_looks < MAX_SECOND_LOOKS &&
        (s.looks_closely || report_frontiers(context, &s) > 0))
        look_again(context, e);
    else if (s.looks_closely)
        e->seeks_gap = true;
    else
        return finish(context, &s, FSB_AT_GOAL);
    return FSMBOT_RUNNING;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        fsb_nav2_result(context, LOST, FSB_NAV2_LOST);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    fsb_journey_resume(context, &((exploration *)state)->journey, away_ms);
}

static void move(void *state, fsmbot_pose motion) {
    fsb_journey_move(&((exploration *)state)->journey, motion);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    exploration *e = state;
    (void)context;
    fsb_persist_journey(archive, "journey", &e->journey);
    fsmbot_archive_flag(archive, "isUnderWay", &e->is_under_way);
    fsmbot_archive_flag(archive, "seeksGap", &e->seeks_gap);
    FSB_ARCHIVE_INTEGER(archive, "secondLooks", e->second_looks, 0, MAX_SECOND_LOOKS);
    fsmbot_archive_time(archive, "pauseUntilMs", &e->pause_until_ms);
    fsb_persist_walls(archive, &e->tracker);
    fsmbot_archive_time(archive, "echoMs", &e->echo_ms);
    fsmbot_archive_time(archive, "turnedMs", &e->turned_ms);
    fsmbot_archive_point(archive, "turnedAt", &e->turned_at);
    fsb_persist_track(archive, &e->track);
    FSB_ARCHIVE_INTEGER(archive, "newTiles", e->new_tiles, 0, INT32_MAX / 2);
    FSB_ARCHIVE_INTEGER(archive, "shunnedCount", e->shunned_count, 0, MAX_SHUNNED);
    for (uint32_t i = 0; i < e->shunned_count; i++) {
        fsmbot_archive_point(archive, "shunned", &e->shunned[i].at);
        fsb_archive_measure(archive, "radius", &e->shunned[i].radius);
    }
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
}

const fsmbot_action fsb_explore_action = {
    FSB_NAV2_ACTION(
        "Explore", ports, step,
        "It drives until the map shows all that the robot can reach. See "
        "[Navigation](../robot/navigation.md).\n"
        "success: No unknown place is left that the robot can reach.\n"
        "failure: The robot is hemmed in, has got stuck in many places, or stays lost."),
    .state_size = sizeof(exploration),
    .prepare = prepare,
    .persist = persist,
    .halt = halt,
    .resume = resume,
    .move = move,
    .needs = FSB_JOURNEY_NEEDS | FSMBOT_NEEDS_RANGE};
