#include "flat.h"

static rover rover_in(const char *const *plan, fsmbot_pose pose, bool knows_start) {
    return rover_on(plan, map_of(plan, 0.05), true, pose, knows_start, 1);
}

static void stand(rover *r, int ticks) {
    for (int i = 0; i < ticks; i++)
        tick(r, 0, 0);
}

static void assert_followed(rover *r, double tolerance) {
    ck_assert_int_eq(r->located, r->ticks);
    ck_assert_double_lt(r->worst, tolerance);
    free_rover(r);
}

TEST(a_lidar_follows_the_robot_whatever_the_size_of_the_cells) {
    const double sizes[] = {0.05, 0.5, 0.02, 0.1, 0.25};
    for (int i = 0; i < seeds(COUNT(sizes)); i++) {
        rover r = rover_on(rooms, map_of(rooms, sizes[i]), true, TOUR_START, true, 1);
        tour(&r);
        ASSERT_NEAR(fsb_wrap(r.estimate->pose.yaw - r.pose.yaw), 0, 0.01);
        ck_assert_double_lt(r.estimate->covariance[0][0], 0.05 * 0.05);
        ck_assert_double_eq(r.estimate->odometry.x, r.odometry.x);
        assert_followed(&r, 0.04);
    }
}

TEST(moved_furniture_does_not_trouble_a_lidar) {
    rover r = rover_in(changed_rooms, TOUR_START, true);
    tour(&r);
    assert_followed(&r, 0.04);
}

TEST(a_lidar_finds_itself_without_moving) {
    const fsmbot_pose places[] = {{7, 4.5, 1}, {2, 2, -2}, {6, 1.5, 3}, {2, 4.5, 0}};
    for (int i = 0; i < seeds(COUNT(places)); i++) {
        rover r = rover_in(rooms, places[i], false);
        ck_assert_int_eq(r.estimate->state, FSMBOT_LOST);
        stand(&r, 5);
        ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
        ck_assert_double_lt(r.worst, 0.03);
        free_rover(&r);
    }
}

TEST(a_search_goes_on_in_slices_while_the_robot_drives) {
    rover r = rover_in(changed_rooms, TOUR_START, false);
    r.slice = 5000;
    tick(&r, 0, 0);
    ck_assert_int_eq(fsmbot_localizer_step(r.localizer, 100), FSMBOT_PENDING);
    tour(&r);
    ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
    ck_assert_double_lt(r.worst, 0.04);
    free_rover(&r);
}

TEST(a_lidar_finds_itself_again_after_being_carried) {
    rover r = rover_in(rooms, TOUR_START, true);
    drive_to(&r, 3, 2);
    r.pose = (fsmbot_pose){7, 4.6, 2.5};
    stand(&r, 10);
    clear_record(&r);
    drive_to(&r, 5, 5);
    assert_followed(&r, 0.03);
}

TEST(a_wrong_start_is_put_right_without_moving) {
    const fsmbot_pose starts[] = {{7, 4.5, 1}, {1000, 1000, 0}};
    for (size_t i = 0; i < COUNT(starts); i++) {
        rover r = rover_in(rooms, starts[i], true);
        r.pose = TOUR_START;
        stand(&r, 10);
        clear_record(&r);
        stand(&r, 2);
        assert_followed(&r, 0.03);
    }
}

TEST(odometry_may_stall_and_jump) {
    rover r = rover_in(rooms, TOUR_START, true);
    r.is_stalled = true;
    drive_to(&r, 2.5, 2);
    r.is_stalled = false;
    r.odometry = fsb_compose(r.odometry, (fsmbot_pose){0.9, 0.3, 1.5});
    drive_to(&r, 6, 2);
    // It is the robot that jumps now.
    r.pose = fsb_compose(r.pose, (fsmbot_pose){0.9, -0.3, -1.5});
    stand(&r, 2);
    assert_followed(&r, 0.05);
}

static const char *const corridor[] = {
    "################################################################################",
    "#..#############################################################################",
    "#..............................................................................#",
    "#..............................................................................#",
    "#..............................................................................#",
    "################################################################################",
    NULL};

TEST(along_a_bare_corridor_the_odometry_is_kept_and_the_covariance_says_so) {
    rover r = rover_in(corridor, TOUR_START, true);
    drive_to(&r, 28, 1.75);
    ck_assert_double_gt(r.estimate->covariance[0][0], 20 * r.estimate->covariance[1][1]);
    ck_assert_double_lt(error_of(&r), 3 * sqrt(r.estimate->covariance[0][0]));
    assert_followed(&r, 0.15);
}

TEST(odometry_may_have_the_wrong_sign_in_reverse) {
    rover r = rover_in(corridor, (fsmbot_pose){3, 1.75, PI}, true);
    r.counts_backwards = true;
    stand(&r, 2);
    for (int i = 0; i < 200; i++)
        tick(&r, -0.05, 0);
    stand(&r, 2);
    for (int i = 0; i < 200; i++)
        tick(&r, 0.05, 0);
    assert_followed(&r, 0.15);
}

TEST(a_symmetric_room_is_ambiguous_unless_the_start_is_known) {
    for (int knows_start = 0; knows_start < 2; knows_start++) {
        rover r = rover_in(box, TOUR_START, knows_start);
        drive_to(&r, 3.5, 2.2);
        drive_to(&r, 1.2, 1.2);
        ck_assert_int_eq(r.located, knows_start ? r.ticks : 0);
        ck_assert_int_eq(r.estimate->state, knows_start ? FSMBOT_LOCATED : FSMBOT_AMBIGUOUS);
        free_rover(&r);
    }
}

TEST(rooms_that_look_alike_are_told_apart_from_their_doors) {
    static const char *const twins[] = {"####################",
                                        "#...#...#...########",
                                        "#...#...#...########",
                                        "#..##..##..#########",
                                        "#...#...#...########",
                                        "###.###.###.########",
                                        "###.###.###.########",
                                        "#..................#",
                                        "#..................#",
                                        "####################",
                                        NULL};
    rover r = rover_in(twins, (fsmbot_pose){2.9, 1, 0}, false);
    stand(&r, 10);
    ck_assert_int_eq(r.estimate->state, FSMBOT_AMBIGUOUS);
    drive_to(&r, 3, 2.25);
    drive_to(&r, 3.75, 2.25);
    drive_to(&r, 3.75, 4);
    drive_to(&r, 5, 4);
    ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
    ck_assert_double_lt(r.worst, 0.05);
    free_rover(&r);
}

TEST(in_another_building_a_lidar_is_lost_even_if_it_was_given_a_start) {
    rover r = rover_on(rooms, map_of(other_rooms, 0.05), true, TOUR_START, true, 1);
    drive_to(&r, 3, 1.8);
    clear_record(&r);
    tour(&r);
    ck_assert_int_eq(r.located, 0);
    free_rover(&r);
}

TEST(the_robot_may_drive_through_a_part_that_the_map_does_not_know) {
    static const char *const part[] = {"########%%%%%%%%%%%%", "##......#???????%%?%",
                                       "#.......#??????????%", "#........??????????%",
                                       "#........??????????%", "#....#..#???%??????%",
                                       "##..#####%%%%????%%%", "#.......#..........#",
                                       "#.....#.#..........#", "#..................#",
                                       "#..................#", "###.....#..##....#.#",
                                       "####################", NULL};
    rover r = rover_in(part, TOUR_START, true);
    tour(&r);
    assert_followed(&r, 0.15);
}

TEST(a_room_that_the_map_lacks_is_not_taken_for_its_twin) {
    // clang-format off
    static const char *const twins[] = {
        "######%%%%%#####",
        "#....#????%#####",
        "#.#..#?%??%#####",
        "#....#????%#####",
        "#....#????%#####",
        "###.####.#######",
        "#..............#",
        "#..............#",
        "################", NULL};
    // clang-format on
    rover r = rover_in(twins, (fsmbot_pose){6, 3.5, PI}, true);
    drive_to(&r, 4.25, 3.5);
    drive_to(&r, 4.25, 1);
    stand(&r, 20);
    drive_to(&r, 4.25, 3.5);
    assert_followed(&r, 0.2);
}

TEST(a_map_with_no_walls_is_followed_by_the_edge_of_its_floor) {
    rover r = rover_in(rooms, TOUR_START, false);
    for (int y = 0; y < 130; y++)
        for (int x = 0; x < 200; x++)
            if (fsmbot_radar_map_cell(r.map, x, y) == FSMBOT_CELL_HINDERED)
                fsmbot_radar_map_set_cell(r.map, x, y, FSMBOT_CELL_UNKNOWN);
    fsb_localizer_read_map(r.localizer, r.map, true);
    stand(&r, 5);
    clear_record(&r);
    drive_to(&r, 7, 2);
    assert_followed(&r, 0.04);
}

TEST(a_covered_lidar_leaves_a_standing_robot_located_and_a_driving_one_lost) {
    rover r = rover_in(rooms, TOUR_START, true);
    stand(&r, 2);
    const fsmbot_scan empty = {.size = sizeof empty};
    for (int i = 0; i < 200; i++) {
        ASSERT_OK(fsmbot_localizer_add_scan(r.localizer, &empty, r.odometry));
        if (i == 100)
            ck_assert_int_eq(r.estimate->state, FSMBOT_LOCATED);
        r.odometry.x += i > 100 ? 0.15 : 0;
    }
    ck_assert_int_eq(r.estimate->state, FSMBOT_LOST);
    free_rover(&r);
}
