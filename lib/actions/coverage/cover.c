// The action Cover: its ports, and what outlives a halt. It reads its ports in every step, so a new
// area or width begins a new job. The work itself is in covering.c.
#include "actions/coverage/covering.h"
#include "base/format.h"
#include "map/places.h"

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

static double optional_number(fsmbot_context *context, size_t port, double otherwise) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    return value.type == FSMBOT_NUMBER ? value.as.number : otherwise;
}

static bool read_area(fsb_cover_job *j, const fsmbot_radar_map *map, fsb_area *area) {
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
        fsb_format(j->fault, sizeof j->fault, "%s", fsb_area_fault(*area));
    return !j->fault[0];
}

static bool read_job(fsb_cover_job *j) {
    const fsmbot_robot *robot = fsmbot_context_senses(j->context)->robot;
    const fsmbot_radar_map *map = fsmbot_context_map(j->context);
    j->width = optional_number(j->context, WIDTH, fsb_clamp(2 * robot->radius, 0.05, 10));
    j->speed = optional_number(j->context, SPEED, 0);
    j->here = fsb_here(j->context);
    fsb_area area = {0};
    if (!read_area(j, map, &area))
        return false;
    j->floor = fsb_floor_of(map, area, robot->radius + FSB_COVER_MARGIN);
    return true;
}

static int32_t step(fsmbot_context *context, void *state) {
    fsb_cover *c = state;
    fsb_cover_job j = {.context = context, .c = c};
    const bool is_read = read_job(&j);
    if (fsmbot_context_has_failed(context))
        return FSMBOT_RUNNING;
    const int32_t outcome = is_read ? fsb_cover_step(&j) : FSMBOT_FAILURE;
    // Setting a port may move the area's corners, so it comes last.
    fsmbot_context_set_number(context, SWEPT, fsb_swept_area(c));
    if (outcome == FSMBOT_RUNNING)
        return outcome;
    if (c->phase >= FSB_COVER_COUNTING && is_read)
        fsmbot_context_set_number(context, MISSED, fsb_missed_area(&j));
    fsmbot_context_set(context, ERROR_MSG, fsmbot_text(j.fault));
    c->is_unfinished = c->is_unfinished && outcome != FSMBOT_SUCCESS;
    c->phase = FSB_COVER_STARTING;
    return outcome;
}

static void prepare(fsmbot_draft *draft) {
    fsb_check_speed(draft, SPEED);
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
    fsb_cover *c = state;
    const fsmbot_value resumes = fsmbot_context_get(context, RESUME);
    c->is_unfinished = c->is_unfinished && resumes.type == FSMBOT_BOOL && resumes.as.flag;
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    (void)away_ms;
    ((fsb_cover *)state)->phase = FSB_COVER_STARTING;
}

// What is done lies on the map, and stays there.
static void move(void *state, fsmbot_pose motion) {
    fsb_journey_move(&((fsb_cover *)state)->journey, motion);
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        fsmbot_context_set(context, ERROR_MSG, fsmbot_text("the robot does not know where it is"));
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsb_persist_cover(archive, state);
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
    .state_size = sizeof(fsb_cover),
    .kept_size = offsetof(fsb_cover, phase),
    .needs = FSB_JOURNEY_NEEDS,
    .step = step,
    .prepare = prepare,
    .enter = enter,
    .halt = halt,
    .resume = resume,
    .move = move,
    .persist = persist};
