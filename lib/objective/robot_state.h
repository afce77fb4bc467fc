// What a robot knows of itself and of its room, on its way from one run to the next.
#ifndef FSB_ROBOT_STATE_H
#define FSB_ROBOT_STATE_H

#include "engine/run.h"

typedef struct fsb_knowledge {
    fsmbot_radar_map *map;
    int64_t now_ms;
    fsb_odometer odometer;
    fsb_dock dock;
    uint32_t reported_contacts;
    fsmbot_senses senses;
    fsmbot_echo echoes[FSMBOT_MAX_RANGE_SENSORS];
} fsb_knowledge;

// The runs have one configuration. `knowledge` starts as a map of its kind, and zeroes.
void fsb_take_knowledge(fsb_knowledge *knowledge, fsmbot_run *from);
void fsb_give_knowledge(fsb_knowledge *knowledge, fsmbot_run *to);

#endif
