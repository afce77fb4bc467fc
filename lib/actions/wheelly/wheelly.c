#include "actions/wheelly/wheelly.h"

#define SLOWEST_PPS 10
#define RAMP_LENGTH 0.4

int32_t fsb_contact_signal(const fsmbot_context *context) {
    static const int32_t by_sides[] = {FSMBOT_RUNNING, FSB_FRONT_BLOCKED, FSB_REAR_BLOCKED,
                                       FSB_BLOCKED};
    return by_sides[fsmbot_context_senses(context)->contacts &
                    (FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED)];
}

int32_t fsb_taken_contact_signal(const fsmbot_context *context) {
    const int32_t signal = fsb_contact_signal(context);
    return fsmbot_context_is_taken(context, signal) ? signal : FSMBOT_RUNNING;
}

double fsb_to_compass(double yaw) {
    const double degrees = floor(fsb_wrap(FSB_PI / 2 - yaw) / FSB_DEGREE + 0.5);
    return degrees >= 180 ? degrees - 360 : degrees;
}

double fsb_ramp(double max_pps, double distance_left) {
    const double slowest = fsb_min(SLOWEST_PPS, max_pps);
    const double share = fsb_clamp(distance_left / RAMP_LENGTH, 0, 1);
    return floor(slowest + (max_pps - slowest) * share + 0.5) * FSB_PULSE;
}

static size_t main_sensor(const fsmbot_robot *robot) {
    size_t best = 0;
    double least = HUGE_VAL;
    for (size_t i = 0; i < robot->sensor_count; i++) {
        const fsmbot_range_sensor *sensor = &robot->sensors[i];
        const double off = fabs(fsb_wrap(sensor->mount.yaw)) + (sensor->on_head ? 0 : 2 * FSB_PI);
        if (off < least) {
            least = off;
            best = i;
        }
    }
    return best;
}

const fsmbot_echo *fsb_main_echo(const fsmbot_senses *senses) {
    if (senses->robot->sensor_count == 0)
        return NULL;
    const fsmbot_echo *echo = &senses->echoes[main_sensor(senses->robot)];
    return echo->time_ms < 0 ? NULL : echo;
}

double fsb_sensor_reach(const fsmbot_senses *senses) {
    const fsmbot_robot *robot = senses->robot;
    return robot->sensor_count ? robot->sensors[main_sensor(robot)].reach : 0;
}

bool fsb_way_is_free(const fsmbot_radar_map *map, fsmbot_point from, fsmbot_point to,
                     double clearance, double start_clearance) {
    if (start_clearance >= clearance)
        return fsmbot_radar_map_line_is_free(map, from, to, clearance);
    const double length = fsb_distance(from, to);
    const fsmbot_point away =
        length > 2 * clearance ? fsb_lerp(from, to, 2 * clearance / length) : to;
    return fsmbot_radar_map_line_is_free(map, away, to, clearance) &&
           fsmbot_radar_map_line_is_free(map, from, away, 0.9 * start_clearance);
}

fsb_window fsb_window_around(const fsmbot_radar_map *map, fsmbot_point centre, double reach) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    return fsb_window_of(grid, fsb_grid_to_cells(grid, centre), reach / grid->cell_size);
}

fsmbot_point fsb_cell_centre(const fsmbot_radar_map *map, int32_t column, int32_t row) {
    return fsb_grid_to_world(fsmbot_radar_map_grid(map), fsb_centre(column, row));
}
