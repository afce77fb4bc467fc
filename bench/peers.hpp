// The planners that ours is compared with. Everything is in cells, with row 0 on top.
#pragma once

#include "bench.hpp"

extern "C" {
#include "plan/scen.h"
}

struct problem_set {
    int32_t width = 0, height = 0;
    std::vector<uint8_t> blocked;
    std::vector<scen_query> queries;
};

// A* on the 8-connected grid: a binary heap, whole-number octile costs, ties to the larger cost,
// and nothing to clear between queries.
class grid_astar {
  public:
    explicit grid_astar(const problem_set &problems);
    // The path's length, or a negative number if there is none.
    double solve(const scen_query &query);

  private:
    struct visit {
        uint32_t search, cost, parent;
    };
    struct entry {
        uint64_t rank;
        int32_t cell;
        bool operator<(const entry &other) const {
            return rank > other.rank;
        }
    };
    double trace(int32_t start, int32_t goal);

    int32_t stride;
    std::vector<uint8_t> blocked; // With a border.
    std::vector<visit> visits;
    std::vector<entry> open;
    std::vector<int32_t> path;
    uint32_t search = 0;
};

struct ompl_result {
    double median_ns; // A query that is not solved in time counts as the time allowed.
    int solved;
    std::string settings;
};

// RRTConnect and then simplifyMax, with the best of several settings.
ompl_result run_ompl(const problem_set &problems);

constexpr double ompl_seconds_allowed = 0.02;
