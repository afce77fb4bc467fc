// The search and the solver, each against the plain way of doing its job.
#include "test.h"

#include "base/memory.h"
#include "localization/search.h"
#include "localization/slam/cholesky.h"

#include <stdlib.h>

enum { SIDE = 60, LEVELS = 4, PROBES = 20 };

static int32_t score_at(const fsb_pyramid *pyramid, const fsb_vector *probes, int32_t x, int32_t y,
                        double yaw) {
    int32_t score = 0;
    for (int i = 0; i < PROBES; i++) {
        const fsmbot_point at = fsb_rotate(fsb_widen(probes[i]), fsb_direction(yaw));
        const int32_t column = x + (int32_t)floor(at.x * 10 + 0.5),
                      row = y + (int32_t)floor(at.y * 10 + 0.5);
        if (column >= 0 && column < SIDE && row >= 0 && row < SIDE)
            score += fsb_pyramid_row(pyramid, row)[column];
    }
    return score;
}

TEST(the_search_finds_what_trying_every_pose_finds_whatever_its_slices) {
    uint8_t *memory = malloc(fsb_pyramid_bytes(SIDE, SIDE, LEVELS));
    for (int seed = 0; seed < 3 * seeds(100); seed++) {
        uint64_t random = (uint64_t)seed;
        fsb_pyramid pyramid;
        fsb_vector probes[PROBES];
        fsb_pyramid_begin(&pyramid, memory, (fsmbot_grid){SIDE, SIDE, 0.1, {0, 0}}, LEVELS);
        for (int i = 0; i < 400; i++)
            fsb_pyramid_row(&pyramid, (int32_t)(fsb_random(&random) %
                                                SIDE))[fsb_random(&random) % SIDE] = (uint8_t)i;
        for (int i = 0; i < PROBES; i++)
            probes[i] = (fsb_vector){(float)random_between(&random, -3, 3),
                                     (float)random_between(&random, -3, 3)};
        for (int64_t work = 9; !fsb_pyramid_build(&pyramid, &work);)
            work = 9;

        const fsb_search_query query = {{1.05, 4.55, 1}, {1.2, 1.2, 0.3}, 0, 1, 0.5, 1};
        fsb_search search;
        fsb_search_begin(&search, &pyramid, probes, PROBES, &query);
        for (int64_t work = 0; !fsb_search_step(&search, &pyramid, &work);)
            work = seed % 2 ? 1 : INT64_MAX;

        int32_t best = 0;
        for (int32_t turn = -search.turns / 2; turn <= search.turns / 2; turn++)
            for (int32_t y = 33; y <= 57; y++)
                for (int32_t x = -2; x <= 22; x++)
                    best = (int32_t)fsb_max(
                        best, score_at(&pyramid, probes, x, y, 1 + turn * search.yaw_step));
        ck_assert_uint_eq(search.fit_count, 1);
        ASSERT_NEAR(search.fits[0].score * FSB_TOP_SCORE * PROBES, best, 1e-6);
    }
    free(memory);
}

static void add_to(fsmbot_pose *sum, fsmbot_pose more) {
    *sum = (fsmbot_pose){sum->x + more.x, sum->y + more.y, sum->yaw + more.yaw};
}

static void complete(bool (*stage)(fsb_cholesky *, int64_t *), fsb_cholesky *system) {
    for (int64_t work = 0; !stage(system, &work);)
        continue;
}

TEST(the_solver_gives_back_the_solution_that_a_system_was_made_from) {
    enum { UNKNOWNS = 150, LINKS = 350 };
    uint64_t random = 3;
    fsmbot_env env;
    fsb_cholesky system;
    fsmbot_pose wanted[UNKNOWNS];
    uint32_t links[LINKS][2];
    int64_t work = 0;
    ck_assert(fsb_copy_env(&env, NULL) && fsb_cholesky_init(&system, UNKNOWNS, &env));
    fsb_cholesky_begin(&system, UNKNOWNS, &work);
    for (int i = 0; i < LINKS; i++) {
        links[i][0] = (uint32_t)(fsb_random(&random) % UNKNOWNS);
        links[i][1] =
            (uint32_t)((links[i][0] + 1 + fsb_random(&random) % (UNKNOWNS - 1)) % UNKNOWNS);
        fsb_cholesky_link(&system, links[i][0], links[i][1]);
    }
    complete(fsb_cholesky_order, &system);
    complete(fsb_cholesky_clear, &system);
    for (uint32_t i = 0; i < UNKNOWNS; i++) {
        wanted[i] = (fsmbot_pose){i, random_between(&random, -1, 1), -0.5 * i};
        fsb_cholesky_add(&system, i, i, fsb_diagonal(40, 50, 60));
        add_to(&system.values[i], fsb_apply(fsb_diagonal(40, 50, 60), wanted[i]));
    }
    for (int i = 0; i < LINKS; i++) {
        const uint32_t a = links[i][0], b = links[i][1];
        fsb_matrix block;
        for (int j = 0; j < 9; j++)
            block.at[j / 3][j % 3] = random_between(&random, -1, 1);
        fsb_cholesky_add(&system, a, b, block);
        add_to(&system.values[a], fsb_apply(block, wanted[b]));
        add_to(&system.values[b], fsb_apply(fsb_transpose(block), wanted[a]));
    }
    complete(fsb_cholesky_factor, &system);
    complete(fsb_cholesky_solve, &system);
    for (int i = 0; i < UNKNOWNS; i++) {
        ASSERT_NEAR(system.values[i].x, wanted[i].x, 1e-9);
        ASSERT_NEAR(system.values[i].y, wanted[i].y, 1e-9);
        ASSERT_NEAR(system.values[i].yaw, wanted[i].yaw, 1e-9);
    }
    fsb_cholesky_release(&system, &env);
}
