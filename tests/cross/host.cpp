// Runs the behaviour named in the simulator, and prints its signals.
#include <cstdio>
#include <fsmbot/fsmbot.h>
#include <memory>

template <typename Handle> using owner = std::unique_ptr<Handle, void (*)(Handle *)>;

int main(int argc, char **argv) {
    fsmbot_setup_files files = FSMBOT_INIT(fsmbot_setup_files);
    fsmbot_setup *setup = nullptr;
    fsmbot_behaviour *behaviour = nullptr;
    fsmbot_sim *sim = nullptr;
    fsmbot_run *run = nullptr;
    if (argc != 2 || fsmbot_setup_load(&files, nullptr, &setup, nullptr) != FSMBOT_OK)
        return 1;
    const owner<fsmbot_setup> setup_owner(setup, fsmbot_setup_free);
    if (fsmbot_behaviour_load(argv[1], nullptr, &behaviour, nullptr) != FSMBOT_OK)
        return 1;
    const owner<fsmbot_behaviour> behaviour_owner(behaviour, fsmbot_behaviour_free);
    if (fsmbot_sim_new(setup->sim, nullptr, &sim, nullptr) != FSMBOT_OK)
        return 1;
    const owner<fsmbot_sim> sim_owner(sim, fsmbot_sim_free);
    setup->run->hal = fsmbot_sim_hal(sim);
    setup->run->host = sim;
    if (fsmbot_run_new(behaviour, setup->run, nullptr, &run, nullptr) != FSMBOT_OK)
        return 1;
    const owner<fsmbot_run> run_owner(run, fsmbot_run_free);
    for (int64_t now_ms = 0; now_ms < 60000; now_ms += setup->sim->interval_ms) {
        if (fsmbot_run_step(run, now_ms) < 0)
            return 1;
        if (const char *signal = fsmbot_run_report(run)->signal)
            std::puts(signal);
    }
}
