// Steps a run, at its pace, until the time is up or the behaviour ends.
#include "pace.h"
#include "session.h"

#include <math.h>
#include <unistd.h>

enum { ANNOUNCED_SILENCE_MS = 2000 };

// Of real time. A robot that loses power forgets no more than this.
enum { LEARNING_SAVE_SECONDS = 300 };

static void show_progress(const journal *j, double total_seconds) {
    char time[48], state[25];
    snprintf(state, sizeof state, "%s", j->report->state_name);
    for (char *c = state; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fprintf(stderr, "\r\033[K%3.0f%%  %s  %s  %.1f m",
            100 * journal_seconds(j) / fmax(total_seconds, 1e-3),
            format_duration(journal_seconds(j), time), state, j->distance);
}

// A link says for itself what it waits for.
static void note_sensing(session *s, fsmbot_status status, int64_t now_ms) {
    s->has_sensed = s->has_sensed || status == FSMBOT_OK;
    if (status != FSMBOT_PENDING || s->hardware.sim || hardware_waiting_for(&s->hardware)) {
        s->sensed_ms = now_ms;
        s->has_announced_silence = false;
    } else if (now_ms - s->sensed_ms >= ANNOUNCED_SILENCE_MS && !s->has_announced_silence) {
        s->has_announced_silence = true;
        print_diagnostic(&(fsmbot_diagnostic){
            .severity = FSMBOT_SEVERITY_NOTE,
            .code = "waiting",
            .text = "waiting for the robot's odometry and ranges; the motors are stopped"});
    }
}

int step_until_done(session *s, journal *j) {
    const run_options *options = &s->options;
    const bool shows_progress = !options->is_silent && isatty(STDERR_FILENO);
    const bool is_real = !s->hardware.sim;
    const double speed = (is_real || options->view) && options->speed == 0 ? 1 : options->speed;
    // A resumed run's clock goes on from its last step, and that step is not taken again.
    const int64_t origin_ms = j->report->time_ms;
    const int64_t first_ms = j->report->steps > 0 ? s->hardware.step_ms : 0;
    const int64_t end_ms = llround(options->seconds * 1000);
    const double began = wall_seconds();
    double next_progress = began, next_save = began + LEARNING_SAVE_SECONDS;
    fsmbot_status status = FSMBOT_OK;
    for (int64_t now_ms = first_ms; now_ms <= end_ms && status >= 0;
         now_ms += s->hardware.step_ms) {
        pump_extensions(options->extensions, speed > 0 ? 0 : s->hardware.step_ms);
        if (speed > 0 && !pace_by_view(options->view, s->hardware.step_ms))
            sleep_until(began + (double)now_ms / 1000 / speed);
        // A real robot does not wait for a late step.
        if (is_real)
            now_ms = llround(fmin((wall_seconds() - began) * speed * 1000, (double)end_ms));
        if (is_interrupted() || (s->trace && ferror(s->trace)))
            break;
        status = fsmbot_run_step(s->run, origin_ms + now_ms);
        write_checkpoint_if_due(&s->checkpoint);
        journal_note_step(j);
        note_sensing(s, status, now_ms);
        if (j->report->outcome != FSMBOT_RUNNING)
            break;
        if (speed > 0 && wall_seconds() >= next_save) {
            save_learning(s);
            next_save += LEARNING_SAVE_SECONDS;
        }
        if (shows_progress && status >= 0 && (speed > 0 || j->report->steps % 1024 == 0) &&
            wall_seconds() >= next_progress) {
            show_progress(j, options->seconds);
            next_progress = wall_seconds() + 0.1;
        }
    }
    // A real robot must not wait for the disk; a simulated one is to go on as if it never stopped.
    if (is_real)
        fsmbot_run_stop(s->run);
    write_checkpoint(&s->checkpoint);
    if (!is_real)
        fsmbot_run_stop(s->run);
    if (shows_progress)
        fputs("\r\033[K", stderr);
    if (status >= 0 && is_real && !s->has_sensed && !is_interrupted()) {
        const char *awaited = hardware_waiting_for(&s->hardware);
        input_error("the time ran out while waiting for %s", awaited ? awaited : "the robot");
        return EXIT_FAULT;
    }
    return status < 0 ? EXIT_FAULT : is_interrupted() ? EXIT_INTERRUPTED : EXIT_DONE;
}
