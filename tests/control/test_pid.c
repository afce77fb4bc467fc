#include "test.h"

#include <fsmbot/pid.h>
#include <math.h>

TEST(pid_sums_its_three_terms) {
    fsmbot_pid pid = {.size = sizeof pid, .setpoint = 10, .kp = 2, .ki = 3, .kd = 0.5};
    ASSERT_NEAR(fsmbot_pid_update(&pid, 6, 100), 2 * 4, 1e-12);
    ASSERT_NEAR(fsmbot_pid_update(&pid, 8, 100), 2 * 2 + 3 * 2 * 0.1 + 0.5 * -2 / 0.1, 1e-12);
    fsmbot_pid_reset(&pid);
    ASSERT_NEAR(fsmbot_pid_update(&pid, 6, 100), 2 * 4, 1e-12);
}

TEST(pid_is_safe_when_no_time_has_passed) {
    fsmbot_pid pid = {.size = sizeof pid, .kp = 1, .ki = 1, .kd = 1};
    ASSERT_NEAR(fsmbot_pid_update(&pid, 1, 0), -1, 1e-12);
    ASSERT_NEAR(fsmbot_pid_update(&pid, 5, 0), -5, 1e-12);
    ASSERT_NEAR(fsmbot_pid_update(&pid, 7, -10), -7, 1e-12);
}

TEST(pid_ignores_errors_within_the_deadband) {
    fsmbot_pid pid = {.size = sizeof pid, .kp = 1, .ki = 1, .deadband = 0.5};
    for (int i = 0; i < 10; i++)
        ck_assert_double_eq(fsmbot_pid_update(&pid, i % 2 ? 0.5 : -0.25, 100), 0);
    ASSERT_NEAR(fsmbot_pid_update(&pid, 0.6, 0), -0.6, 1e-12);
}

TEST(pid_leaves_its_limit_as_soon_as_the_error_turns) {
    for (int sign = -1; sign <= 1; sign += 2) {
        fsmbot_pid pid = {.size = sizeof pid, .kp = 1, .ki = 10, .min_output = -2, .max_output = 2};
        for (int i = 0; i < 1000; i++)
            fsmbot_pid_update(&pid, -sign, 100);
        ASSERT_NEAR(pid.output, 2 * sign, 1e-12);
        ASSERT_NEAR(pid.integral, sign, 1e-12);
        ASSERT_NEAR(fsmbot_pid_update(&pid, sign, 100), -sign, 1e-12);
    }
}

TEST(pid_bounds_its_integral) {
    fsmbot_pid pid = {.size = sizeof pid, .ki = 1, .max_integral = 3};
    for (int i = 0; i < 100; i++)
        fsmbot_pid_update(&pid, 1, 1000);
    ck_assert_double_eq(pid.output, -3);
}

TEST(pid_outlives_an_input_that_is_no_number) {
    fsmbot_pid pid = {.size = sizeof pid, .kp = 1, .ki = 1, .kd = 1};
    fsmbot_pid_update(&pid, 2, 1000);
    ck_assert_double_eq(fsmbot_pid_update(&pid, NAN, 1000), -2);
    ck_assert_double_eq(fsmbot_pid_update(&pid, INFINITY, 1000), -2);
    ck_assert_double_eq(fsmbot_pid_update(&pid, 2, 1000), -4);
}

TEST(pid_holds_a_load_at_the_setpoint) {
    fsmbot_pid pid = {.size = sizeof pid, .setpoint = 1, .kp = 4, .ki = 8, .max_output = 3};
    double speed = 0;
    for (int i = 0; i < 1000; i++)
        speed += 0.01 * (fsmbot_pid_update(&pid, speed, 10) - speed - 0.5);
    ASSERT_NEAR(speed, 1, 1e-3);
}
