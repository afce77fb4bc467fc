// MoveTo: drives straight to a point, and may then turn to a heading.
#include "actions/wheelly/wheelly.h"
#include "engine/context.h"

enum { X, Y, STOP_DISTANCE, MAX_SPEED, DIRECTION, DIRECTION_RANGE, TARGET };

static const fsmbot_port ports[] = {
    {"x", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSB_PORT_READ_ONCE, "0", -1e9, 1e9},
    {"y", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSB_PORT_READ_ONCE, "0", -1e9, 1e9},
    FSB_DISTANCE("stopDistance", "0.4"),
    FSB_SPEED("maxSpeed", "60"),
    FSB_WHOLE("direction", NULL, -360, 360),
    FSB_WHOLE("directionRange", "10", 0, 180),
    FSB_RESULT("target", FSMBOT_POINT),
};

enum { COMPLETED = FSB_CONTACT_COUNT };

static const fsmbot_signal signals[] = {FSB_CONTACT_SIGNALS(0), {"completed", 0}};

typedef struct move_to_state {
    bool has_arrived;
} move_to_state;

static fsmbot_value given_point(fsmbot_context *context) {
    const double x = fsmbot_context_number(context, X);
    return fsmbot_point_value((fsmbot_point){x, fsmbot_context_number(context, Y)});
}

static void init(fsmbot_context *context, void *state) {
    (void)state;
    if (!context->node->in_tree && fsmbot_context_get(context, TARGET).type == FSMBOT_UNSET)
        fsmbot_context_set(context, TARGET, given_point(context));
}

// A tree's node reads its ports when it is ticked, and must not make for (0, 0) after a slip.
static fsmbot_value target_of(fsmbot_context *context) {
    if (!context->node->in_tree)
        return fsmbot_context_get(context, TARGET);
    return fsb_is_named_port(context, TARGET) ? fsb_need(context, TARGET) : given_point(context);
}

static int32_t turn_to_direction(fsmbot_context *context) {
    const fsmbot_value direction = fsmbot_context_get(context, DIRECTION);
    if (direction.type == FSMBOT_UNSET)
        return COMPLETED;
    const double heading = fsb_from_compass(direction.as.number);
    const double range = fsb_max(fsmbot_context_number(context, DIRECTION_RANGE), 1) * FSB_DEGREE;
    if (fabs(fsb_wrap(heading - fsmbot_context_senses(context)->pose.yaw)) <= range)
        return COMPLETED;
    fsmbot_context_drive(context, heading, 0);
    return FSMBOT_RUNNING;
}

static int32_t step(fsmbot_context *context, void *state) {
    move_to_state *move = state;
    const int32_t contact = fsb_contact_signal(context);
    if (contact != FSMBOT_RUNNING)
        return contact;
    const fsmbot_value target = target_of(context);
    if (target.type == FSMBOT_UNSET)
        return COMPLETED;
    const double stop = fsb_max(fsmbot_context_number(context, STOP_DISTANCE), FSB_ARRIVED);
    move->has_arrived =
        move->has_arrived || fsb_distance(fsb_here(context), target.as.point) <= stop;
    if (move->has_arrived)
        return turn_to_direction(context);
    fsb_approach(context, target.as.point, stop, fsb_speed_of(context, MAX_SPEED));
    return FSMBOT_RUNNING;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    move_to_state *move = state;
    (void)context;
    fsmbot_archive_flag(archive, "hasArrived", &move->has_arrived);
}

const fsmbot_action fsb_move_to_action = {FSB_ACTION("MoveTo"), .state_size = sizeof(move_to_state),
                                          .persist = persist,   .needs = FSMBOT_NEEDS_ROBOT,
                                          .step = step,         .init = init};
