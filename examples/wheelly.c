// The whole wiring of a real Wheelly, in a host that has a poll loop of its own.
// usage: wheelly EXECUTOR.yml
#include <fsmbot/fsmbot.h>
#include <fsmbot/wheelly.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { STEP_MS = 50 };

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal) {
    (void)signal;
    is_interrupted = 1;
}

static void print(void *data, const fsmbot_diagnostic *diagnostic) {
    char line[768];
    fprintf(data, "%s\n", fsmbot_diagnostic_format(diagnostic, line, sizeof line));
}

static int64_t clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Steps whenever the robot has spoken, and at least every STEP_MS. While the link is down a step
// is FSMBOT_PENDING, and the log says what it waits for.
static bool drive(fsmbot_run *run, const fsmbot_wheelly *wheelly) {
    const int64_t began_ms = clock_ms();
    while (!is_interrupted) {
        if (fsmbot_run_step(run, clock_ms() - began_ms) < 0)
            return false;
        struct pollfd fds[FSMBOT_WHEELLY_MAX_FDS]; // Add your own.
        poll(fds, fsmbot_wheelly_fds(wheelly, fds), STEP_MS);
    }
    return true;
}

int main(int argc, char **argv) {
    const fsmbot_env env = {.size = sizeof env, .log = print, .data = stderr};
    const fsmbot_load_options load = {.size = sizeof load, .env = &env};
    const fsmbot_setup_files files = {.size = sizeof files, .executor = argc == 2 ? argv[1] : NULL};
    fsmbot_setup *setup = NULL;
    fsmbot_behaviour *behaviour = NULL;
    fsmbot_wheelly *wheelly = NULL;
    fsmbot_run *run = NULL;
    fsmbot_diagnostic error = {.code = "usage",
                               .text = "give an executor file with an agent and a real Wheelly"};
    // Left alone, each of these would end or suspend the program with the wheels turning.
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGPIPE};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt}, NULL);

    bool is_well = fsmbot_setup_load(&files, &load, &setup, NULL) == FSMBOT_OK && setup->wheelly &&
                   fsmbot_behaviour_load(setup->agent, &load, &behaviour, NULL) == FSMBOT_OK &&
                   fsmbot_wheelly_new(setup->wheelly, &env, &wheelly, &error) == FSMBOT_OK;
    if (is_well) {
        setup->run->hal = fsmbot_wheelly_hal(wheelly);
        setup->run->host = wheelly;
        is_well = fsmbot_run_new(behaviour, setup->run, &env, &run, &error) == FSMBOT_OK;
    }
    if (is_well)
        is_well = drive(run, wheelly);
    else
        print(stderr, &error);

    fsmbot_run_free(run); // Each of these two halts the robot.
    fsmbot_wheelly_free(wheelly);
    fsmbot_behaviour_free(behaviour);
    fsmbot_setup_free(setup);
    return is_well ? 0 : 1;
}
