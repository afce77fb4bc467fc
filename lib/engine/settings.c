#include "engine/settings.h"

#include "base/maths.h"

bool fsb_complete_run_config(fsmbot_run_config *config) {
    config->stale_ms = config->stale_ms ? config->stale_ms : 3000;
    config->correlation_ms = config->correlation_ms ? config->correlation_ms : 2000;
    config->label_size = config->label_size != 0 ? config->label_size : 0.2;
    config->min_obstacle_distance =
        config->min_obstacle_distance != 0 ? config->min_obstacle_distance : 0.3;
    config->sectors = config->sectors ? config->sectors : 24;
    config->plan_slice = config->plan_slice ? config->plan_slice : 100000;
    return fsb_is_sane_pose(config->start) && config->reaction_ms >= 0 &&
           config->reaction_ms <= INT64_MAX / 4 && config->stale_ms > 0 &&
           config->correlation_ms > 0 && config->label_size > 0 &&
           fsb_is_sane(config->label_size) && config->min_obstacle_distance > 0 &&
           config->sectors >= 3 && config->sectors <= FSMBOT_MAX_SECTORS && config->plan_slice > 0;
}
