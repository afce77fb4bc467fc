#include "common/child.h"

#include "common/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static void close_end(int *end) {
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static bool open_pipe(int ends[2], int ours) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[ours], F_SETFL, O_NONBLOCK) == 0;
}

static int spawn(pid_t *pid, const char *shell_command, int input, int output) {
    char *const arguments[] = {"sh", "-c", (char *)shell_command, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&files);
    int fault = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    fault = fault ? fault : posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    fault = fault ? fault : posix_spawn(pid, "/bin/sh", &files, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

int child_start(child *c, const char *shell_command) {
    // A write to a dead child must not kill us, and an inherited SIG_IGN would reap it unseen.
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    const int fault = open_pipe(input, 1) && open_pipe(output, 0)
                          ? spawn(&c->pid, shell_command, input[0], output[1])
                          : errno;
    close_end(&input[0]);
    close_end(&output[1]);
    c->input = input[1];
    c->output = output[0];
    if (fault) {
        c->pid = 0;
        close_end(&c->input);
        close_end(&c->output);
    }
    return fault;
}

void child_send(child *c, const char *line) {
    const size_t length = strlen(line);
    c->unsent = reallocate(c->unsent, c->unsent_count + length + 2, 1);
    snprintf(c->unsent + c->unsent_count, length + 2, "%s\n", line);
    c->unsent_count += length + 1;
}

static void write_unsent(child *c) {
    const ssize_t count =
        c->input >= 0 && c->unsent_count > 0 ? write(c->input, c->unsent, c->unsent_count) : 0;
    if (count > 0) {
        c->unsent_count -= (size_t)count;
        memmove(c->unsent, c->unsent + count, c->unsent_count);
    }
}

bool child_exchange(child *c) {
    // Asked first, so that all it wrote is in the pipe, which its own children may hold open.
    const bool has_exited = child_has_exited(c);
    write_unsent(c);
    c->received_count -= c->taken_count;
    memmove(c->received, c->received + c->taken_count, c->received_count);
    c->taken_count = 0;
    const ssize_t count =
        read(c->output, c->received + c->received_count, MAX_LINE_LENGTH - c->received_count);
    if (count > 0)
        c->received_count += (size_t)count;
    return count > 0 || (count < 0 && !has_exited && (errno == EAGAIN || errno == EINTR));
}

const char *child_next_line(child *c, size_t *length) {
    const char *line = c->received + c->taken_count;
    const char *end = memchr(line, '\n', c->received_count - c->taken_count);
    if (!end)
        return NULL;
    *length = (size_t)(end - line);
    c->taken_count += *length + 1;
    return line;
}

bool child_is_overlong(const child *c) {
    return c->received_count - c->taken_count == MAX_LINE_LENGTH;
}

void child_hang_up(child *c) {
    if (!c->pid)
        return;
    write_unsent(c);
    close_end(&c->input);
}

// It is left unreaped, so that its number cannot pass to a stranger before the group is killed.
bool child_has_exited(const child *c) {
    siginfo_t info = {0};
    return !c->pid || waitid(P_PID, (id_t)c->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

bool child_end(child *c) {
    free(c->unsent);
    c->unsent = NULL;
    c->unsent_count = 0;
    if (!c->pid)
        return true;
    kill(-c->pid, SIGKILL);
    close_end(&c->input);
    close_end(&c->output);
    if (waitpid(c->pid, NULL, WNOHANG) != 0)
        c->pid = 0;
    return !c->pid;
}
