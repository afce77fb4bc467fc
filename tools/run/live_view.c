#include "run/live_view.h"

#include "common/outputs.h"
#include "view/viewer.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WAIT_MS = 100, VIEWER_NICENESS = 10, PATH_BYTES = 4096 };

struct live_view {
    http_options http;
    run_controls controls;
    pid_t server;
    int link;   // -1 while there is no server.
    double due; // When the latest step was, in wall seconds; 0 before the first.
    char folder[PATH_BYTES], file[PATH_BYTES + 16]; // Empty unless they are temporary.
};

const bool has_viewer = true;

static void remove_temporary(live_view *view) {
    if (view->folder[0]) {
        unlink(view->file);
        rmdir(view->folder);
    }
    view->folder[0] = '\0';
}

static bool await_controls(int link, run_controls *controls) {
    link_news news = LINK_QUIET;
    while (news == LINK_QUIET)
        news = receive_controls(link, -1, controls);
    return news == LINK_MESSAGE;
}

// The other process. It ends when the run's does, however that ends.
static _Noreturn void serve(live_view *view, int link, const char *recording) {
    run_controls controls;
    dup2(STDERR_FILENO, STDOUT_FILENO); // Which belongs to the run's results.
    // A real robot's run ends at Ctrl-Z, and waits for this process.
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    setpriority(PRIO_PROCESS, 0, VIEWER_NICENESS);
    viewer *v = await_controls(link, &controls) ? viewer_open(&view->http) : NULL;
    if (v && send_controls(link, &controls) && await_controls(link, &v->controls) &&
        viewer_show(v, recording)) {
        v->link = link;
        send_controls(link, &v->controls);
        viewer_serve(v);
    }
    viewer_close(v);
    _exit(EXIT_DONE);
}

static bool name_temporary(live_view *view) {
    const char *folder = getenv("TMPDIR");
    snprintf(view->folder, sizeof view->folder, "%s/fsmbot-XXXXXX",
             folder && *folder ? folder : "/tmp");
    if (!mkdtemp(view->folder))
        return false;
    snprintf(view->file, sizeof view->file, "%s/run.mcap", view->folder);
    return true;
}

int prepare_view(const view_options *options, const char **recording, live_view **out) {
    if (!has_view_option(options))
        return PROCEED;
    if (!options->is_wanted)
        return usage_error("--paused and the server's options need --view");
    live_view *view = *out = allocate(1, sizeof *view);
    view->http = options->http;
    view->controls.is_paused = options->is_paused;
    view->link = -1;
    if (!*recording && !name_temporary(view))
        return input_error("cannot make '%s' for the viewer's recording: %s; give one with -d",
                           view->folder, strerror(errno));
    *recording = *recording ? *recording : view->file;
    note_input(view->http.token_file);
    int ends[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (view->server = fork()) < 0)
        return input_error("cannot start the viewer: %s", strerror(errno));
    close(ends[view->server ? 1 : 0]);
    if (view->server == 0)
        serve(view, ends[1], *recording);
    view->link = ends[0];
    return PROCEED;
}

static bool exchange_controls(live_view *view, run_controls controls) {
    return send_controls(view->link, &controls) && await_controls(view->link, &view->controls);
}

int open_view(live_view *view, bool is_simulated, double speed) {
    if (!view)
        return PROCEED;
    if (view->controls.is_paused && !is_simulated)
        return usage_error("--paused is for a simulated robot");
    const run_controls opening = {.is_simulated = is_simulated,
                                  .is_paused = view->controls.is_paused,
                                  .speed = speed > 0 ? speed : 1};
    return exchange_controls(view, opening) ? PROCEED : EXIT_BAD_INPUT;
}

int show_view(live_view *view) {
    if (!view)
        return PROCEED;
    run_controls running = view->controls;
    running.is_running = true;
    if (!exchange_controls(view, running))
        return EXIT_FAULT;
    // Both processes have it open now, and without a name it cannot be left behind.
    remove_temporary(view);
    return PROCEED;
}

static void take_order(live_view *view, int wait_ms) {
    run_controls order;
    const link_news news = receive_controls(view->link, wait_ms, &order);
    if (news == LINK_MESSAGE) {
        order.steps = order.is_paused ? order.steps + view->controls.steps : 0;
        view->controls = order;
    } else if (news == LINK_CLOSED) {
        close(view->link);
        view->link = -1;
        view->controls.is_paused = false;
        if (!is_interrupted())
            fputs("fsmbot: warning: the viewer has ended; the run goes on\n", stderr);
    }
}

bool pace_by_view(live_view *view, int64_t step_ms) {
    if (!view || !view->controls.is_simulated)
        return false;
    run_controls *c = &view->controls;
    for (int wait_ms = 0; view->due > 0 && !is_interrupted();) {
        take_order(view, wait_ms);
        if (c->is_paused && c->steps > 0) {
            c->steps--;
            break;
        }
        const double due = view->due + (double)step_ms / 1000 / c->speed;
        const double left_ms = c->is_paused ? MAX_WAIT_MS : (due - wall_seconds()) * 1000;
        if (left_ms < 1 && left_ms > -MAX_WAIT_MS) {
            view->due = due;
            return true;
        }
        // Time lost to a pause or a stall is not made up in a rush.
        if (left_ms < 1)
            break;
        wait_ms = (int)fmin(left_ms, MAX_WAIT_MS);
    }
    view->due = wall_seconds();
    return true;
}

static void linger(live_view *view) {
    run_controls ignored;
    fflush(stdout);
    send_controls(view->link, &(run_controls){.is_running = false});
    fputs("fsmbot: the run has ended; its page is served until you press Ctrl-C\n", stderr);
    while (!is_interrupted() && receive_controls(view->link, MAX_WAIT_MS, &ignored) != LINK_CLOSED)
        continue;
}

void close_view(live_view *view) {
    if (!view)
        return;
    remove_temporary(view);
    if (view->link >= 0 && view->controls.is_running && !is_interrupted())
        linger(view);
    if (view->link >= 0)
        close(view->link);
    if (view->server > 0)
        waitpid(view->server, NULL, 0);
    free(view);
}
