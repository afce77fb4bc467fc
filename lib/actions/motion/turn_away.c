// TurnAway: turns on the spot, away from a thing, until it is far enough from a heading.
#include "actions/common/driving.h"
#include "base/archive.h"

enum { FROM_YAW, BEARING, BY };

static const fsmbot_port ports[] = {
    {"fromYawDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, -1e6, 1e6},
    {"bearingDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0", -180, 180},
    {"byDeg", FSMBOT_NUMBER, FSMBOT_PORT_IN, "45", 1, 160},
};

enum { COMPLETED };

static const fsmbot_signal signals[] = {{"completed", 0}};

// A heading loop only creeps up to its aim, so the aim lies beyond the goal.
#define OVERSHOOT (10 * FSB_DEGREE)

// Until the robot has got this far it keeps to one way round, or it would dither in a corner.
#define SAME_PLACE 0.2

// All of it is kept between entries.
typedef struct turn_state {
    double from;
    fsmbot_point place;
    bool has_turned, is_clockwise;
} turn_state;

static void enter(fsmbot_context *context, void *state) {
    turn_state *turn = state;
    const fsmbot_value from = fsmbot_context_get(context, FROM_YAW);
    turn->from = from.type == FSMBOT_NUMBER ? from.as.number * FSB_DEGREE
                                            : fsmbot_context_senses(context)->pose.yaw;
    if (!turn->has_turned || fsb_distance(turn->place, fsb_here(context)) > SAME_PLACE)
        turn->is_clockwise = fsmbot_context_number(context, BEARING) >= 0;
    turn->has_turned = true;
    turn->place = fsb_here(context);
}

static int32_t step(fsmbot_context *context, void *state) {
    const turn_state *turn = state;
    const double by = fsmbot_context_number(context, BY) * FSB_DEGREE;
    if (fabs(fsb_wrap(fsmbot_context_senses(context)->pose.yaw - turn->from)) >= by)
        return COMPLETED;
    fsmbot_context_drive(context, turn->from + (turn->is_clockwise ? -1 : 1) * (by + OVERSHOOT), 0);
    return FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    turn_state *turn = state;
    (void)context;
    fsb_archive_measure(archive, "from", &turn->from);
    fsmbot_archive_point(archive, "place", &turn->place);
    fsmbot_archive_flag(archive, "hasTurned", &turn->has_turned);
    fsmbot_archive_flag(archive, "isClockwise", &turn->is_clockwise);
}

const fsmbot_action fsb_turn_away_action = {FSB_ACTION("TurnAway"),
                                            .state_size = sizeof(turn_state),
                                            .kept_size = sizeof(turn_state),
                                            .needs = FSMBOT_NEEDS_ROBOT,
                                            .step = step,
                                            .enter = enter,
                                            .persist = persist};
