// Whether the way is blocked: from the robot's bumpers or, without them, from near echoes and
// stalled wheels; and from its cliff sensors.
#include "engine/body.h"

#define STALL_TRAVEL 0.04 // Commanded, before the wheels are judged...
#define STALL_SHARE 0.2   // ...and the share of it that they must have made.
#define FREED_TRAVEL 0.03
enum { STALL_MS = 700, STALL_MEMORY_MS = 3000 };

// The cosine of the widest bearing at which an echo lies in the robot's way.
#define IN_THE_WAY 0.34

static uint32_t near_echoes(const fsb_body *body) {
    const fsmbot_point centre = fsb_position(body->senses.pose);
    const double limit = body->robot.radius + body->robot.stop_gap;
    uint32_t contacts = 0;
    for (size_t i = 0; i < body->robot.sensor_count; i++) {
        const fsmbot_beam *beam = &body->echoes[i].beam;
        if (body->echoes[i].time_ms < 0 || beam->distance == 0 || beam->distance > 2 * limit)
            continue;
        const fsmbot_point echo =
            fsb_along(fsb_position(beam->from), fsb_direction(beam->from.yaw), beam->distance);
        const double distance = fsb_distance(centre, echo);
        const double ahead = fsb_dot(fsb_sub(echo, centre), fsb_direction(body->senses.pose.yaw));
        if (distance <= limit && fabs(ahead) >= IN_THE_WAY * distance)
            contacts |= ahead > 0 ? FSMBOT_FRONT_BLOCKED : FSMBOT_REAR_BLOCKED;
    }
    return contacts;
}

static uint32_t stalled_side(fsb_body *body, int64_t now_ms) {
    fsb_stall_watch *watch = &body->stall;
    const double moved = fsb_distance(fsb_position(watch->since), fsb_position(body->senses.pose));
    const int64_t elapsed = now_ms - watch->since_ms;
    const double travel = body->sent_speed * (double)body->step_ms / 1000;
    if (watch->stalled && moved < FREED_TRAVEL && elapsed < STALL_MEMORY_MS)
        return watch->stalled;
    const bool is_pushing = !watch->stalled && travel != 0 && travel * watch->expected >= 0;
    watch->expected += travel;
    if (is_pushing && (fabs(watch->expected) < STALL_TRAVEL || elapsed < STALL_MS))
        return 0;
    const bool is_stalled = is_pushing && moved < STALL_SHARE * fabs(watch->expected);
    const uint32_t side = watch->expected > 0 ? FSMBOT_FRONT_BUMPER : FSMBOT_REAR_BUMPER;
    *watch = (fsb_stall_watch){body->senses.pose, now_ms, 0, is_stalled ? side : 0};
    return watch->stalled;
}

static void mark_bump(fsb_body *body, double side, int64_t now_ms) {
    fsmbot_pose towards = body->senses.pose;
    towards.yaw += side;
    const double outer = fsb_max(body->robot.contact_radius, body->robot.radius);
    const fsmbot_status ignored =
        fsmbot_radar_map_add_contact(body->map, towards, body->robot.radius, outer, now_ms);
    (void)ignored; // The pose has been checked.
}

bool fsb_has_floor_beyond(fsmbot_context *context, uint32_t end) {
    fsb_body *body = context->body;
    if (!body->hal.read_signal)
        return true;
    const bool is_front = end == FSMBOT_FRONT_BLOCKED;
    const char *name = is_front ? "cliff" : "rearCliff";
    const fsb_node *caller = context->node;
    double level = 0;
    context->node = NULL; // It is no action that asks.
    const fsmbot_status status = body->hal.read_signal(body->config.host, name, &level);
    const bool has_level = fsb_signal_gave(context, name, status, true, level);
    context->node = caller;
    if (has_level && level != 0 && !(body->cliffs & end))
        mark_bump(body, is_front ? 0 : FSB_PI, context->now_ms);
    body->cliffs = has_level && level != 0 ? body->cliffs | end : body->cliffs & ~end;
    body->awaits_cliff_sensor = body->awaits_cliff_sensor || status == FSMBOT_PENDING;
    return has_level ? level == 0 : status == FSMBOT_NOT_FOUND;
}

// A cliff is found as the robot is about to drive towards it, and blocks that end until it is gone.
static uint32_t lasting_cliffs(fsmbot_context *context) {
    for (uint32_t end = FSMBOT_FRONT_BLOCKED; end <= FSMBOT_REAR_BLOCKED; end++)
        if (context->body->cliffs & end)
            fsb_has_floor_beyond(context, end);
    return context->body->cliffs;
}

void fsb_read_contacts(fsmbot_context *context) {
    fsb_body *body = context->body;
    fsmbot_senses *senses = &body->senses;
    uint32_t contacts = 0;
    if (!body->hal.read_contacts)
        contacts = near_echoes(body) | stalled_side(body, context->now_ms);
    else if (!fsb_hal_gave(context, body->hal.read_contacts(body->config.host, &contacts),
                           "read_contacts"))
        contacts = body->reported_contacts;
    body->reported_contacts = contacts;
    contacts |= lasting_cliffs(context);
    const uint32_t pressed = contacts & ~senses->contacts;
    if (pressed & FSMBOT_FRONT_BUMPER)
        mark_bump(body, 0, context->now_ms);
    if (pressed & FSMBOT_REAR_BUMPER)
        mark_bump(body, FSB_PI, context->now_ms);
    if (contacts & FSMBOT_FRONT_BUMPER)
        contacts |= FSMBOT_FRONT_BLOCKED;
    if (contacts & FSMBOT_REAR_BUMPER)
        contacts |= FSMBOT_REAR_BLOCKED;
    senses->contacts = contacts;
    if (contacts) {
        senses->last_blocked = contacts;
        senses->last_blocked_ms = context->now_ms;
    }
}
