// Maps a room by SLAM, and then starts lost on that map, with the lidar and with sonars. It prints
// each run's trace hash, and the bits of its last pose.
#include <fsmbot/arena.h>
#include <fsmbot/compile.h>
#include <fsmbot/fsmbot.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DURATION_MS = 90 * 1000, SIDE = 120 };

extern const fsmbot_compiled lidar, sonars;

static unsigned char memory[64 << 20];
static fsmbot_diagnostic error;

static void check(fsmbot_status status) {
    if (status < 0) {
        printf("failed with %d: %s\n", (int)status, error.text);
        exit(1);
    }
}

static void give_cells(fsmbot_radar_map *map, const fsmbot_radar_map *from) {
    for (int32_t y = 0; y < SIDE; y++)
        for (int32_t x = 0; x < SIDE; x++)
            fsmbot_radar_map_set_cell(map, x, y, fsmbot_radar_map_cell(from, x, y));
}

// The arena is given up whole at the end, so nothing is freed.
static fsmbot_run *explore(const fsmbot_compiled *tables, const fsmbot_radar_map *given,
                           const fsmbot_env *env) {
    static const fsmbot_radar_map_config map = {.size = sizeof map,
                                                .grid = {SIDE, SIDE, 0.1, {-6, -6}}};
    const fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
    fsmbot_sim_config world = *lidar.sim;
    world.robot = tables->sim->robot;
    world.random_obstacles = 20;
    check(fsmbot_compiled_open(tables, &behaviour, &error));
    check(fsmbot_sim_new(&world, env, &sim, &error));
    fsmbot_run_config config = *tables->run;
    config.hal = fsmbot_sim_hal(sim);
    config.host = sim;
    config.map = &map;
    config.estimators = fsmbot_builtin_estimators();
    config.slam_bytes = 4 << 20;
    config.flags |= given ? FSMBOT_RUN_LOST : 0;
    check(fsmbot_run_new(behaviour, &config, env, &run, &error));
    if (given)
        give_cells(fsmbot_run_map(run), given);
    for (int64_t now_ms = 0; now_ms <= DURATION_MS; now_ms += world.interval_ms)
        check(fsmbot_run_step(run, now_ms));
    const fsmbot_report *report = fsmbot_run_report(run);
    printf("%016" PRIx64 " %a %a %s\n", report->trace_hash, report->senses->pose.x,
           report->senses->uncertainty,
           report->senses->localization == FSMBOT_LOCATED ? "located" : "lost");
    return run;
}

int main(void) {
    fsmbot_arena arena = {.block = memory, .capacity = sizeof memory};
    const fsmbot_env env = fsmbot_arena_env(&arena);
    fsmbot_run *mapper = explore(&lidar, NULL, &env);
    printf("submaps %u\n", (unsigned)fsmbot_slam_get_report(fsmbot_run_slam(mapper))->submaps);
    explore(&lidar, fsmbot_run_map(mapper), &env);
    explore(&sonars, fsmbot_run_map(mapper), &env);
    return 0;
}
