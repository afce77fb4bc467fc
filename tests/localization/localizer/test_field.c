#include "flat.h"
#include "localization/localizer/cone.h"

static fsb_distances field_of(const fsmbot_radar_map *map, int64_t slice) {
    fsb_distances field = {0};
    fsmbot_env env;
    fsb_copy_env(&env, NULL);
    ck_assert(fsb_distances_init(&field, map->config.grid, false, &env));
    fsb_distances_begin(&field, map, false);
    for (int64_t work = slice; !fsb_distances_build(&field, &work);)
        work = slice;
    return field;
}

static void release(fsb_distances *field, fsmbot_radar_map *map) {
    fsb_release(&map->env, field->cells);
    fsmbot_radar_map_free(map);
}

TEST(the_field_holds_the_maps_clearance) {
    fsmbot_radar_map *map = map_of(rooms, 0.05);
    fsb_distances field = field_of(map, 1);
    for (int32_t y = 0; y < 130; y += 3)
        for (int32_t x = 0; x < 200; x++) {
            const fsmbot_point world = fsb_cell_centre(map, x, y), at = fsb_to_field(&field, world);
            const double found = fsb_slope_at(&field, (float)at.x, (float)at.y).distance;
            const double exact = fsmbot_radar_map_clearance(map, world, 0.75) / 0.05;
            REQUIRE(exact == 0 ? found < 0 : fabs(found - exact) < (exact < 4 ? 0.07 : 0.51),
                    "%g in place of %g at %d, %d", found, exact, x, y);
        }
    release(&field, map);
}

TEST(a_cone_meets_the_nearest_thing_within_it) {
    fsmbot_radar_map *map = map_of(box, 0.05);
    fsmbot_radar_map_set_cell(map, 60, 38, FSMBOT_CELL_HINDERED);
    fsb_distances field = field_of(map, INT64_MAX);
    fsb_split_cone cone;
    fsb_split_cone_of(&cone, &field, &(fsmbot_beam){{0, 0, 0}, 0.26, 3, 0}, 3, 0);
    const fsmbot_point from = fsb_to_field(&field, (fsmbot_point){1, 1.925});
    const fsb_vector at = {(float)from.x, (float)from.y};
    // A table's leg is seen in every part of the cone.
    for (int i = -12; i <= 12; i++) {
        const fsmbot_point turn = fsb_direction(0.02 * i);
        const fsb_cone_hit hit =
            fsb_cast_cone(&field, &cone, at, (fsb_vector){(float)turn.x, (float)turn.y});
        ASSERT_NEAR(hit.distance * 0.05, 2, 0.04);
    }
    const fsb_cone_hit wall = fsb_cast_cone(&field, &cone, at, (fsb_vector){0, -1});
    ASSERT_NEAR(wall.distance * 0.05, 1.425, 0.02);
    ck_assert(wall.is_wall);
    release(&field, map);
}
