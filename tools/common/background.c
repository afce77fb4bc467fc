#include "common/background.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool background_is_busy(background *b) {
    int status = 0;
    if (b->pid && waitpid(b->pid, &status, WNOHANG) != 0) {
        b->pid = 0;
        b->has_failed = status != 0;
    }
    return b->pid;
}

void background_start(background *b, bool (*job)(void *data), void *data) {
    const pid_t pid = fork();
    if (pid == 0)
        _exit(!job(data));
    if (pid > 0)
        b->pid = pid;
    else
        b->has_failed = !job(data);
}

void background_abandon(background *b) {
    if (!background_is_busy(b))
        return;
    kill(b->pid, SIGKILL);
    while (waitpid(b->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    b->pid = 0;
}
