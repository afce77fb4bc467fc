#include "run/run_loop.h"

#include "run/saving.h"

#include <math.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum { ANNOUNCED_SILENCE_MS = 2000 };

static void show_progress(const statistics *stats, double total_seconds) {
    char time[48], state[25];
    snprintf(state, sizeof state, "%s", stats->report->state_name);
    for (char *c = state; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fprintf(stderr, "\r\033[K%3.0f%%  %s  %s  %.1f m",
            100 * statistics_seconds(stats) / fmax(total_seconds, 1e-3),
            format_duration(statistics_seconds(stats), time), state, stats->distance);
}

// The sensor that is silent while others are not, or -1.
static int lone_silent_sensor(const fsmbot_report *report) {
    int silent = -1;
    bool has_live_one = false;
    for (size_t i = 0; i < report->senses->robot->sensor_count; i++) {
        const int64_t heard_ms = report->senses->echoes[i].time_ms;
        if (heard_ms >= 0 && report->time_ms - heard_ms < ANNOUNCED_SILENCE_MS)
            has_live_one = true;
        else
            silent = (int)i;
    }
    return has_live_one ? silent : -1;
}

static void announce_silence(const fsmbot_report *report) {
    fsmbot_diagnostic note = {
        .severity = FSMBOT_SEVERITY_NOTE,
        .code = "waiting",
        .text = "waiting for the robot's odometry and ranges; the motors are stopped"};
    const int sensor = lone_silent_sensor(report);
    if (sensor >= 0)
        snprintf(note.text, sizeof note.text,
                 "waiting for range sensor %d, counted from 0; the motors are stopped", sensor);
    else if (report->senses->robot->scanner_count > 0)
        snprintf(note.text, sizeof note.text,
                 "waiting for the robot's odometry, or for a whole turn of its lidar, which may be "
                 "covered; the motors are stopped");
    print_diagnostic(&note);
}

// A link says for itself what it waits for.
static void note_sensing(session *s, fsmbot_status status, int64_t now_ms) {
    if (status != FSMBOT_PENDING || s->hardware.sim || hardware_waiting_for(&s->hardware)) {
        s->sensed_ms = now_ms;
        s->has_announced_silence = false;
    } else if (now_ms - s->sensed_ms >= ANNOUNCED_SILENCE_MS && !s->has_announced_silence) {
        s->has_announced_silence = true;
        announce_silence(fsmbot_run_report(s->run));
    }
}

// A real robot's.
typedef struct robot_clock {
    double began, speed;
    int64_t origin_ms, end_ms;
} robot_clock;

static int64_t elapsed_ms(const robot_clock *clock) {
    return llround(
        fmin((wall_seconds() - clock->began) * clock->speed * 1000, (double)clock->end_ms));
}

static bool is_blocked(FILE *output) {
    return output && poll(&(struct pollfd){.fd = fileno(output), .events = POLLOUT}, 1, 0) == 0;
}

// After Ctrl-S, or into a pipe that nobody reads, a write would wait with the wheels turning.
static void hold_while_output_is_blocked(session *s, const robot_clock *clock) {
    while (!is_interrupted() && (is_blocked(stderr) || is_blocked(s->trace))) {
        fsmbot_run_stop(s->run);
        hardware_keep_link(&s->hardware, clock->origin_ms + elapsed_ms(clock));
        sleep_until(wall_seconds() + (double)s->hardware.step_ms / 1000);
    }
}

// A real robot must not wait for the disk; a simulated one is to go on as if it never stopped.
static void stop_and_save(session *s) {
    if (s->hardware.sim)
        save_last_checkpoint(s);
    s->has_stopped = fsmbot_run_stop(s->run) == FSMBOT_OK;
    s->has_failed = s->has_failed || !s->has_stopped;
    if (!s->hardware.sim)
        save_last_checkpoint(s);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static fsmbot_status take_step(session *s, statistics *stats, int64_t now_ms) {
    const double began = s->options.times_steps ? cpu_seconds() : 0;
    const fsmbot_status status = fsmbot_run_step(s->run, now_ms);
    if (s->options.times_steps)
        stats->longest_step = fmax(stats->longest_step, cpu_seconds() - began);
    return status;
}

int step_until_done(session *s, statistics *stats) {
    const run_options *options = &s->options;
    const bool shows_progress = !options->is_silent && isatty(STDERR_FILENO);
    const bool is_real = !s->hardware.sim;
    const double speed = (is_real || s->view) && options->speed == 0 ? 1 : options->speed;
    // A resumed run's clock goes on from its last step, and that step is not taken again.
    const int64_t origin_ms = stats->report->time_ms;
    const int64_t first_ms = stats->report->steps > 0 ? s->hardware.step_ms : 0;
    const int64_t end_ms = llround(options->seconds * 1000);
    const double began = wall_seconds();
    const robot_clock clock = {began, speed, origin_ms, end_ms};
    double next_progress = began;
    fsmbot_status status = FSMBOT_OK;
    for (int64_t now_ms = first_ms; now_ms <= end_ms && status >= 0;
         now_ms += s->hardware.step_ms) {
        pump_extensions(options->extensions, speed > 0 ? 0 : s->hardware.step_ms);
        if (speed > 0 && !pace_by_view(s->view, s->hardware.step_ms))
            sleep_until(began + (double)now_ms / 1000 / speed);
        if (is_real) {
            hold_while_output_is_blocked(s, &clock);
            now_ms = elapsed_ms(&clock); // It does not wait for a late step.
        }
        if (is_interrupted() || (s->trace && ferror(s->trace)))
            break;
        status = take_step(s, stats, origin_ms + now_ms);
        s->has_reached_robot = s->has_reached_robot || status == FSMBOT_OK;
        save_what_is_due(s, status, speed > 0);
        statistics_note_step(stats);
        place_sample(&s->fit, fsmbot_run_slam(s->run));
        note_sensing(s, status, now_ms);
        if (stats->report->outcome != FSMBOT_RUNNING)
            break;
        if (shows_progress && status >= 0 && (speed > 0 || stats->report->steps % 1024 == 0) &&
            wall_seconds() >= next_progress && !is_blocked(stderr)) {
            show_progress(stats, options->seconds);
            next_progress = wall_seconds() + 0.1;
        }
    }
    const bool has_waited_in_vain = status == FSMBOT_PENDING && !is_interrupted();
    s->has_failed = status < 0 || has_waited_in_vain;
    stop_and_save(s);
    if (shows_progress)
        fputs("\r\033[K", stderr);
    if (has_waited_in_vain) {
        const char *awaited = hardware_waiting_for(&s->hardware);
        input_error("the time ran out while waiting for %s", awaited ? awaited : "the robot");
    }
    return s->has_failed ? EXIT_FAULT : is_interrupted() ? EXIT_INTERRUPTED : EXIT_DONE;
}
