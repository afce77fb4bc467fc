#include "objective/robot_state.h"

#include "map/radar_map.h"

#include <string.h>

// The host's clock has begun again, so no time of the old one means anything.
static void forget_times(fsmbot_run *run) {
    fsb_body *body = &run->body;
    run->context.now_ms = body->senses.last_blocked_ms = body->odometer.last.time_ms = 0;
    for (size_t i = 0; i < FSB_POSE_HISTORY; i++)
        body->odometer.history[i].time_ms = 0;
    fsb_forget_echoes(body);
    fsb_map_reset_times(body->map);
}

void fsb_take_knowledge(fsb_knowledge *knowledge, fsmbot_run *from) {
    const fsb_body *body = &from->body;
    if (fsmbot_run_error(from) && strcmp(fsmbot_run_error(from)->code, "bad-time") == 0)
        forget_times(from);
    fsb_swap_maps(knowledge->map, body->map);
    knowledge->now_ms = from->context.now_ms;
    knowledge->odometer = body->odometer;
    knowledge->dock = body->dock;
    knowledge->reported_contacts = body->reported_contacts;
    knowledge->senses = body->senses;
    memcpy(knowledge->echoes, body->echoes, body->robot.sensor_count * sizeof *body->echoes);
}

void fsb_give_knowledge(fsb_knowledge *knowledge, fsmbot_run *to) {
    fsb_body *body = &to->body;
    fsb_swap_maps(knowledge->map, body->map);
    if (knowledge->odometer.count == 0)
        return;
    to->context.now_ms = knowledge->now_ms;
    body->odometer = knowledge->odometer;
    body->dock = knowledge->dock;
    body->reported_contacts = knowledge->reported_contacts;
    body->senses = knowledge->senses;
    body->senses.robot = &body->robot;
    body->senses.echoes = body->echoes;
    memcpy(body->echoes, knowledge->echoes, body->robot.sensor_count * sizeof *body->echoes);
}
