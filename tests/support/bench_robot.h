// A robot on the bench: the test says what it senses, and looks at what it was told.
#ifndef BENCH_ROBOT_H
#define BENCH_ROBOT_H

#include "test.h"

typedef struct bench_robot {
    // Change these before bench_start().
    fsmbot_robot robot;
    fsmbot_hal hal;
    fsmbot_run_config config;

    // What the next steps read.
    fsmbot_odometry odometry;
    uint32_t contacts;
    double range;
    uint32_t sensor; // That gives it.
    bool ranges_off_the_map;
    fsmbot_sighting sighting;
    fsmbot_status poll_status, odometry_status, range_status, drive_status;

    // The latest command.
    bool is_stopped;
    double heading, speed, left, right, head;
    int commands;

    bool has_range, has_sighting;
    fsmbot_behaviour *behaviour;
    fsmbot_run *run;
    const fsmbot_report *report;
    int64_t now_ms; // Of the next step.
    spy spy;
} bench_robot;

// A robot that steers itself, with bumpers, and a sonar and a camera on its head. It faces +x.
void bench_init(bench_robot *b);
// Makes it one with wheel speeds and wheel travel, and nothing else but a fixed sonar.
void bench_strip(bench_robot *b);
fsmbot_status bench_try_start(bench_robot *b, const char *agent, const fsmbot_action *own_action,
                              fsmbot_diagnostic *error);
void bench_start(bench_robot *b, const char *agent, const fsmbot_action *own_action);
// Takes a step 100 ms after the last.
fsmbot_status bench_try_step(bench_robot *b);
// The same, for a step that must succeed. Returns its signal, or "none".
const char *bench_step(bench_robot *b);
fsmbot_value bench_value(const bench_robot *b, const char *name);
void bench_free(bench_robot *b);

#endif
