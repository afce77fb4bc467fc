// What recording adds to a run's step. The two trees do the same, and differ only in how many
// subtrees wait for their turn, so the cost should be the same for both.
#include "bench.hpp"

#include <fstream>

namespace {

constexpr int steps = 12000, passes = 7;
constexpr int64_t step_ms = 100;

void write_tree(const std::string &path, int idle_subtrees) {
    std::ofstream file(path);
    file << "<root BTCPP_format='4' main_tree_to_execute='Main'>\n"
            "<BehaviorTree ID='Later'><Sequence><Script code='n := 1'/><Sleep msec='100'/>"
            "</Sequence></BehaviorTree>\n"
            "<BehaviorTree ID='Main'><Sequence><KeepRunningUntilFailure><Sequence>"
            "<ForceSuccess><MoveTo x='1' y='0'/></ForceSuccess>"
            "<ForceSuccess><MoveTo x='-1' y='0'/></ForceSuccess>"
            "</Sequence></KeepRunningUntilFailure>\n";
    for (int i = 0; i < idle_subtrees; i++)
        file << "<SubTree ID='Later'/>\n";
    file << "</Sequence></BehaviorTree></root>\n";
}

// As `fsmbot run -d` makes it for a simulated run.
fsmbot_recorder *record(fsmbot_run *run, const std::string &agent, const std::string &path) {
    fsmbot_recorder_config config = FSMBOT_INIT(fsmbot_recorder_config);
    config.path = path.c_str();
    config.agent = agent.c_str();
    config.overwrite = config.may_wait = true;
    fsmbot_recorder *recorder = nullptr;
    fsmbot_diagnostic error{};
    if (fsmbot_recorder_new(run, &config, nullptr, &recorder, &error) != FSMBOT_OK)
        throw std::runtime_error(error.text);
    return recorder;
}

// Means over a whole run, so that the rare dear step counts too.
struct step_cost {
    double own_thread_ns = HUGE_VAL, all_threads_ns = HUGE_VAL;
    uint64_t trace_hash = 0;
};

// `agent` is the behaviour's file if the run is to be recorded, and otherwise empty.
void time_run(const fsmbot_behaviour *behaviour, const std::string &agent, step_cost &best) {
    const simulated_run world(behaviour);
    const scratch_file output("run.mcap");
    fsmbot_recorder *recorder = agent.empty() ? nullptr : record(world.run, agent, output.path);
    const double began = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    const double own = time_ns(
        [&] {
            for (int64_t step = 0; step < steps; step++)
                if (fsmbot_run_step(world.run, step * step_ms) != FSMBOT_OK)
                    throw std::runtime_error("a step failed");
        },
        CLOCK_THREAD_CPUTIME_ID);
    require(fsmbot_recorder_close(recorder, nullptr) == FSMBOT_OK, "the recording failed");
    const double all = read_ns(CLOCK_PROCESS_CPUTIME_ID) - began;
    require(fsmbot_run_report(world.run)->outcome == FSMBOT_RUNNING &&
                fsmbot_sim_truth(world.sim)->distance > 20,
            "the robot did not keep driving");
    best = {std::min(best.own_thread_ns, own / steps), std::min(best.all_threads_ns, all / steps),
            fsmbot_run_report(world.run)->trace_hash};
}

void compare(int idle_subtrees) {
    const scratch_file agent("tree.xml");
    write_tree(agent.path, idle_subtrees);
    fsmbot_behaviour *behaviour = nullptr;
    fsmbot_diagnostic error{};
    if (fsmbot_behaviour_load(agent.path.c_str(), nullptr, &behaviour, &error) != FSMBOT_OK)
        throw std::runtime_error(error.text);
    step_cost plain, recorded;
    for (int pass = 0; pass < passes; pass++) {
        time_run(behaviour, "", plain);
        time_run(behaviour, agent.path, recorded);
    }
    require(plain.trace_hash == recorded.trace_hash, "recording changed the run");
    std::printf("| %d | %zu | %.2f | %.2f | %.1f | %.2f |\n", idle_subtrees,
                fsmbot_behaviour_node_count(behaviour), plain.own_thread_ns / 1000,
                recorded.own_thread_ns / 1000, recorded.own_thread_ns / plain.own_thread_ns,
                recorded.all_threads_ns / 1000);
    fsmbot_behaviour_free(behaviour);
}

} // namespace

void bench_recording(const std::string &) {
    std::puts(
        "| Idle subtrees | Nodes | A step, us | Recorded, us | Times as long | With the writer "
        "thread, us |\n|--:|--:|--:|--:|--:|--:|");
    compare(1);
    compare(20000);
    std::printf("\nA simulated robot drives to and fro for %d steps, and a step includes the "
                "simulator's.\nEach figure is the mean CPU time of a step, in the best of %d runs. "
                "Starting the recorder is left out.\n",
                steps, passes);
}
