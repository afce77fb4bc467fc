#include "test.h"

#include <math.h>

static const fsmbot_range_sensor sonar = {.half_angle = 15 * PI / 180, .reach = 4};
static const fsmbot_scanner lidar = {.field_of_view = PI, .beams = 181, .rate = 10, .reach = 4};
static const fsmbot_robot robot = {.size = sizeof robot,
                                   .radius = 0.15,
                                   .track = 0.2,
                                   .max_speed = 1,
                                   .sensors = &sonar,
                                   .sensor_count = 1,
                                   .scanners = &lidar,
                                   .scanner_count = 1};

static fsmbot_sim *sim;
static const fsmbot_hal *hal;
static const fsmbot_truth *truth;

static void start(fsmbot_sim_config config) {
    config.size = sizeof config;
    config.robot = config.robot ? config.robot : &robot;
    fsmbot_sim_free(sim);
    ASSERT_OK(fsmbot_sim_new(&config, NULL, &sim, NULL));
    hal = fsmbot_sim_hal(sim);
    truth = fsmbot_sim_truth(sim);
    ASSERT_OK(hal->poll(sim, 0));
}

static void wait_for(int64_t ms) {
    REQUIRE(hal->poll(sim, truth->time_ms + ms) == FSMBOT_OK, "poll");
}

static double echo(void) {
    fsmbot_range_reading reading;
    ASSERT_OK(hal->read_range(sim, &reading));
    return reading.distance;
}

static double beam(size_t index) {
    fsmbot_scan scan = {.size = sizeof scan};
    ASSERT_OK(hal->read_scan(sim, &scan));
    return scan.points[index].range;
}

static double gap_to_person(size_t index) {
    const fsmbot_mover *person = &truth->movers[index];
    return hypot(person->from.x - truth->pose.x, person->from.y - truth->pose.y) - person->radius -
           robot.radius;
}

TEST(a_sonar_and_a_lidar_see_a_person) {
    const fsmbot_person person = {.route = &(fsmbot_point){2, 0}, .route_count = 1};
    start((fsmbot_sim_config){.people = &person, .person_count = 1});
    wait_for(5000);
    ASSERT_NEAR(echo(), 1.8, 1e-9);
    ASSERT_NEAR(beam(90), 1.8, 1e-6);
    wait_for(100);
    ck_assert(isinf(beam(100)));
}

TEST(a_door_at_a_slant_is_there_only_while_it_is_closed) {
    const fsmbot_door door = {
        {1, -1}, {3, 1}, .closes_ms = 1000, .closed_ms = 2000, .open_ms = 3000};
    start((fsmbot_sim_config){.doors = &door, .door_count = 1});
    for (int64_t ms = 100; ms < 12000; ms += 100) {
        wait_for(100);
        if (ms >= 1000 && (ms - 1000) % 5000 < 2000) {
            ASSERT_NEAR(beam(90), 2 - 0.02 * sqrt(2), 1e-6);
            ASSERT_NEAR(echo(), (sqrt(2) - 0.02) / cos(PI / 6), 1e-9);
        } else {
            ck_assert(isinf(beam(90)) && echo() == 0);
        }
    }
}

TEST(a_door_waits_for_the_robot_and_then_stops_it) {
    const fsmbot_door door = {.from = {0.1, -1}, .to = {0.1, 1}};
    start((fsmbot_sim_config){.doors = &door, .door_count = 1});
    wait_for(1000);
    ck_assert(!truth->movers[0].is_there);
    ASSERT_OK(hal->drive_wheels(sim, 0.3, 0.3));
    wait_for(3000);
    ck_assert(truth->movers[0].is_there && truth->contacts == 0);
    ASSERT_OK(hal->drive_wheels(sim, -1, -1));
    wait_for(5000);
    ASSERT_NEAR(truth->pose.x, 0.1 + 0.02 + 0.15, 0.004);
    ck_assert(truth->contacts == 1);
}

TEST(people_stay_in_the_room_and_off_a_robot_that_stands) {
    static const fsmbot_point through[] = {{-2, 0}, {2, 0}};
    const fsmbot_person people[] = {{through, 2, 3, 0}, {0}, {.speed = 2}};
    for (uint64_t seed = 0; seed < 4; seed++) {
        double farthest = 0, nearest = HUGE_VAL;
        start((fsmbot_sim_config){
            .people = people, .person_count = 3, .world_seed = seed, .interval_ms = 500});
        for (int step = 0; step < 600; step++) {
            wait_for(500);
            for (size_t i = 0; i < 3; i++) {
                const fsmbot_point at = truth->movers[i].from;
                farthest = fmax(farthest, fmax(fabs(at.x), fabs(at.y)));
                nearest = fmin(nearest, gap_to_person(i));
            }
        }
        ck_assert(farthest > 4 && farthest <= 4.9 - 0.2);
        ck_assert(nearest >= 0.1 - 1e-9 && nearest < 0.2 && truth->contacts == 0);
    }
}

TEST(driving_into_a_person_is_a_contact) {
    const fsmbot_person person = {.route = &(fsmbot_point){2, 0}, .route_count = 1};
    start((fsmbot_sim_config){.people = &person, .person_count = 1});
    ASSERT_OK(hal->drive_wheels(sim, 1, 1));
    wait_for(5000);
    ck_assert(truth->contacts == 1);
    ASSERT_NEAR(gap_to_person(0), 0, 0.004);
}

TEST(nobody_may_start_on_the_robot) {
    const fsmbot_person person = {.route = &(fsmbot_point){0.3, 0}, .route_count = 1};
    const fsmbot_sim_config config = {
        .size = sizeof config, .robot = &robot, .people = &person, .person_count = 1};
    fsmbot_sim *refused;
    ck_assert(fsmbot_sim_new(&config, NULL, &refused, NULL) == FSMBOT_E_INPUT);
}

TEST(the_wheels_obey_the_limits_of_the_description) {
    fsmbot_robot limited = robot;
    limited.max_acceleration = 4;
    limited.max_turn_acceleration = 5;
    start((fsmbot_sim_config){.robot = &limited});
    ASSERT_OK(hal->drive_wheels(sim, 1, 1));
    wait_for(200);
    ASSERT_NEAR(truth->left_speed, 0.8, 1e-9);
    ASSERT_OK(hal->drive_wheels(sim, -1, 1));
    wait_for(300);
    ASSERT_NEAR((truth->right_speed - truth->left_speed) / robot.track, 1.5, 1e-9);
}
