// Whatever an action asks, the robot does not drive towards a pressed bumper or a cliff.
#include "bench_robot.h"

#include <math.h>

static bench_robot b;
static struct {
    bool by_wheels;
    double speed, turn;
} wish;
static const char *cliff; // The signal that is on, or NULL.
static fsmbot_status signal_status;

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    if (wish.by_wheels)
        fsmbot_context_drive_wheels(context, wish.speed - wish.turn, wish.speed + wish.turn);
    else
        fsmbot_context_drive(context, wish.turn, wish.speed);
    return FSMBOT_RUNNING;
}

static const fsmbot_action heedless = {
    .size = sizeof heedless, .name = "Heedless", .needs = FSMBOT_NEEDS_ROBOT, .step = step};

static fsmbot_status read_signal(void *host, const char *name, double *value) {
    (void)host;
    *value = cliff && strcmp(name, cliff) == 0;
    return signal_status;
}

static void start(bool takes_wheels, uint64_t flags) {
    bench_init(&b);
    const fsmbot_hal whole = b.hal;
    if (takes_wheels)
        bench_strip(&b);
    b.hal.read_contacts = whole.read_contacts;
    b.hal.read_signal = read_signal;
    b.robot.flags = flags;
    cliff = NULL;
    signal_status = FSMBOT_OK;
    bench_start(&b, "flow: {entry: a, states: {a: {class: Heedless}}}", &heedless);
}

// What the robot is told, along its body.
static double ask(double speed, double turn) {
    wish.speed = speed;
    wish.turn = turn;
    bench_step(&b);
    return b.is_stopped ? 0 : b.hal.drive_heading ? b.speed : (b.left + b.right) / 2;
}

static bool is_turning(void) {
    return !b.is_stopped && (b.hal.drive_heading ? b.heading : b.right - b.left) > 0;
}

TEST(each_end_is_barred_for_each_kind_of_command_and_of_robot) {
    for (unsigned bits = 0; bits < 16; bits++) {
        const bool is_front = bits & 1, is_cliff = bits & 2;
        const double towards = is_front ? 0.2 : -0.2;
        start(bits & 4, 0);
        wish.by_wheels = bits & 8;
        ck_assert(ask(towards, 0) == towards);
        if (is_cliff)
            cliff = is_front ? "cliff" : "rearCliff";
        else
            b.contacts = is_front ? FSMBOT_FRONT_BUMPER : FSMBOT_REAR_BUMPER;
        REQUIRE(ask(towards, 0) == 0, "case %u drives on", bits);
        REQUIRE(ask(towards, 0.05) == 0 && is_turning(), "case %u does not just turn", bits);
        ck_assert(b.report->senses->contacts &
                  (is_front ? FSMBOT_FRONT_BLOCKED : FSMBOT_REAR_BLOCKED));
        REQUIRE(ask(-towards, 0) == -towards, "case %u cannot get away", bits);
        cliff = NULL;
        b.contacts = 0;
        ck_assert(ask(towards, 0) == towards && b.report->senses->contacts == 0);
        bench_free(&b);
    }
}

TEST(a_robot_that_may_push_still_stops_at_a_cliff) {
    start(true, FSMBOT_ROBOT_MAY_PUSH);
    b.contacts = FSMBOT_FRONT_BUMPER;
    ck_assert(ask(0.2, 0) > 0);
    cliff = "cliff";
    ck_assert(ask(0.2, 0) == 0);
    bench_free(&b);
}

TEST(a_cliff_sensor_is_waited_for_unless_the_robot_has_none) {
    start(true, 0);
    ck_assert(ask(0.2, 0) > 0);
    signal_status = FSMBOT_PENDING;
    ck_assert(bench_try_step(&b) == FSMBOT_PENDING && b.is_stopped);
    signal_status = FSMBOT_NOT_FOUND;
    ck_assert(ask(0.2, 0) > 0);
    signal_status = FSMBOT_E_ROBOT;
    ck_assert(bench_try_step(&b) == FSMBOT_E_ROBOT && b.is_stopped);
    bench_free(&b);
}

TEST(a_robot_that_halts_when_blocked_backs_straight_off_before_it_turns) {
    start(false, FSMBOT_ROBOT_HALTS_WHEN_BLOCKED);
    wish.by_wheels = false;
    b.contacts = FSMBOT_FRONT_BLOCKED;
    ck_assert(ask(0, 1) < 0 && b.heading == 0);
    ck_assert(ask(0.2, 2) < 0 && b.heading == 0);
    ck_assert(ask(-0.2, 1) == -0.2 && b.heading == 0);
    ck_assert(ask(0.2, 0.1) == 0 && b.is_stopped);
    cliff = "rearCliff";
    ck_assert(ask(0, 1) == 0);
    cliff = NULL;
    b.contacts = FSMBOT_FRONT_BLOCKED | FSMBOT_REAR_BLOCKED;
    ck_assert(ask(0, 1) == 0 && b.is_stopped);
    b.contacts = 0;
    ck_assert(ask(0, 1) == 0 && b.heading == 1);
    bench_free(&b);
}
