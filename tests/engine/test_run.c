#include "bench_robot.h"

#include <math.h>

static bench_robot b;

#define ONLY(state) "flow: {entry: a, states: {a: {" state "}}}"

static const char driving[] = ONLY("class: MoveTo, x: 5");

TEST(the_motors_hear_one_command_a_step_and_a_stop_at_the_end) {
    bench_init(&b);
    bench_start(&b, driving, NULL);
    for (int i = 1; i <= 3; i++) {
        bench_step(&b);
        ck_assert(b.commands == i && !b.is_stopped && b.speed > 0.3);
    }
    fsmbot_run_stop(b.run);
    ck_assert(b.is_stopped);
    bench_step(&b);
    ck_assert(!b.is_stopped);
    bench_free(&b);
    ck_assert(b.is_stopped);
}

TEST(any_signal_stops_the_robot_and_centres_the_head) {
    bench_init(&b);
    bench_start(&b, ONLY("class: Mapping"), NULL);
    while (b.head == 0)
        bench_step(&b);
    b.contacts = FSMBOT_REAR_BUMPER;
    for (int i = 0; i < 3; i++) {
        ck_assert_str_eq(bench_step(&b), "rearBlocked");
        ck_assert(b.is_stopped && b.head == 0 && !b.report->entered);
    }
    bench_free(&b);
}

static void break_robot(int fault) {
    switch (fault) {
    case 0: b.poll_status = FSMBOT_E_ROBOT; break;
    case 1: b.odometry_status = FSMBOT_E_FILE; break;
    case 2: b.range_status = FSMBOT_E_ROBOT; break;
    case 3: b.drive_status = FSMBOT_E_ROBOT; break;
    case 4: b.odometry.pose.yaw = NAN; break;
    case 5: b.range = NAN; break;
    case 6: b.range = -1; break;
    case 7: b.sighting.bearing = INFINITY; break;
    case 8: b.now_ms = 50; break;
    default:
        ASSERT_OK(fsmbot_store_set(fsmbot_run_store(b.run), "a.maxSpeed",
                                   fault == 9 ? fsmbot_text("fast") : fsmbot_number(NAN)));
    }
}

TEST(every_failure_stops_the_motors_in_the_same_step_and_for_good) {
    for (int fault = 0; fault <= 10; fault++) {
        bench_init(&b);
        bench_start(&b, driving, NULL);
        bench_step(&b);
        bench_step(&b);
        ck_assert_ptr_null(fsmbot_run_error(b.run));
        break_robot(fault);
        const fsmbot_status status = bench_try_step(&b);
        ck_assert_msg(status < 0 && b.is_stopped, "fault %d", fault);
        ASSERT_HAS(b.spy.log, fsmbot_run_error(b.run)->text);
        b.is_stopped = false;
        ck_assert(bench_try_step(&b) == status && b.is_stopped);
        bench_free(&b);
    }
}

TEST(silent_sensors_hold_the_robot_until_they_are_back) {
    fsmbot_status *const sources[] = {&b.poll_status, &b.odometry_status, &b.range_status};
    for (size_t i = 0; i < COUNT(sources); i++) {
        bench_init(&b);
        b.config.stale_ms = 500;
        bench_start(&b, driving, NULL);
        bench_step(&b);
        *sources[i] = FSMBOT_PENDING;
        int steps = 0;
        while (bench_try_step(&b) == FSMBOT_OK)
            steps++;
        ck_assert(steps == (i == 0 ? 0 : 5) && b.is_stopped && !fsmbot_run_error(b.run));
        *sources[i] = FSMBOT_OK;
        bench_step(&b);
        ck_assert(!b.is_stopped);
        bench_free(&b);
    }
}

TEST(a_live_range_sensor_does_not_hide_a_dead_one) {
    static const fsmbot_range_sensor sonars[] = {{.reach = 3}, {.mount.yaw = PI, .reach = 3}};
    bench_init(&b);
    b.robot.sensors = sonars;
    b.robot.sensor_count = 2;
    b.config.stale_ms = 500;
    bench_start(&b, driving, NULL);
    ck_assert(bench_try_step(&b) == FSMBOT_PENDING && b.is_stopped);
    b.sensor = 1;
    int steps = 0;
    while (bench_try_step(&b) == FSMBOT_OK && steps < 100)
        steps++;
    ck_assert(steps == 5 && b.is_stopped);
    bench_free(&b);
}

TEST(a_stop_that_the_robot_refuses_is_told) {
    bench_init(&b);
    bench_strip(&b);
    bench_start(&b, driving, NULL);
    bench_step(&b);
    b.drive_status = FSMBOT_E_ROBOT;
    ck_assert_int_eq(fsmbot_run_stop(b.run), FSMBOT_E_ROBOT);
    b.drive_status = FSMBOT_OK;
    ASSERT_OK(fsmbot_run_stop(b.run));
    ck_assert_str_eq(fsmbot_run_error(b.run)->code, "robot-failed");
    bench_free(&b);
}

static void set_off(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_drive(context, 0, 0.5);
}

static int32_t roll_on(fsmbot_context *context, void *state) {
    (void)context, (void)state;
    return FSMBOT_RUNNING;
}

// It gives its one command as it is entered, and in error as it is initialised.
static const fsmbot_action eager = {.size = sizeof eager,
                                    .name = "Eager",
                                    .needs = FSMBOT_NEEDS_ROBOT,
                                    .init = set_off,
                                    .enter = set_off,
                                    .step = roll_on};

TEST(a_command_given_in_init_is_dropped) {
    bench_init(&b);
    bench_start(&b,
                "<root BTCPP_format='4'><BehaviorTree ID='T'><Sequence><Sleep msec='900'/><Eager/>"
                "</Sequence></BehaviorTree></root>",
                &eager);
    bench_step(&b);
    ck_assert(b.is_stopped);
    bench_free(&b);
}

TEST(a_reboot_does_not_start_a_finished_machine_again) {
    bench_init(&b);
    bench_start(&b,
                "flow: {entry: a, states: {a: {class: Eager, timeout: 100, transitions: {timeout: "
                "{to: z}}}, z: {class: Success}}}",
                &eager);
    while (b.report->outcome == FSMBOT_RUNNING)
        bench_step(&b);
    const int32_t last_state = b.report->next_state;
    b.odometry.epoch++;
    bench_step(&b);
    ck_assert(b.is_stopped && b.report->next_state == last_state);
    bench_free(&b);
}

TEST(a_restored_command_keeps_to_this_robots_speed) {
    static char snapshot[1 << 18];
    size_t length = 0;
    for (int part = 0; part < 2; part++) {
        bench_init(&b);
        b.robot.max_speed = part == 0 ? 0.5 : 0.05;
        b.now_ms = 100 * (int64_t)part;
        bench_start(&b, ONLY("class: Eager"), &eager);
        const fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = b.run};
        if (part == 1)
            ASSERT_OK(fsmbot_snapshot_read(&subject, snapshot, length, NULL));
        bench_step(&b);
        ck_assert(!b.is_stopped && b.speed == b.robot.max_speed);
        ASSERT_OK(fsmbot_snapshot_write(&subject, snapshot, sizeof snapshot, &length, NULL));
        bench_free(&b);
    }
}

TEST(after_a_reboot_restored_ranges_do_not_pass_for_fresh) {
    static char snapshot[1 << 18];
    size_t length;
    fsmbot_snapshot_subject subject = {.size = sizeof subject, .has_new_odometry = true};
    bench_init(&b);
    bench_start(&b, driving, NULL);
    bench_step(&b);
    subject.run = b.run;
    ASSERT_OK(fsmbot_snapshot_write(&subject, snapshot, sizeof snapshot, &length, NULL));
    bench_free(&b);
    bench_init(&b);
    bench_start(&b, driving, NULL);
    subject.run = b.run;
    ASSERT_OK(fsmbot_snapshot_read(&subject, snapshot, length, NULL));
    b.range_status = FSMBOT_PENDING;
    ck_assert(bench_try_step(&b) == FSMBOT_PENDING && b.is_stopped);
    bench_free(&b);
}

TEST(the_reaction_interval_paces_transitions_and_not_steering) {
    bench_init(&b);
    b.config.reaction_ms = 300;
    bench_start(&b,
                "flow: {entry: a, states: {a: {class: ClearMap, transitions: {completed: {to: b}}},"
                " b: {class: MoveTo, x: 5, transitions: {'.*': {to: a}}}}}",
                NULL);
    ck_assert_str_eq(bench_step(&b), "completed");
    b.odometry.pose.y = 5;
    bench_step(&b);
    ASSERT_NEAR(b.heading, -PI / 4, 1e-9);
    b.contacts = FSMBOT_FRONT_BLOCKED;
    ck_assert_str_eq(bench_step(&b), "none");
    ck_assert(b.is_stopped);
    b.contacts = 0;
    ck_assert_str_eq(bench_step(&b), "frontBlocked");
    ck_assert(b.report->state == 2 && b.report->next_state == 1 && b.report->time_ms == 300);
    bench_free(&b);
}

TEST(a_robot_with_only_wheels_is_steered_and_tracked) {
    bench_init(&b);
    bench_strip(&b);
    b.config.start = (fsmbot_pose){1, 1, PI};
    b.odometry = (fsmbot_odometry){.left = 100, .right = -7};
    bench_start(
        &b,
        ONLY("class: MoveTo, x: 2, y: 2, stopDistance: 0.05, direction: 180, directionRange: 2"),
        NULL);
    while (strcmp(bench_step(&b), "completed") != 0 && b.now_ms < 30000) {
        b.odometry.left += b.left / 10;
        b.odometry.right += b.right / 10;
    }
    const fsmbot_pose pose = b.report->senses->pose;
    ck_assert(hypot(pose.x - 2, pose.y - 2) < 0.06);
    ASSERT_NEAR(pose.yaw, -PI / 2, 0.04);
    bench_free(&b);
}

TEST(without_bumpers_a_near_echo_or_a_stall_blocks_the_way) {
    bench_init(&b);
    bench_strip(&b);
    bench_start(&b, driving, NULL);
    b.range = 0.25;
    ck_assert_str_eq(bench_step(&b), "none");
    b.range = 0.22;
    ck_assert_str_eq(bench_step(&b), "frontBlocked");
    b.range = 0;
    int steps = 0;
    while (strcmp(bench_step(&b), "none") == 0 && steps < 100)
        steps++;
    ck_assert(steps >= 5 && steps <= 10 && b.report->senses->contacts & FSMBOT_FRONT_BUMPER);
    ck_assert_int_eq(fsmbot_radar_map_cell(fsmbot_run_map(b.run), 64, 62), FSMBOT_CELL_HINDERED);
    b.odometry.left = b.odometry.right = -0.05;
    ck_assert_str_eq(bench_step(&b), "none");
    bench_free(&b);
}

TEST(a_label_is_placed_at_its_bearing_behind_the_echo) {
    bench_init(&b);
    bench_start(&b, ONLY("class: Passive"), NULL);
    const fsmbot_radar_map *map = fsmbot_run_map(b.run);
    b.odometry.pose = (fsmbot_pose){1, 0, PI / 2};
    b.sighting = (fsmbot_sighting){.name = "door", .bearing = 0.1};
    bench_step(&b);
    ck_assert_ptr_null(fsmbot_radar_map_label(map, 0));
    b.range = 1.9;
    bench_step(&b);
    ASSERT_NEAR(fsmbot_radar_map_label(map, 0)->position.x, 1 - 2 * sin(0.1), 1e-9);
    ASSERT_NEAR(fsmbot_radar_map_label(map, 0)->position.y, 2 * cos(0.1), 1e-9);

    // A robot that has lost its frame must not trust what it placed in it.
    b.odometry = (fsmbot_odometry){.epoch = 1};
    b.sighting.name[0] = '\0';
    bench_step(&b);
    ck_assert(!fsmbot_radar_map_label(map, 0) &&
              fsmbot_radar_map_cell(map, 72, 72) == FSMBOT_CELL_UNKNOWN);
    bench_free(&b);
}

TEST(a_robot_that_loses_its_frame_goes_back_to_the_entry_state) {
    bench_init(&b);
    bench_start(&b,
                "flow: {entry: a, states: {a: {class: Passive, timeout: 100, transitions: "
                "{timeout: {to: b}}}, b: {class: MoveTo, x: 5}}}",
                NULL);
    for (int i = 0; i < 3; i++)
        bench_step(&b);
    ck_assert(!b.is_stopped);
    b.odometry.epoch++;
    bench_step(&b);
    ck_assert(b.is_stopped && b.report->next_state == 1);
    bench_free(&b);
}

TEST(a_behaviour_that_needs_a_missing_part_is_refused_by_name) {
    fsmbot_diagnostic error;
    bench_init(&b);
    bench_strip(&b);
    ck_assert_int_eq(bench_try_start(&b, ONLY("class: LabelStuck"), NULL, &error), FSMBOT_E_INPUT);
    ck_assert_str_eq(
        error.text,
        "state 'a' needs a camera that reads labels (read_label), and this robot has none");
    ck_assert(error.line == 1 && b.commands == 0);
    bench_free(&b);
}

TEST(a_bad_description_or_vtable_is_refused) {
    for (int fault = 0; fault < 4; fault++) {
        bench_init(&b);
        b.robot.radius = fault == 0 ? NAN : b.robot.radius;
        b.hal.stop = fault == 1 ? NULL : b.hal.stop;
        b.hal.size = fault == 2 ? 0 : b.hal.size;
        b.config.reaction_ms = -(fault == 3);
        ck_assert_int_eq(bench_try_start(&b, driving, NULL, NULL), FSMBOT_E_ARGUMENT);
        bench_free(&b);
    }
}

TEST(a_host_built_against_a_shorter_struct_still_works) {
    bench_init(&b);
    b.hal.size = offsetof(fsmbot_hal, read_range);
    b.contacts = FSMBOT_FRONT_BUMPER;
    bench_start(&b, driving, NULL);
    ck_assert_str_eq(bench_step(&b), "none");
    bench_free(&b);
}

static int cues, power_offs;

static fsmbot_status read_battery(void *host, const char *name, double *value) {
    (void)host;
    *value = 1 - (double)b.now_ms / 1000;
    return strcmp(name, "battery") == 0 ? FSMBOT_OK : FSMBOT_NOT_FOUND;
}

static fsmbot_status count_cue(void *host, const char *name) {
    (void)host;
    cues += strcmp(name, "yawn") == 0;
    return FSMBOT_OK;
}

static fsmbot_status cut_power(void *host) {
    power_offs += ((bench_robot *)host)->is_stopped;
    return FSMBOT_OK;
}

static int32_t run_flat(fsmbot_context *context, void *state) {
    double battery = 0;
    (void)state;
    ck_assert(!fsmbot_context_read_signal(context, "mood", &battery));
    fsmbot_context_drive_wheels(context, 2, 1);
    if (fsmbot_context_read_signal(context, "battery", &battery) && battery < 0.85) {
        fsmbot_context_cue(context, "yawn");
        fsmbot_context_power_off(context);
    }
    return FSMBOT_RUNNING;
}

TEST(an_action_reads_signals_plays_cues_and_cuts_the_power) {
    static const fsmbot_action action = {.size = sizeof action,
                                         .name = "RunFlat",
                                         .step = run_flat,
                                         .needs = FSMBOT_NEEDS_SIGNALS | FSMBOT_NEEDS_CUES |
                                                  FSMBOT_NEEDS_POWER_OFF};
    bench_init(&b);
    b.hal.read_signal = read_battery;
    b.hal.cue = count_cue;
    b.hal.power_off = cut_power;
    bench_start(&b, ONLY("class: RunFlat"), &action);
    bench_step(&b);
    ck_assert(b.report->command->left == 0.5 && b.report->command->right == 0.25);
    ck_assert(b.heading < 0 && b.speed == 0.375 && cues == 0);
    bench_step(&b);
    ck_assert(cues == 1 && power_offs == 1);
    bench_free(&b);
}
