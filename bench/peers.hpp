// The planners that ours is compared with. Everything is in cells, with row 0 on top.
#pragma once

#include "bench.hpp"

#include <memory>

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

// What one planner made of one query.
struct answer {
    double ns = HUGE_VAL;
    double length = -1;         // Negative if it found no path.
    double first_ns = HUGE_VAL; // OMPL's alone: until its first path, before it simplifies that.
};

// OMPL's RRTConnect and then simplifyMax, with the settings that do best in a trial on these
// queries. A query has a seed of its own, so each pass repeats the same search, as ours does.
class ompl_planner {
  public:
    // A query that is not solved in this time counts as this time.
    static constexpr double allowed_ns = 20e6;

    explicit ompl_planner(const problem_set &problems);
    ~ompl_planner();
    answer solve(size_t query) const;
    std::string settings() const;

  private:
    struct parts;
    std::unique_ptr<parts> own;
};
