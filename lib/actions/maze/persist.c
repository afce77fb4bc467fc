#include "actions/maze/persist.h"

static void persist_settings(fsmbot_archive *archive, const char *name,
                             fsb_line_settings *settings) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "speed", &settings->speed);
    fsb_archive_measure(archive, "deceleration", &settings->deceleration);
    fsb_archive_measure(archive, "kp", &settings->kp);
    fsb_archive_measure(archive, "ki", &settings->ki);
    fsb_archive_measure(archive, "kd", &settings->kd);
    fsb_archive_measure(archive, "lineLevel", &settings->line_level);
    fsb_archive_measure(archive, "floorLevel", &settings->floor_level);
    fsb_archive_measure(archive, "goalLevel", &settings->goal_level);
    fsb_archive_measure(archive, "sensorOffset", &settings->sensor_offset);
    fsb_archive_measure(archive, "lineWidth", &settings->line_width);
    fsmbot_archive_flag(archive, "samplesDirections", &settings->samples_directions);
    fsb_archive_measure(archive, "cellSize", &settings->cell_size);
    fsb_archive_measure(archive, "spotRadius", &settings->spot_radius);
    FSB_ARCHIVE_INTEGER(archive, "readingIntervalMs", settings->reading_interval_ms, 0, INT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "readingsPerSample", settings->readings_per_sample, 0, INT32_MAX);
    fsmbot_archive_end(archive);
}

static void persist_pilot(fsmbot_archive *archive, const char *name, fsmbot_pilot *pilot) {
    fsmbot_archive_begin(archive, name);
    pilot->size = sizeof *pilot;
    fsb_archive_measure(archive, "track", &pilot->track);
    fsb_archive_measure(archive, "speed", &pilot->speed);
    fsb_archive_measure(archive, "deceleration", &pilot->deceleration);
    fsmbot_archive_pose(archive, "pose", &pilot->pose);
    fsb_archive_measure(archive, "leftSpeed", &pilot->left_speed);
    fsb_archive_measure(archive, "rightSpeed", &pilot->right_speed);
    fsmbot_archive_flag(archive, "isMoving", &pilot->is_moving);
    fsb_archive_measure(archive, "leftGoal", &pilot->left_goal);
    fsb_archive_measure(archive, "rightGoal", &pilot->right_goal);
    fsb_archive_measure(archive, "leftDone", &pilot->left_done);
    fsb_archive_measure(archive, "rightDone", &pilot->right_done);
    fsmbot_archive_end(archive);
}

static void persist_pid(fsmbot_archive *archive, const char *name, fsmbot_pid *pid) {
    fsmbot_archive_begin(archive, name);
    pid->size = sizeof *pid;
    fsmbot_archive_number(archive, "setpoint", &pid->setpoint);
    fsmbot_archive_number(archive, "kp", &pid->kp);
    fsmbot_archive_number(archive, "ki", &pid->ki);
    fsmbot_archive_number(archive, "kd", &pid->kd);
    fsmbot_archive_number(archive, "deadband", &pid->deadband);
    fsmbot_archive_number(archive, "minOutput", &pid->min_output);
    fsmbot_archive_number(archive, "maxOutput", &pid->max_output);
    fsmbot_archive_number(archive, "maxIntegral", &pid->max_integral);
    fsmbot_archive_number(archive, "integral", &pid->integral);
    fsmbot_archive_number(archive, "error", &pid->error);
    fsmbot_archive_number(archive, "output", &pid->output);
    fsmbot_archive_flag(archive, "hasError", &pid->has_error);
    fsmbot_archive_end(archive);
}

void fsb_persist_line_robot(fsmbot_archive *archive, const char *name, fsb_line_robot *robot) {
    fsmbot_archive_begin(archive, name);
    persist_settings(archive, "settings", &robot->settings);
    persist_pilot(archive, "pilot", &robot->pilot);
    persist_pid(archive, "steering", &robot->steering);
    FSB_ARCHIVE_INTEGER(archive, "signal", robot->signal, FSMBOT_RUNNING, INT8_MAX);
    fsmbot_archive_time(archive, "nowMs", &robot->now_ms);
    fsmbot_archive_time(archive, "stepMs", &robot->step_ms);
    fsmbot_archive_pose(archive, "odometry", &robot->odometry);
    fsb_archive_measure(archive, "advance", &robot->advance);
    fsb_archive_measure(archive, "turn", &robot->turn);
    fsb_archive_measure(archive, "bareness", &robot->bareness);
    fsb_archive_measure(archive, "calmBareness", &robot->calm_bareness);
    fsmbot_archive_end(archive);
}

void fsb_persist_edge_follower(fsmbot_archive *archive, const char *name,
                               fsb_edge_follower *follower) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "side", &follower->side);
    fsb_archive_measure(archive, "searchAngle", &follower->search_angle);
    fsmbot_archive_flag(archive, "wasOnFloor", &follower->was_on_floor);
    fsb_archive_measure(archive, "blindTravel", &follower->blind_travel);
    fsb_archive_measure(archive, "blindTurn", &follower->blind_turn);
    fsmbot_archive_flag(archive, "isLookingBack", &follower->is_looking_back);
    fsmbot_archive_flag(archive, "hasSeenGoal", &follower->has_seen_goal);
    fsmbot_archive_end(archive);
}

static void persist_locator(fsmbot_archive *archive, const char *name, fsb_locator *locator) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_pose(archive, "pose", &locator->pose);
    fsb_archive_measure(archive, "yield", &locator->yield);
    fsb_archive_measure(archive, "turnYield", &locator->turn_yield);
    fsb_archive_measure(archive, "veer", &locator->veer);
    fsb_archive_array(archive, "covariance", FSB_FIELD_NUMBERS, locator->covariance,
                      sizeof locator->covariance / sizeof(double));
    fsmbot_archive_end(archive);
}

static void persist_leg(fsmbot_archive *archive, const char *name, fsb_leg *leg) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "way", leg->way, FSB_NORTH, FSB_NO_WAY);
    FSB_ARCHIVE_INTEGER(archive, "cells", leg->cells, 0, FSMBOT_MAX_ROUTE_CELLS);
    fsmbot_archive_end(archive);
}

static void persist_crossing(fsmbot_archive *archive, const char *name, fsb_sweep *sweep) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "angleLeft", &sweep->angle_left);
    fsmbot_archive_flag(archive, "hasSeenFloor", &sweep->has_seen_floor);
    fsmbot_archive_flag(archive, "isOnLine", &sweep->is_on_line);
    fsmbot_archive_point(archive, "first", &sweep->first);
    fsmbot_archive_point(archive, "last", &sweep->last);
    fsmbot_archive_end(archive);
}

void fsb_persist_navigator(fsmbot_archive *archive, const char *name, fsb_navigator *navigator) {
    fsmbot_archive_begin(archive, name);
    persist_locator(archive, "locator", &navigator->locator);
    FSB_ARCHIVE_INTEGER(archive, "manoeuvre", navigator->manoeuvre, FSB_STANDING, FSB_DRIVING);
    fsmbot_archive_point(archive, "centre", &navigator->centre);
    FSB_ARCHIVE_INTEGER(archive, "way", navigator->way, FSB_NORTH, FSB_NO_WAY);
    persist_leg(archive, "next", &navigator->next);
    persist_crossing(archive, "sweep", &navigator->sweep);
    fsb_archive_measure(archive, "blindTravel", &navigator->blind_travel);
    FSB_ARCHIVE_INTEGER(archive, "retries", navigator->retries, 0, UINT32_MAX);
    fsmbot_archive_flag(archive, "hasScanned", &navigator->has_scanned);
    FSB_ARCHIVE_INTEGER(archive, "exits", navigator->exits, 0, 15);
    fsmbot_archive_flag(archive, "hasSeenGoal", &navigator->has_seen_goal);
    fsmbot_archive_end(archive);
}

void fsb_persist_maze_graph(fsmbot_archive *archive, const char *name, fsb_maze_graph *graph) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_bytes(archive, "cells", graph->cells, sizeof graph->cells);
    FSB_ARCHIVE_INTEGER(archive, "x", graph->x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "y", graph->y, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "leastX", graph->least_x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "mostX", graph->max_x, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "leastY", graph->least_y, INT16_MIN, INT16_MAX);
    FSB_ARCHIVE_INTEGER(archive, "mostY", graph->max_y, INT16_MIN, INT16_MAX);
    fsmbot_archive_end(archive);
}

void fsb_persist_sampler(fsmbot_archive *archive, const char *name, fsb_sampler *sampler) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "nextReadingMs", &sampler->next_reading_ms);
    FSB_ARCHIVE_INTEGER(archive, "readings", sampler->readings, 0, UINT32_MAX);
    fsmbot_archive_point(archive, "sum", &sampler->sum);
    fsmbot_archive_point(archive, "latest", &sampler->latest);
    fsb_archive_measure(archive, "north", &sampler->north);
    fsmbot_archive_point(archive, "step", &sampler->step);
    FSB_ARCHIVE_INTEGER(archive, "way", sampler->way, FSB_NORTH, FSB_NO_WAY);
    FSB_ARCHIVE_INTEGER(archive, "agreeing", sampler->agreeing, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}

void fsb_persist_trail(fsmbot_archive *archive, const char *name, fsb_trail *trail) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "way", trail->way, FSB_NORTH, FSB_NO_WAY);
    fsmbot_archive_point(archive, "surplus", &trail->surplus);
    FSB_ARCHIVE_INTEGER(archive, "moves", trail->moves, 0, 4L * FSMBOT_MAX_ROUTE_CELLS + 1);
    FSB_ARCHIVE_INTEGER(archive, "firstMove", trail->first_move, FSB_NORTH, FSB_NO_WAY);
    fsmbot_archive_flag(archive, "isEndless", &trail->is_endless);
    fsmbot_archive_end(archive);
}

void fsb_persist_replay(fsmbot_archive *archive, const char *name, fsb_replay *replay) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "agreeingSamples", replay->agreeing_samples, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "settlingSamples", replay->settling_samples, 0, UINT32_MAX);
    fsb_persist_edge_follower(archive, "follower", &replay->follower);
    fsb_persist_sampler(archive, "sampler", &replay->sampler);
    FSB_ARCHIVE_INTEGER(archive, "leg", replay->leg, 0, FSMBOT_MAX_ROUTE_CELLS - 1);
    fsmbot_archive_point(archive, "place", &replay->place);
    FSB_ARCHIVE_INTEGER(archive, "settling", replay->settling, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "phase", replay->phase, FSB_FOLLOWING, FSB_TURNING_TO_LINE);
    FSB_ARCHIVE_INTEGER(archive, "wanted", replay->wanted, FSB_NORTH, FSB_NO_WAY);
    fsb_archive_measure(archive, "approach", &replay->approach);
    fsb_archive_measure(archive, "turnedAt", &replay->turned_at);
    fsmbot_archive_end(archive);
}

void fsb_persist_route(fsmbot_archive *archive, const char *name, fsb_route_cells *route) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "count", route->count, 0, FSMBOT_MAX_ROUTE_CELLS);
    for (uint32_t i = 0; i < route->count; i++)
        fsmbot_archive_point(archive, "cell", &route->cells[i]);
    fsmbot_archive_end(archive);
}

void fsb_persist_legs(fsmbot_archive *archive, const char *name, fsb_legs *legs) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "count", legs->count, 0, FSMBOT_MAX_ROUTE_CELLS);
    for (uint32_t i = 0; i < legs->count; i++)
        persist_leg(archive, "leg", &legs->items[i]);
    fsmbot_archive_end(archive);
}
