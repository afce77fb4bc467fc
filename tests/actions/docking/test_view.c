// Matching the views around a dock.
#include "test.h"

#include "actions/docking/dock.h"

typedef uint16_t view[FSB_VIEW_SECTORS];

// From the origin, in a room whose walls lie at these distances to the east, north, west and south.
static void look(view seen, const double walls[4], double yaw_error) {
    for (int i = 0; i < FSB_VIEW_SECTORS; i++) {
        double range = 3;
        for (int wall = 0; wall < 4; wall++) {
            const double facing = cos(i * FSB_VIEW_STEP + yaw_error - wall * PI / 2);
            range = facing > 1e-6 ? fmin(range, walls[wall] / facing) : range;
        }
        seen[i] = (uint16_t)(1000 * range);
    }
}

static const double by_a_wall[4] = {4, 1.5, 0.3, 2};

TEST(any_error_of_the_yaw_is_found_even_with_someone_standing_by) {
    view known, seen;
    look(known, by_a_wall, 0);
    for (int degrees = -175; degrees < 180; degrees += 7) {
        double turn;
        look(seen, by_a_wall, degrees * FSB_DEGREE);
        for (int i = 0; i < 8; i++)
            seen[i] = 500;
        ck_assert(fsb_match_view(seen, known, 0.1, &turn));
        ASSERT_NEAR(turn / FSB_DEGREE, degrees, 2.5);
    }
}

TEST(in_a_symmetrical_place_the_smaller_turn_is_taken) {
    const double hall[4] = {9, 0.5, 9, 0.5};
    view known, seen;
    double turn;
    look(known, hall, 0);
    look(seen, hall, 20 * FSB_DEGREE);
    seen[3] += 300;
    ck_assert(fsb_match_view(seen, known, 0.1, &turn));
    ASSERT_NEAR(turn / FSB_DEGREE, 20, 1.5);
}

TEST(another_place_or_one_with_no_features_does_not_match) {
    const double cupboard[4] = {0.9, 0.9, 0.9, 0.9}, field[4] = {9, 9, 9, 9};
    view known, seen;
    double turn;
    look(known, by_a_wall, 0);
    look(seen, cupboard, 0);
    ck_assert(!fsb_match_view(seen, known, 0.1, &turn));
    look(seen, field, 0);
    ck_assert(!fsb_match_view(seen, seen, 0.1, &turn));
}

TEST(the_way_out_leads_from_the_walls) {
    const double corner[4] = {0.3, 0.3, 5, 5};
    view seen;
    look(seen, corner, 0);
    ASSERT_NEAR(fsb_most_open_direction(seen) / FSB_DEGREE, 225, 7);
}
