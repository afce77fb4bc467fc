#include "common/pace.h"

#include "common/cli.h"

#include <math.h>
#include <signal.h>
#include <time.h>

static volatile sig_atomic_t has_signal;

static void on_interrupt(int signal) {
    (void)signal;
    has_signal = 1;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    // A closed pipe or a full file must end the run through its error path, which stops the motors.
    action.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

void refuse_to_be_suspended(void) {
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGQUIT, &action, NULL);
    sigaction(SIGTSTP, &action, NULL);
    action.sa_handler = SIG_IGN;
    sigaction(SIGTTOU, &action, NULL);
}

bool is_interrupted(void) {
    return has_signal;
}

void sleep_until(double wall_time) {
    for (double left; !has_signal && (left = wall_time - wall_seconds()) > 0;) {
        const struct timespec pause = {.tv_nsec = (long)(fmin(left, 0.1) * 1e9)};
        nanosleep(&pause, NULL);
    }
}
