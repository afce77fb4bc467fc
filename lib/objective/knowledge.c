#include "objective/knowledge.h"

#include "world/radar_map.h"

#include <string.h>

// A copy made cell by cell would lose the labels and the ages of the readings.
static void swap_maps(fsmbot_radar_map *a, fsmbot_radar_map *b) {
    const fsmbot_radar_map held = *a;
    *a = *b;
    *b = held;
}

void fsb_take_knowledge(fsb_knowledge *knowledge, fsmbot_run *from) {
    const fsb_body *body = &from->body;
    swap_maps(knowledge->map, body->map);
    knowledge->now_ms = from->context.now_ms;
    knowledge->odometer = body->odometer;
    knowledge->dock = body->dock;
    knowledge->senses = body->senses;
    memcpy(knowledge->echoes, body->echoes, body->robot.sensor_count * sizeof *body->echoes);
}

void fsb_give_knowledge(fsb_knowledge *knowledge, fsmbot_run *to) {
    fsb_body *body = &to->body;
    swap_maps(knowledge->map, body->map);
    if (knowledge->odometer.count == 0)
        return;
    to->context.now_ms = knowledge->now_ms;
    body->odometer = knowledge->odometer;
    body->dock = knowledge->dock;
    body->senses = knowledge->senses;
    body->senses.robot = &body->robot;
    body->senses.echoes = body->echoes;
    memcpy(body->echoes, knowledge->echoes, body->robot.sensor_count * sizeof *body->echoes);
}
