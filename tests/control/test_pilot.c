#include "test.h"

#include <fsmbot/pilot.h>
#include <math.h>

static const fsmbot_pilot blank = {.size = sizeof blank, .track = 0.1, .speed = 0.2};

// The left motor gives `left_share` of what it is told. Returns the seconds taken.
static double finish(fsmbot_pilot *pilot, double left_share) {
    int steps = 0;
    for (; pilot->is_moving; steps++) {
        REQUIRE(steps < 10000, "the move does not end");
        REQUIRE(fmax(fabs(pilot->left_speed), fabs(pilot->right_speed)) < 0.2001, "too fast");
        fsmbot_pilot_update(pilot, left_share * pilot->left_speed / 100, pilot->right_speed / 100);
    }
    ck_assert(pilot->left_speed == 0 && pilot->right_speed == 0);
    return steps / 100.0;
}

static void assert_pose(const fsmbot_pilot *pilot, double x, double y, double yaw) {
    ASSERT_NEAR(pilot->pose.x, x, 1e-3);
    ASSERT_NEAR(pilot->pose.y, y, 1e-3);
    ASSERT_NEAR(remainder(pilot->pose.yaw - yaw, 2 * PI), 0, 0.01);
}

TEST(pilot_travels_and_rotates_both_ways) {
    fsmbot_pilot pilot = blank;
    ASSERT_OK(fsmbot_pilot_travel(&pilot, 0.5));
    ASSERT_NEAR(finish(&pilot, 1), 2.6, 0.1);
    assert_pose(&pilot, 0.5, 0, 0);
    ASSERT_OK(fsmbot_pilot_travel(&pilot, -0.2));
    finish(&pilot, 1);
    ASSERT_OK(fsmbot_pilot_rotate(&pilot, -2.5 * PI));
    ck_assert(pilot.left_speed > 0 && pilot.right_speed < 0);
    ck_assert_double_gt(finish(&pilot, 1), 1.9);
    assert_pose(&pilot, 0.3, 0, -PI / 2);
}

TEST(pilot_arcs_about_a_point_on_either_side) {
    static const double cases[][4] = {{0.3, PI / 2, 0.3, 0.3},
                                      {-0.3, -PI / 2, 0.3, -0.3},
                                      {0.3, -PI / 2, -0.3, 0.3},
                                      {0.05, PI, 0, 0.1},
                                      {0, PI / 2, 0, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_pilot pilot = blank;
        ASSERT_OK(fsmbot_pilot_arc(&pilot, cases[i][0], cases[i][1]));
        finish(&pilot, 1);
        assert_pose(&pilot, cases[i][2], cases[i][3], cases[i][1]);
    }
}

TEST(pilot_makes_up_for_a_weak_motor) {
    fsmbot_pilot pilot = blank;
    ASSERT_OK(fsmbot_pilot_travel(&pilot, 1));
    finish(&pilot, 0.95);
    // Left alone, it would have turned by half a radian.
    ck_assert_double_lt(fabs(pilot.pose.yaw), 0.03);
    ASSERT_NEAR(pilot.pose.x, 1, 0.002);
}

TEST(pilot_steers_by_turn_rate) {
    static const double cases[][3] = {
        {0, 0.2, 0.2}, {25, 0.15, 0.2}, {-100, 0.2, 0}, {200, -0.2, 0.2}, {-999, 0.2, -0.2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_pilot pilot = blank;
        ASSERT_OK(fsmbot_pilot_steer(&pilot, cases[i][0]));
        ASSERT_OK(fsmbot_pilot_update(&pilot, 5, 5));
        ck_assert(pilot.is_moving);
        ASSERT_NEAR(pilot.left_speed, cases[i][1], 1e-12);
        ASSERT_NEAR(pilot.right_speed, cases[i][2], 1e-12);
    }
}

TEST(pilot_stops_for_a_bad_order_or_none_at_all) {
    fsmbot_pilot pilot = blank;
    ASSERT_OK(fsmbot_pilot_travel(&pilot, 0));
    ck_assert(!pilot.is_moving);
    ASSERT_OK(fsmbot_pilot_steer(&pilot, 0));
    ck_assert_int_eq(fsmbot_pilot_rotate(&pilot, NAN), FSMBOT_E_ARGUMENT);
    ck_assert(!pilot.is_moving && pilot.left_speed == 0);
    ASSERT_OK(fsmbot_pilot_travel(&pilot, 1));
    ck_assert_int_eq(fsmbot_pilot_update(&pilot, INFINITY, 0), FSMBOT_E_ARGUMENT);
    ck_assert(!pilot.is_moving && pilot.pose.x == 0);
    pilot.track = 0;
    ck_assert_int_eq(fsmbot_pilot_travel(&pilot, 1), FSMBOT_E_ARGUMENT);
    ck_assert_int_eq(fsmbot_pilot_steer(NULL, 1), FSMBOT_E_ARGUMENT);
}
