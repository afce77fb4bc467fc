#include "test.h"

#include <fsmbot/arena.h>
#include <stdalign.h>

TEST(an_arena_aligns_its_pieces_and_stays_inside_its_block) {
    alignas(max_align_t) unsigned char block[4 * alignof(max_align_t)];
    fsmbot_arena arena = {.block = block + 1, .capacity = sizeof block - 1};
    const fsmbot_env env = fsmbot_arena_env(&arena);
    for (size_t i = 1; i <= 3; i++)
        ck_assert_ptr_eq(env.allocate(env.data, 1), block + i * alignof(max_align_t));
    ck_assert_ptr_null(env.allocate(env.data, 1));
    ck_assert_ptr_null(env.allocate(env.data, SIZE_MAX));
    ck_assert_uint_eq(arena.used, 3 * alignof(max_align_t));
}

TEST(a_handle_that_does_not_fit_is_refused_and_leaves_the_arena_empty) {
    static unsigned char block[4096];
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = {8, 8, 1, {0, 0}}};
    fsmbot_radar_map *map = NULL;
    fsmbot_arena arena = {.block = block};
    const fsmbot_env env = fsmbot_arena_env(&arena);
    for (fsmbot_status status; (status = fsmbot_radar_map_new(&config, &env, &map, NULL));) {
        REQUIRE(status == FSMBOT_E_MEMORY && arena.used == 0, "with %zu bytes", arena.capacity);
        REQUIRE(++arena.capacity <= sizeof block, "it never fits");
    }
    ck_assert_uint_eq(arena.used, arena.capacity);
    fsmbot_radar_map_free(map);
    ck_assert_uint_eq(arena.used, 0);
}
