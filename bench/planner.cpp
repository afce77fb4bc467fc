// Every query of the nine reference maps, against grid A* and OMPL.
#include "peers.hpp"

#include <filesystem>
#include <functional>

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

answer solve_ours(fsmbot_planner *planner, const scen_query &ends) {
    fsmbot_query query = FSMBOT_INIT(fsmbot_query);
    query.start = ends.start;
    query.goal = ends.goal;
    query.growth_distance = growth_cells;
    bool is_found = false;
    const double ns = time_ns([&] {
        is_found = fsmbot_planner_start(planner, &query, nullptr) == FSMBOT_OK &&
                   fsmbot_planner_step(planner, INT64_MAX) == FSMBOT_OK;
    });
    return {ns, is_found ? fsmbot_planner_plan(planner)->length : -1};
}

answer solve_astar(grid_astar &astar, const scen_query &ends) {
    double length = 0;
    const double ns = time_ns([&] { length = astar.solve(ends); });
    require(std::fabs(length - ends.optimum) < 0.01, "grid A* missed the optimum");
    return {ns, length};
}

// One planner's best time for each query of a map. All three are timed through this.
class tally {
  public:
    explicit tally(const problem_set &problems)
        : queries(problems.queries), best(problems.queries.size()) {
    }

    // A pass runs every query, so none is repeated while the branch predictor still knows it.
    template <typename Solve> void add_pass(Solve &&solve) {
        for (size_t i = 0; i < best.size(); i++) {
            const answer now = solve(i), before = best[i];
            // Otherwise the best pass would be the luckiest, and not just the least disturbed.
            require(now.length < 0 || before.length < 0 || now.length == before.length,
                    "a pass did not repeat the search of the one before");
            best[i] = {std::min(now.ns, before.ns), std::max(now.length, before.length),
                       std::min(now.first_ns, before.first_ns)};
        }
    }

    double median_ns(double answer::*time = &answer::ns) const {
        std::vector<double> times(best.size());
        std::transform(best.begin(), best.end(), times.begin(), std::mem_fn(time));
        return median(times);
    }

    // Each solved query's length, over that of the shortest 8-connected path.
    std::vector<double> length_ratios() const {
        std::vector<double> ratios;
        for (size_t i = 0; i < best.size(); i++)
            if (best[i].length >= 0)
                ratios.push_back(queries[i].optimum > 0 ? best[i].length / queries[i].optimum : 1);
        return ratios;
    }

  private:
    const std::vector<scen_query> &queries;
    std::vector<answer> best;
};

struct figures {
    double us, length_ratio;
    size_t solved;
};

figures figures_of(const tally &times) {
    const std::vector<double> ratios = times.length_ratios();
    return {times.median_ns() / 1000, ratios.empty() ? std::nan("") : median(ratios),
            ratios.size()};
}

struct comparison {
    std::string map, ompl_settings;
    size_t queries;
    figures ours, astar, ompl;
    double ompl_first_us;
};

comparison compare(const fs::path &path) {
    const problem_set problems = load_problems(path);
    fsmbot_planner *planner = planner_for(problems);
    grid_astar astar(problems);
    const ompl_planner ompl(problems);
    tally ours(problems), astars(problems), ompls(problems);
    for (int pass = 0; pass < passes; pass++) {
        ours.add_pass([&](size_t i) { return solve_ours(planner, problems.queries[i]); });
        astars.add_pass([&](size_t i) { return solve_astar(astar, problems.queries[i]); });
        ompls.add_pass([&](size_t i) { return ompl.solve(i); });
    }
    fsmbot_planner_free(planner);
    return {path.stem().extension() == ".map" ? path.stem().stem() : path.stem(),
            ompl.settings(),
            problems.queries.size(),
            figures_of(ours),
            figures_of(astars),
            figures_of(ompls),
            ompls.median_ns(&answer::first_ns) / 1000};
}

void print_against_astar(const std::vector<comparison> &all) {
    std::puts("| Map | Solved | Length / optimum | libfsmbot us | Plain grid A* us | Times faster "
              "|\n|---|--:|--:|--:|--:|--:|");
    double log_sum = 0;
    bool are_short = true;
    for (const comparison &c : all) {
        std::printf("| %s | %zu/%zu | %.3f | %.1f | %.1f | %.1f |\n", c.map.c_str(), c.ours.solved,
                    c.queries, c.ours.length_ratio, c.ours.us, c.astar.us, c.astar.us / c.ours.us);
        log_sum += std::log(c.astar.us / c.ours.us);
        are_short = are_short && c.ours.solved == c.queries && c.ours.length_ratio <= 0.97;
    }
    const double mean = std::exp(log_sum / static_cast<double>(all.size()));
    std::printf(
        "\nAll solved, at most 0.97 of the optimum: %s.\n"
        "Geometric mean against grid A*: %.1f times faster; at least 4: %s.\n"
        "That figure compares a jump-point search, which guides libfsmbot's planner, with a "
        "plain search that\ngoes a cell at a time. The plain one is this benchmark's own.\n\n",
        verdict(are_short), mean, verdict(mean >= 4));
}

void print_against_ompl(const std::vector<comparison> &all) {
    std::puts("| Map | libfsmbot us | OMPL us | Times faster | OMPL us to its first path | OMPL "
              "solved | Its length / optimum | Its settings |\n|---|--:|--:|--:|--:|--:|--:|---|");
    const auto over = [](double us) {
        return us * 1000 >= ompl_planner::allowed_ns ? "over " : "";
    };
    bool is_faster = true;
    for (const comparison &c : all) {
        std::printf("| %s | %.1f | %s%.0f | %s%.1f | %s%.0f | %zu/%zu | %.3f | %s |\n",
                    c.map.c_str(), c.ours.us, over(c.ompl.us), c.ompl.us, over(c.ompl.us),
                    c.ompl.us / c.ours.us, over(c.ompl_first_us), c.ompl_first_us, c.ompl.solved,
                    c.queries, c.ompl.length_ratio, c.ompl_settings.c_str());
        is_faster = is_faster && c.ours.us < c.ompl.us;
    }
    std::printf(
        "\nFaster than OMPL on every map: %s.\n"
        "OMPL runs RRTConnect and then simplifyMax, with libfsmbot's collision check and the "
        "best of four\nsettings for each map. It samples, and does not use the grid as a "
        "graph. A query that it has not\nsolved in %.0f ms counts as that long.\n",
        verdict(is_faster), ompl_planner::allowed_ns / 1e6);
}

} // namespace

void bench_planner(const std::string &data) {
    std::vector<fs::path> scenarios;
    for (const auto &entry : fs::directory_iterator(data + "/maps"))
        if (entry.path().extension() == ".scen")
            scenarios.push_back(entry.path());
    std::sort(scenarios.begin(), scenarios.end());
    require(!scenarios.empty(), "no scenario files");
    std::vector<comparison> all(scenarios.size());
    std::transform(scenarios.begin(), scenarios.end(), all.begin(), compare);
    print_against_astar(all);
    print_against_ompl(all);
    std::printf(
        "\nThe three planners take turns, and each has its best of %d passes for each query. "
        "Every pass repeats\nthe same search. A figure is the median over a map's queries, "
        "for a point robot. Loading the map is\nleft out for all three. Times are by the wall "
        "clock, so they need an idle machine.\n",
        passes);
}
