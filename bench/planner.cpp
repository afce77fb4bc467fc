// Every query of the nine reference maps, against grid A* and OMPL.
#include "peers.hpp"

#include <filesystem>

namespace {

namespace fs = std::filesystem;

// As `fsmbot plan`.
constexpr double growth_cells = 32;
constexpr int passes = 7;

problem_set load_problems(const fs::path &scen_path) {
    fs::path map_path = fs::path(scen_path).replace_extension();
    const bool is_ros = map_path.extension() != ".map";
    if (is_ros)
        map_path += ".yaml";
    fsmbot_radar_map *map = nullptr;
    require(fsmbot_radar_map_load(map_path.c_str(), nullptr, &map, nullptr) == FSMBOT_OK,
            "cannot load " + map_path.string());
    problem_set problems;
    problems.width = fsmbot_radar_map_grid(map)->width;
    problems.height = fsmbot_radar_map_grid(map)->height;
    for (int32_t y = 0; y < problems.height; y++)
        for (int32_t x = 0; x < problems.width; x++)
            problems.blocked.push_back(
                fsmbot_radar_map_cell(map, x, is_ros ? problems.height - 1 - y : y) !=
                FSMBOT_CELL_EMPTY);
    fsmbot_radar_map_free(map);
    scen queries;
    require(load_scen(scen_path.c_str(), problems.width, problems.height, &queries),
            "bad scenario file");
    problems.queries.assign(queries.queries, queries.queries + queries.count);
    std::free(queries.queries);
    return problems;
}

fsmbot_planner *planner_for(const problem_set &problems) {
    fsmbot_planner_config config = FSMBOT_INIT(fsmbot_planner_config);
    config.grid = {problems.width, problems.height, 1, {0, 0}};
    fsmbot_planner *planner = nullptr;
    require(fsmbot_planner_new(&config, nullptr, &planner, nullptr) == FSMBOT_OK, "no planner");
    for (int32_t i = 0; i < problems.width * problems.height; i++)
        fsmbot_planner_set_cell(planner, i % problems.width, i / problems.width,
                                problems.blocked[static_cast<size_t>(i)]);
    return planner;
}

struct comparison {
    double ours_ns, astar_ns, length_ratio;
    size_t solved;
};

// A pass runs every query, so none is repeated while the branch predictor still knows it.
comparison compare_with_astar(const problem_set &problems) {
    fsmbot_planner *planner = planner_for(problems);
    grid_astar peer(problems);
    std::vector<double> ours(problems.queries.size(), HUGE_VAL), theirs = ours, ratios;
    for (int pass = 0; pass < passes; pass++) {
        ratios.clear();
        for (size_t i = 0; i < ours.size(); i++) {
            fsmbot_query query = FSMBOT_INIT(fsmbot_query);
            query.start = problems.queries[i].start;
            query.goal = problems.queries[i].goal;
            query.growth_distance = growth_cells;
            bool is_found = false;
            ours[i] = std::min(ours[i], time_ns([&] {
                                   is_found = fsmbot_planner_start(planner, &query, nullptr) ==
                                                  FSMBOT_OK &&
                                              fsmbot_planner_step(planner, INT64_MAX) == FSMBOT_OK;
                               }));
            const double optimum = problems.queries[i].optimum;
            if (is_found)
                ratios.push_back(optimum > 0 ? fsmbot_planner_plan(planner)->length / optimum : 1);
        }
        for (size_t i = 0; i < theirs.size(); i++) {
            double length = 0;
            theirs[i] =
                std::min(theirs[i], time_ns([&] { length = peer.solve(problems.queries[i]); }));
            require(std::fabs(length - problems.queries[i].optimum) < 0.01,
                    "grid A* missed the optimum");
        }
    }
    fsmbot_planner_free(planner);
    require(!ratios.empty(), "nothing was solved");
    return {median(ours), median(theirs), median(ratios), ratios.size()};
}

} // namespace

void bench_planner(const std::string &data) {
    std::vector<fs::path> scenarios;
    for (const auto &entry : fs::directory_iterator(data + "/maps"))
        if (entry.path().extension() == ".scen")
            scenarios.push_back(entry.path());
    std::sort(scenarios.begin(), scenarios.end());
    require(!scenarios.empty(), "no scenario files");
    std::puts("| Map | Solved | Length / optimum | libfsmbot us | Grid A* us | Times faster | OMPL "
              "us | Times faster | "
              "OMPL solved, settings |\n|---|--:|--:|--:|--:|--:|--:|--:|---|");
    double log_sum = 0;
    bool are_short = true, beats_ompl = true;
    for (const fs::path &path : scenarios) {
        const problem_set problems = load_problems(path);
        const comparison c = compare_with_astar(problems);
        const ompl_result ompl = run_ompl(problems);
        const char *at_least = ompl.median_ns >= ompl_seconds_allowed * 1e9 ? "over " : "";
        std::printf("| %s | %zu/%zu | %.3f | %.1f | %.1f | %.1f | %s%.0f | %s%.1f | %d, %s |\n",
                    (path.stem().extension() == ".map" ? path.stem().stem() : path.stem()).c_str(),
                    c.solved, problems.queries.size(), c.length_ratio, c.ours_ns / 1000,
                    c.astar_ns / 1000, c.astar_ns / c.ours_ns, at_least, ompl.median_ns / 1000,
                    at_least, ompl.median_ns / c.ours_ns, ompl.solved, ompl.settings.c_str());
        std::fflush(stdout);
        log_sum += std::log(c.astar_ns / c.ours_ns);
        are_short = are_short && c.solved == problems.queries.size() && c.length_ratio <= 0.97;
        beats_ompl = beats_ompl && c.ours_ns < ompl.median_ns;
    }
    const double mean = std::exp(log_sum / static_cast<double>(scenarios.size()));
    std::printf(
        "\nAll solved, at most 0.97 of the optimum: %s. Faster than OMPL on every map: %s.\n"
        "Geometric mean against grid A*: %.1f times faster; at least 4: %s.\n",
        verdict(are_short), verdict(beats_ompl), mean, verdict(mean >= 4));
}
