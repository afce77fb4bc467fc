// What ten times the states, and ten times the cells, cost.
#include "bench.hpp"

#include <fstream>
#include <malloc.h>

namespace {

constexpr int batch = 20000;

// Counts the bytes that the library holds.
struct meter {
    size_t bytes = 0;
    fsmbot_env env{sizeof env,
                   [](void *data, size_t size) {
                       void *block = std::malloc(size);
                       static_cast<meter *>(data)->bytes += malloc_usable_size(block);
                       return block;
                   },
                   [](void *data, void *block) {
                       static_cast<meter *>(data)->bytes -= malloc_usable_size(block);
                       std::free(block);
                   },
                   nullptr,
                   this,
                   nullptr};
};

void print_row(const char *what, double small, double large, double unit, double most) {
    std::printf("| %s | %.2f | %.2f | %.1f | at most %g: %s |\n", what, small / unit, large / unit,
                large / small, most, verdict(large / small <= most));
}

struct ring {
    std::string yaml;
    meter memory;
    fsmbot_behaviour *behaviour;
    fsmbot_fsm *fsm = nullptr;
    int64_t now_ms = 0;

    explicit ring(int states)
        : yaml(ring_yaml(states)), behaviour(load_behaviour(yaml, &memory.env)) {
        require(fsmbot_fsm_new(behaviour, nullptr, &memory.env, &fsm, nullptr) == FSMBOT_OK,
                "no machine");
    }
    ring(const ring &) = delete;
    ~ring() {
        fsmbot_fsm_free(fsm);
        fsmbot_behaviour_free(behaviour);
    }
    void load() const {
        fsmbot_behaviour_free(load_behaviour(yaml));
    }
    void turn() {
        go_round(fsm, now_ms, batch);
    }
};

void scale_states() {
    ring small(1000), large(10000);
    const auto loads = race(
        15, [&] { small.load(); }, [&] { large.load(); });
    const auto turns = race(
        200, [&] { small.turn(); }, [&] { large.turn(); });
    print_row("1,000 and 10,000 states: load, ms", loads.first, loads.second, 1e6, 15);
    print_row("the same: memory, MB", static_cast<double>(small.memory.bytes),
              static_cast<double>(large.memory.bytes), 1e6, 15);
    print_row("the same: a transition, ns", turns.first, turns.second, batch, 1.25);
}

// A map of rooms.
struct floor_file : scratch_file {
    size_t bytes = 0;

    floor_file(int width, int height) : scratch_file(std::to_string(width) + ".map") {
        std::ofstream file(path);
        file << "type octile\nheight " << height << "\nwidth " << width << "\nmap\n";
        for (int y = 0; y < height; y++, file << '\n')
            for (int x = 0; x < width; x++)
                file << ((x % 32 == 31 && y % 32 != 16) || (y % 32 == 31 && x % 32 != 16) ? '@'
                                                                                          : '.');
    }

    // From the file to a planner that has inflated it.
    void load() {
        meter memory;
        fsmbot_load_options options = FSMBOT_INIT(fsmbot_load_options);
        options.env = &memory.env;
        fsmbot_radar_map *map = nullptr;
        fsmbot_planner *planner = nullptr;
        require(fsmbot_radar_map_load(path.c_str(), &options, &map, nullptr) == FSMBOT_OK,
                "no map");
        fsmbot_planner_config config = FSMBOT_INIT(fsmbot_planner_config);
        config.grid = *fsmbot_radar_map_grid(map);
        fsmbot_query query = FSMBOT_INIT(fsmbot_query);
        query.start = query.goal = {8, 8};
        query.radius = 3;
        require(fsmbot_planner_new(&config, &memory.env, &planner, nullptr) == FSMBOT_OK &&
                    fsmbot_planner_set_map(planner, map, true) == FSMBOT_OK &&
                    fsmbot_planner_start(planner, &query, nullptr) == FSMBOT_OK &&
                    fsmbot_planner_step(planner, INT64_MAX) == FSMBOT_OK,
                "no planner");
        bytes = memory.bytes;
        fsmbot_planner_free(planner);
        fsmbot_radar_map_free(map);
    }
};

void scale_cells() {
    floor_file small(640, 640), large(2048, 2000);
    const auto loads = race(
        10, [&] { small.load(); }, [&] { large.load(); });
    print_row("0.4 and 4 million cells: load and inflate, ms", loads.first, loads.second, 1e6, 15);
    print_row("the same: memory reserved, MB", static_cast<double>(small.bytes),
              static_cast<double>(large.bytes), 1e6, 15);
}

// The time of each step of a robot that plans across a map of rooms to its one unknown corner.
std::vector<double> time_steps(const fsmbot_behaviour *behaviour, int32_t side) {
    const fsmbot_grid grid = {side, side, 0.05, {-1.6, -1.6}};
    const simulated_run world(behaviour, &grid);
    fsmbot_run *run = world.run;
    for (int32_t y = 0; y < side; y++)
        for (int32_t x = 0; x < side && x + y < 2 * side - 60; x++) {
            const bool is_wall =
                (x % 64 == 63 && (y + x / 4) % 64 > 24) || (y % 64 == 63 && x % 64 > 24);
            fsmbot_radar_map_set_cell(fsmbot_run_map(run), x, y,
                                      is_wall ? FSMBOT_CELL_HINDERED : FSMBOT_CELL_EMPTY);
        }
    std::vector<double> times;
    for (int64_t now_ms = 0; !fsmbot_run_report(run)->signal; now_ms += 100)
        times.push_back(
            time_ns([&] { require(fsmbot_run_step(run, now_ms) == FSMBOT_OK, "a step failed"); }));
    require(std::string(fsmbot_run_report(run)->signal) == "completed", "no path across the rooms");
    return times;
}

void time_longest_step() {
    fsmbot_behaviour *behaviour =
        load_behaviour("flow: {entry: a, states: {a: {class: SearchUnknown}}}");
    std::vector<double> best = time_steps(behaviour, 2048);
    for (int round = 0; round < 4; round++) {
        const std::vector<double> again = time_steps(behaviour, 2048);
        std::transform(best.begin(), best.end(), again.begin(), best.begin(),
                       [](double a, double b) { return std::min(a, b); });
    }
    std::printf("\nA run plans across a 2,048 x 2,048 map in %zu steps, the longest of %.1f ms.\n"
                "Each step has its best of five runs.\n",
                best.size(), *std::max_element(best.begin(), best.end()) / 1e6);
    fsmbot_behaviour_free(behaviour);
}

} // namespace

void bench_scaling(const std::string &) {
    std::puts("| Ten times the size | Small | Large | Growth | Target |\n|---|--:|--:|--:|---|");
    scale_states();
    scale_cells();
    time_longest_step();
}
