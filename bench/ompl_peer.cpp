#include "collision.h"
#include "peers.hpp"

#include <ompl/base/ScopedState.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/datastructures/NearestNeighborsGNATNoThreadSafety.h>
#include <ompl/datastructures/NearestNeighborsLinear.h>
#include <ompl/geometric/PathSimplifier.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

namespace {

namespace ob = ompl::base;
namespace og = ompl::geometric;

fsmbot_point point_of(const ob::State *state) {
    const double *values = state->as<ob::RealVectorStateSpace::StateType>()->values;
    return {values[0], values[1]};
}

class exact_motion : public ob::MotionValidator {
  public:
    exact_motion(const ob::SpaceInformationPtr &space, const collision *shared)
        : MotionValidator(space), checker(shared) {
    }

    bool checkMotion(const ob::State *a, const ob::State *b) const override {
        return collision_is_clear(checker, point_of(a), point_of(b));
    }

    bool checkMotion(const ob::State *a, const ob::State *b,
                     std::pair<ob::State *, double> &last_valid) const override {
        last_valid.second = 0;
        if (last_valid.first)
            si_->copyState(last_valid.first, a);
        return checkMotion(a, b);
    }

  private:
    const collision *checker;
};

// Samples are drawn from the box around the free cells only.
ob::SpaceInformationPtr space_of(const problem_set &problems, const collision *checker) {
    ob::RealVectorBounds bounds(2);
    bounds.setLow(1e9);
    bounds.setHigh(0);
    for (size_t i = 0; i < problems.blocked.size(); i++)
        for (size_t axis = 0; axis < 2 && !problems.blocked[i]; axis++) {
            const size_t at = axis ? i / static_cast<size_t>(problems.width)
                                   : i % static_cast<size_t>(problems.width);
            bounds.low[axis] = std::min(bounds.low[axis], static_cast<double>(at));
            bounds.high[axis] = std::max(bounds.high[axis], static_cast<double>(at) + 1 - 1e-9);
        }
    auto plane = std::make_shared<ob::RealVectorStateSpace>(2);
    plane->setBounds(bounds);
    auto space = std::make_shared<ob::SpaceInformation>(plane);
    space->setStateValidityChecker([&problems](const ob::State *state) {
        const fsmbot_point at = point_of(state);
        return !problems.blocked[static_cast<size_t>(at.y) * static_cast<size_t>(problems.width) +
                                 static_cast<size_t>(at.x)];
    });
    space->setMotionValidator(std::make_shared<exact_motion>(space, checker));
    space->setup();
    return space;
}

ob::ProblemDefinitionPtr problem_of(const ob::SpaceInformationPtr &space, const scen_query &query) {
    ob::ScopedState<> start(space), goal(space);
    start = std::vector<double>{query.start.x, query.start.y};
    goal = std::vector<double>{query.goal.x, query.goal.y};
    auto problem = std::make_shared<ob::ProblemDefinition>(space);
    problem->setStartAndGoalStates(start, goal);
    return problem;
}

struct tuning {
    double range; // 0 is OMPL's default.
    bool is_linear;
};

// Only solving and simplifying are timed.
answer attempt(const ob::SpaceInformationPtr &space, const problem_set &problems, size_t query,
               tuning chosen) {
    // This seeds each generator that is made from now on.
    ompl::RNG::setSeed(1 + query);
    const auto problem = problem_of(space, problems.queries[query]);
    og::PathSimplifier simplifier(space);
    og::RRTConnect planner(space);
    planner.setRange(chosen.range);
    planner.setProblemDefinition(problem);
    if (chosen.is_linear)
        planner.setNearestNeighbors<ompl::NearestNeighborsLinear>();
    else
        planner.setNearestNeighbors<ompl::NearestNeighborsGNATNoThreadSafety>();
    double began = 0;
    const ob::PlannerTerminationCondition is_late(
        [&began] { return wall_ns() - began > ompl_planner::allowed_ns; });
    began = wall_ns();
    if (planner.solve(is_late) != ob::PlannerStatus::EXACT_SOLUTION)
        return {ompl_planner::allowed_ns, -1, ompl_planner::allowed_ns};
    const double first_ns = wall_ns() - began;
    auto &path = *problem->getSolutionPath()->as<og::PathGeometric>();
    simplifier.simplifyMax(path);
    return {std::min(wall_ns() - began, ompl_planner::allowed_ns), path.length(), first_ns};
}

// The lowest median time wins, and then the most queries solved.
tuning best_tuning(const ob::SpaceInformationPtr &space, const problem_set &problems) {
    tuning best{};
    std::pair<double, int> best_score{HUGE_VAL, 0};
    for (const tuning each : {tuning{0, false}, {0, true}, {20, false}, {20, true}}) {
        std::vector<double> times;
        int missed = 0;
        for (size_t query = 0; query < problems.queries.size(); query++) {
            const answer result = attempt(space, problems, query, each);
            times.push_back(result.ns);
            missed += result.length < 0;
        }
        if (const std::pair score{median(times), missed}; score < best_score) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

} // namespace

struct ompl_planner::parts {
    const problem_set &problems;
    std::unique_ptr<collision, void (*)(collision *)> checker;
    ob::SpaceInformationPtr space{};
    tuning chosen{};
};

ompl_planner::ompl_planner(const problem_set &problems)
    : own(new parts{problems,
                    {collision_new(problems.width, problems.height, problems.blocked.data()),
                     collision_free}}) {
    ompl::msg::noOutputHandler();
    require(own->checker != nullptr, "no collision check");
    own->space = space_of(problems, own->checker.get());
    own->chosen = best_tuning(own->space, problems);
}

ompl_planner::~ompl_planner() = default;

answer ompl_planner::solve(size_t query) const {
    return attempt(own->space, own->problems, query, own->chosen);
}

std::string ompl_planner::settings() const {
    return std::string(own->chosen.range > 0 ? "range 20" : "default range") +
           (own->chosen.is_linear ? ", linear" : ", GNAT");
}
