// An action that does not look is never driven faster than it can stop in what is seen to be free.
#include "track.h"

static track t;
static fsb_velocity wish;

static const fsmbot_obstacle wall[] = {BOX(3, -3, 3.1, 3)};

static int32_t heedless(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_drive_velocity(context, wish.speed, wish.turn_rate);
    return FSMBOT_RUNNING;
}

// Returns the highest speed on the way.
static double ask(double speed, double turn_rate, double seconds) {
    double fastest = 0;
    wish = (fsb_velocity){speed, turn_rate};
    for (const double end = (double)t.now_ms + 1000 * seconds; (double)t.now_ms < end;) {
        track_step(&t);
        fastest = fmax(fastest, fabs(track_speed(&t)));
    }
    return fastest;
}

static void init_fast(const fsmbot_obstacle *obstacles, size_t count) {
    track_init(&t, obstacles, count);
    t.robot.max_speed = 1.5;
    t.world.parts = FSMBOT_SIM_BUMPERS;
}

TEST(a_velocity_keeps_its_curve_within_the_limits) {
    track_init(&t, wall, 1);
    track_start(&t, heedless);
    const fsmbot_command *sent = t.report->command;
    ask(0.2, 1, 0.3);
    ASSERT_NEAR(sent->left, 0.11, 1e-12);
    ASSERT_NEAR(sent->right, 0.29, 1e-12);
    ask(0.2, -3, 0.05);
    ASSERT_NEAR(sent->left, 0.1 + 0.135, 1e-12);
    ASSERT_NEAR(sent->right, 0.1 - 0.135, 1e-12);
    ask(0.71, 1, 0.05);
    ASSERT_NEAR(sent->left, 0.31, 1e-12);
    ASSERT_NEAR(sent->right, 0.4, 1e-12);
    wish.turn_rate = HUGE_VAL;
    ck_assert_int_eq(fsmbot_run_step(t.run, t.now_ms), FSMBOT_E_BEHAVIOUR);
    track_free(&t);
}

static int32_t turn_about(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_drive(context, 3, 0);
    return FSMBOT_RUNNING;
}

TEST(weak_wheels_do_not_overshoot_a_heading) {
    track_init(&t, wall, 1);
    t.robot.max_acceleration = 0.1;
    track_start(&t, turn_about);
    ask(0, 0, 8);
    ASSERT_NEAR(t.truth->pose.yaw, 3, 0.01);
    ck_assert_double_le(t.turning, 3.05);
    track_free(&t);
}

TEST(it_stops_short_of_a_wall_says_so_and_can_turn_and_back_away) {
    init_fast(wall, 1);
    track_start(&t, heedless);
    ck_assert_double_ge(ask(1.5, 0, 8), 1.45);
    ASSERT_NEAR(t.least_gap, 0.035, 0.025);
    ck_assert_int_eq(t.report->senses->contacts, FSMBOT_FRONT_BLOCKED);
    ask(0, 0, 1);
    ck_assert_int_eq(t.report->senses->contacts, FSMBOT_FRONT_BLOCKED);
    ask(1, 0.5, 0.5);
    ck_assert_double_ge(t.truth->pose.yaw, 0.1);
    ck_assert_double_ge(ask(-0.5, 0, 1), 0.49);
    ck_assert_int_eq(t.report->senses->contacts, 0);
    ck_assert_int_eq(t.truth->contacts, 0);
    track_free(&t);
}

TEST(no_command_makes_it_touch_anything) {
    static const fsmbot_obstacle room[] = {BOX(-1.6, -1.6, 1.6, -1.5), BOX(-1.6, 1.5, 1.6, 1.6),
                                           BOX(-1.6, -1.5, -1.5, 1.5), BOX(1.5, -1.5, 1.6, 1.5),
                                           POST(0.7, 0.1, 0.02),       BOX(-0.9, -0.7, -0.5, 0.2)};
    uint64_t random = 5;
    init_fast(room, COUNT(room));
    track_start(&t, heedless);
    for (int i = 0; i < 40 * seeds(20); i++) {
        const double speed = random_between(&random, -1, 1.5);
        ask(speed, random_between(&random, -1.5, 1.5), 1.5);
        REQUIRE(t.truth->contacts == 0, "move %d touches at %.2f, %.2f", i, t.truth->pose.x,
                t.truth->pose.y);
    }
    ck_assert_double_ge(t.truth->distance, 10);
    track_free(&t);
}

TEST(a_wall_beside_the_track_does_not_slow_it) {
    static const fsmbot_obstacle beside[] = {BOX(-1, 0.18, 6, 0.3), BOX(-1, -0.3, 6, -0.18)};
    init_fast(beside, COUNT(beside));
    t.world.motor_noise = 0;
    track_start(&t, heedless);
    ask(1, 0, 4);
    ck_assert_double_ge(t.truth->pose.x, 3.3);
    track_free(&t);
}

TEST(it_creeps_where_its_lidar_is_blind) {
    init_fast(wall, 1);
    t.scanner.field_of_view = 1.5 * PI;
    track_start(&t, heedless);
    ASSERT_NEAR(ask(-1, 0, 2), 0.15, 1e-9);
    track_free(&t);
}

TEST(an_echo_slows_it_to_a_creep_so_that_a_bumper_still_speaks) {
    init_fast(wall, 1);
    track_use_sonars(&t);
    track_start(&t, heedless);
    while (t.least_gap > 0.02)
        ask(1.5, 0, 0.05);
    ck_assert_double_le(track_speed(&t), 0.25);
    ask(1.5, 0, 1);
    ck_assert(t.report->senses->contacts & FSMBOT_FRONT_BUMPER);
    track_free(&t);
}

TEST(a_robot_that_may_push_is_not_held_back) {
    init_fast(wall, 1);
    t.robot.flags = FSMBOT_ROBOT_MAY_PUSH;
    track_start(&t, heedless);
    ask(0.8, 0, 5);
    ck_assert(t.report->senses->contacts & FSMBOT_FRONT_BUMPER);
    ck_assert(t.report->command->left == 0.8);
    track_free(&t);
}
