// How true the map is after the example explorer has been through the room.
#include "sim/shapes.h"
#include "test.h"

#include <stdio.h>

typedef struct score {
    int empty, truly_free, obstacles, obstacles_marked;
} score;

// A cell counts as free only if no obstacle reaches any part of its square.
static bool is_free(const fsmbot_truth *truth, fsmbot_point centre, double size) {
    const fsmbot_obstacle square = {centre, 0, size / 2 - 1e-6, size / 2 - 1e-6, ""};
    for (size_t i = 0; i < truth->obstacle_count; i++) {
        const fsmbot_obstacle *o = &truth->obstacles[i];
        if (fsb_gap(&square, fsb_core_point(o, centre)) <= o->radius)
            return false;
    }
    return fabs(centre.x) < 5 && fabs(centre.y) < 5;
}

static score judge(const fsmbot_radar_map *map, const fsmbot_truth *truth) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    score s = {0};
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++) {
            const fsmbot_point centre = {grid->origin.x + (column + 0.5) * grid->cell_size,
                                         grid->origin.y + (row + 0.5) * grid->cell_size};
            const bool is_empty = fsmbot_radar_map_cell(map, column, row) == FSMBOT_CELL_EMPTY;
            s.empty += is_empty;
            s.truly_free += is_empty && is_free(truth, centre, grid->cell_size);
        }
    // The four walls come last.
    for (; (size_t)s.obstacles + 4 < truth->obstacle_count; s.obstacles++)
        s.obstacles_marked +=
            fsmbot_radar_map_clearance(map, truth->obstacles[s.obstacles].centre, 1) < 0.15;
    return s;
}

static score explore(const char *robot, uint64_t seed) {
    const fsmbot_setup_files files = {.size = sizeof files, .robot = example_path(robot)};
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
    ASSERT_OK(fsmbot_setup_load(&files, NULL, &setup, NULL));
    ASSERT_OK(fsmbot_behaviour_load(example_path("agents/explorer.yml"), NULL, &behaviour, NULL));
    setup->sim->world_seed = setup->sim->robot_seed = seed;
    ASSERT_OK(fsmbot_sim_new(setup->sim, NULL, &sim, NULL));
    setup->run->hal = fsmbot_sim_hal(sim);
    setup->run->host = sim;
    ASSERT_OK(fsmbot_run_new(behaviour, setup->run, NULL, &run, NULL));
    for (int64_t now_ms = 0; now_ms < 2400000; now_ms += setup->sim->interval_ms)
        REQUIRE(fsmbot_run_step(run, now_ms) == FSMBOT_OK, "the step failed");
    const score s = judge(fsmbot_run_map(run), fsmbot_sim_truth(sim));
    fsmbot_run_free(run);
    fsmbot_sim_free(sim);
    fsmbot_behaviour_free(behaviour);
    fsmbot_setup_free(setup);
    return s;
}

TEST(what_the_map_calls_empty_is_free_and_the_obstacles_are_on_it) {
    static const char *const robots[] = {"robots/wheelly.yml", "robots/three-sonars.yml"};
    for (uint64_t seed = 0; seed < 2 * (uint64_t)seeds(3); seed++) {
        const score s = explore(robots[seed % 2], seed);
        fprintf(stderr, "seed %d: %d of %d empty cells are free; %d of %d obstacles are marked\n",
                (int)seed, s.truly_free, s.empty, s.obstacles_marked, s.obstacles);
        ck_assert_int_gt(s.empty, 7000);
        ck_assert_int_ge(s.truly_free * 100, s.empty * 95);
        ck_assert_int_ge(s.obstacles_marked, s.obstacles - 1);
    }
}
