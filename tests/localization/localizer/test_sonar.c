#include "flat.h"

static rover rover_in(const char *const *plan, bool knows_start, int seed) {
    return rover_on(plan, map_of(plan, 0.1), false, TOUR_START, knows_start, (uint64_t)seed);
}

TEST(sonars_follow_a_robot_whose_wheels_miscount_among_moved_furniture) {
    for (int seed = 0; seed < seeds(3); seed++) {
        rover r = rover_in(changed_rooms, true, seed);
        // It strays further until it has learnt its wheels.
        drive_to(&r, 7.5, 2);
        r.worst = 0;
        tour(&r);
        ck_assert_int_eq(r.located, r.ticks);
        ck_assert_double_lt(r.worst, 0.4);
        ck_assert_double_lt(error_of(&r), 0.15);
        free_rover(&r);
    }
}

TEST(sonars_that_repeat_themselves_make_a_standing_robot_no_surer) {
    rover r = rover_in(rooms, true, 1);
    tick(&r, 0, 0);
    const fsmbot_estimate first = *r.estimate;
    for (int i = 0; i < 100; i++)
        tick(&r, 0, 0);
    ASSERT_NEAR(r.estimate->covariance[0][0], first.covariance[0][0], 1e-9);
    ASSERT_NEAR(r.estimate->pose.x, first.pose.x, 1e-9);
    free_rover(&r);
}

TEST(sonars_go_by_the_odometry_beyond_the_map_and_take_it_up_again) {
    rover r = rover_in(rooms, true, 1);
    for (int y = 0; y < 32; y++)
        for (int x = 45; x < 100; x++)
            fsmbot_radar_map_set_cell(r.map, x, y, FSMBOT_CELL_UNKNOWN);
    fsb_localizer_read_map(r.localizer, r.map, true);
    tour(&r);
    ck_assert_int_eq(r.located, r.ticks);
    ck_assert_double_lt(error_of(&r), 0.15);
    free_rover(&r);
}

TEST(sonars_find_themselves_by_driving) {
    for (int seed = 0; seed < seeds(2); seed++) {
        rover r = rover_in(rooms, false, seed);
        tour(&r);
        ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
        ck_assert_double_lt(r.worst, 0.3);
        free_rover(&r);
    }
}

TEST(sonars_sit_out_a_jump_of_the_odometry) {
    rover r = rover_in(rooms, true, 1);
    drive_to(&r, 7.5, 2);
    r.odometry = fsb_compose(r.odometry, (fsmbot_pose){0.8, -0.4, 1.2});
    drive_to(&r, 7.5, 4);
    ck_assert_int_eq(r.located, r.ticks);
    ck_assert_double_lt(error_of(&r), 0.15);
    free_rover(&r);
}

SOAK_TEST(sonars_find_themselves_again_after_being_carried) {
    rover r = rover_in(rooms, true, 1);
    drive_to(&r, 7.5, 2);
    drive_to(&r, 7.5, 3);
    r.pose = TOUR_START;
    tour(&r);
    ck_assert_int_lt(r.located, r.ticks);
    tour(&r);
    ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
    ck_assert_double_lt(error_of(&r), 0.15);
    free_rover(&r);
}

SOAK_TEST(sonars_stay_ambiguous_in_a_symmetric_room) {
    rover r = rover_in(box, false, 1);
    for (int lap = 0; lap < 4; lap++) {
        drive_to(&r, 3.5, 2.2);
        drive_to(&r, 3.5, 1.2);
        drive_to(&r, 1.2, 1.2);
    }
    ck_assert_int_eq(r.located, 0);
    ck_assert_int_eq(r.estimate->state, FSMBOT_AMBIGUOUS);
    free_rover(&r);
}

SOAK_TEST(sonars_claim_no_pose_in_another_building) {
    rover r = rover_on(rooms, map_of(other_rooms, 0.1), false, TOUR_START, false, 1);
    tour(&r);
    ck_assert_int_eq(r.located, 0);
    free_rover(&r);
}
