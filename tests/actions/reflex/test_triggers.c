// When each trigger holds, and the turn that answers one.
#include "probe.h"

#include <stdio.h>

static void start_with(const char *trigger, const char *plan) {
    char body[1024];
    snprintf(body, sizeof body,
             "<Arbiter><Reflex>%s<Probe name='r' steps='1'/></Reflex>%s</Arbiter>", trigger, plan);
    start_tree(body);
}

static bool fires(void) {
    return strstr(events_with(""), "+r") != NULL;
}

static bool fires_at(double level) {
    set_variable("level", fsmbot_number(level));
    return fires();
}

TEST(a_bump_is_a_pressed_bumper_and_not_a_blocked_way) {
    start_with("<Bumped/>", "");
    bench.contacts = FSMBOT_FRONT_BLOCKED;
    ck_assert(!fires());
    bench.contacts = FSMBOT_REAR_BUMPER;
    ck_assert(fires());
    bench_free(&bench);
}

TEST(an_object_is_near_only_ahead_of_a_robot_that_drives) {
    static const struct {
        const char *plan;
        double range;
        bool is_near;
    } cases[] = {{"<Probe speed='0.2' head='0.5'/>", 0.39, true},
                 {"<Probe speed='0.2' head='0.5'/>", 0.41, false},
                 {"<Probe speed='0.2' head='0.5'/>", 0, false},
                 {"<Probe speed='0.2' head='1.1'/>", 0.2, false},
                 {"<Probe speed='0'/>", 0.2, false},
                 {"<Probe speed='-0.2'/>", 0.2, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        bench_init(&bench);
        start_with("<ObjectNear bearingDeg='{bearing}'/>", cases[i].plan);
        take_steps(2);
        bench.range = cases[i].range;
        ck_assert_msg(fires() == cases[i].is_near, "case %zu", i);
        if (cases[i].is_near)
            ASSERT_NEAR(number_of("bearing"), 0.5 * 180 / PI, 1e-6);
        bench_free(&bench);
    }
}

TEST(a_robot_is_stuck_when_its_driving_takes_it_nowhere) {
    start_with("<Stuck travel='0.49'/>", "<Probe speed='0.25'/>");
    for (int i = 0; i < 100; i++) {
        bench.odometry.pose.x += 0.025;
        REQUIRE(!fires(), "it is moving");
    }
    bench.odometry.pose.y = 1;
    for (int i = 0; i < 20; i++)
        REQUIRE(!fires(), "it is too soon");
    ck_assert(fires());
    ck_assert(!fires());
    bench_free(&bench);
}

TEST(a_change_fires_once_and_only_in_the_way_that_is_watched) {
    start_with("<ValueChanged value='{level}' rise='0.5' change='{change}'/>", "");
    ck_assert(!fires());
    ck_assert(!fires_at(9));
    ck_assert(!fires_at(0));
    ck_assert(!fires_at(0.25));
    ck_assert(fires_at(0.75));
    ck_assert_double_eq(number_of("change"), 0.75);
    ck_assert(!fires_at(0.75));
    bench_free(&bench);
}

TEST(a_slow_change_is_not_sudden) {
    start_with("<ValueChanged value='{level}' rise='0.5' fall='0.5' within_ms='1000'/>", "");
    for (int i = 0; i <= 100; i++)
        REQUIRE(!fires_at(i * 0.02), "at step %d", i);
    ck_assert(fires_at(1));
    bench_free(&bench);
}

// Returns which way a turn from a thing at `bearing` goes, and completes it.
static double way_from(double bearing) {
    set_variable("bearing", fsmbot_number(bearing));
    bench.odometry.pose.yaw = 0;
    take_steps(1);
    const double way = bench.odometry.pose.yaw = bench.heading;
    take_steps(1);
    return way;
}

TEST(turning_away_keeps_to_one_way_round_until_the_robot_has_moved) {
    start_tree("<KeepRunningUntilFailure><TurnAway bearingDeg='{bearing}'/>"
               "</KeepRunningUntilFailure>");
    ck_assert_double_lt(way_from(30), 0);
    bench.odometry.pose.x = 0.1;
    ck_assert_double_lt(way_from(-30), 0);
    bench.odometry.pose.x = 0.4;
    ck_assert_double_gt(way_from(-30), 0);
    bench_free(&bench);
}
