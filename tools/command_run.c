// `fsmbot run`: loads everything, then steps until the time is up or the behaviour ends.
#include "checkpoint.h"
#include "hardware.h"
#include "journal.h"
#include "pace.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A run on a large map may hold long paths.
enum { HEAP_BYTES = 4 << 20 };

enum { ANNOUNCED_SILENCE_MS = 2000 };

// Of real time. A robot that loses power forgets no more than this.
enum { LEARNING_SAVE_SECONDS = 300 };

typedef struct session {
    run_options options;
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_radar_map *starting_map;
    hardware hardware;
    fsmbot_run *run;
    checkpoint checkpoint;
    fsmbot_recorder *recorder;
    FILE *trace, *plot;
    bool has_sensed, has_announced_silence;
    int64_t sensed_ms; // When the run last went on, or waited for a link.
} session;

static bool load_files(session *s) {
    const fsmbot_load_options *load = &s->options.load;
    if (fsmbot_setup_load(&s->options.files, load, &s->setup, NULL) != FSMBOT_OK)
        return false;
    if (!s->setup->agent) {
        input_error("'%s' names no agent; add the key 'agent', or give --agent FILE",
                    s->options.files.executor);
        return false;
    }
    return fsmbot_behaviour_load(s->setup->agent, load, &s->behaviour, NULL) == FSMBOT_OK &&
           (!s->options.map ||
            fsmbot_radar_map_load(s->options.map, load, &s->starting_map, NULL) == FSMBOT_OK);
}

static bool succeeded(fsmbot_status status, const fsmbot_diagnostic *error) {
    if (status != FSMBOT_OK)
        print_diagnostic(error);
    return status == FSMBOT_OK;
}

static bool create_run(session *s) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(s->starting_map);
    fsmbot_diagnostic error;
    if (grid)
        s->setup->map->grid = *grid;
    s->setup->run->heap_bytes = HEAP_BYTES;
    if (!succeeded(fsmbot_run_new(s->behaviour, s->setup->run, &printing_env, &s->run, &error),
                   &error))
        return false;
    for (int32_t row = 0; grid && row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++)
            fsmbot_radar_map_set_cell(fsmbot_run_map(s->run), column, row,
                                      fsmbot_radar_map_cell(s->starting_map, column, row));
    return !s->options.resume || resume_run(s->run, s->hardware.sim, s->options.resume);
}

// Better to learn it now than after twelve hours.
static bool can_save(const char *path) {
    if (!path)
        return true;
    const char *slash = strrchr(path, '/');
    char *folder = slash ? strndup(path, (size_t)(slash - path) + 1) : strdup(".");
    const bool is_writable = folder && access(folder, W_OK) == 0;
    if (!is_writable)
        input_error("cannot write '%s': its folder is missing or closed to writing", path);
    free(folder);
    return is_writable;
}

static bool load_learning(session *s) {
    const char *path = s->options.learning;
    if (!path || s->options.resume || (access(path, F_OK) != 0 && errno == ENOENT))
        return can_save(path);
    return fsmbot_learning_load(s->behaviour, fsmbot_run_store(s->run), path, &s->options.load,
                                NULL) == FSMBOT_OK &&
           can_save(path);
}

static bool save_learning(session *s) {
    fsmbot_diagnostic error;
    return !s->options.learning ||
           succeeded(fsmbot_learning_save(s->behaviour, fsmbot_run_store(s->run),
                                          s->options.learning, &error),
                     &error);
}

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

static int step_until_done(session *s, journal *j) {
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

static bool write_results(session *s, const journal *j) {
    fsmbot_diagnostic error;
    const bool has_recording = finish_recording(&s->recorder);
    if (s->plot)
        plot_run(j, s->setup->agent, s->plot);
    const bool has_plot = close_output(s->options.plot, &s->plot);
    const bool has_trace = close_output(s->options.trace, &s->trace);
    const bool has_map =
        !s->options.save_map ||
        succeeded(fsmbot_radar_map_save(fsmbot_run_map(s->run), s->options.save_map, &error),
                  &error);
    return save_learning(s) && has_plot && has_trace && has_map && has_recording &&
           !s->checkpoint.has_failed;
}

static int run_session(session *s) {
    const int opened =
        load_files(s) ? hardware_open(&s->hardware, &s->options, s->setup) : EXIT_BAD_INPUT;
    if (opened != PROCEED)
        return opened;
    if (!create_run(s) || !load_learning(s) || !can_save(s->options.save_map) ||
        !open_output(s->options.plot, &s->plot) || !open_output(s->options.trace, &s->trace))
        return EXIT_BAD_INPUT;
    s->checkpoint =
        (checkpoint){.path = s->options.checkpoint, .run = s->run, .sim = s->hardware.sim};
    if (!begin_checkpoints(&s->checkpoint, s->options.resume, s->options.may_overwrite))
        return EXIT_BAD_INPUT;
    s->options.recording.overwrite = s->options.may_overwrite;
    s->options.recording.is_simulated = s->hardware.sim != NULL;
    if (!start_recording(&s->options.recording, s->run, s->setup->agent, &s->options.load,
                         &s->recorder))
        return EXIT_BAD_INPUT;
    const int shown = show_view(s->options.view, s->hardware.sim != NULL, s->options.speed);
    if (shown != PROCEED)
        return shown;
    journal j = journal_open(s->behaviour, s->run, fsmbot_sim_truth(s->hardware.sim), s->trace);
    const double began = wall_seconds();
    const int status = step_until_done(s, &j);
    const double wall_time = wall_seconds() - began;
    if (status != EXIT_DONE && !s->options.is_silent)
        fprintf(stderr, "fsmbot: %s; the motors are stopped\n",
                status == EXIT_FAULT ? "the run failed" : "interrupted");
    const bool is_written = write_results(s, &j);
    if (s->options.wants_json)
        print_json_summary(&j);
    else if (!s->options.is_silent)
        print_summary(&j, wall_time);
    const bool has_failed = j.report->outcome == FSMBOT_FAILURE;
    journal_close(&j);
    if (status != EXIT_DONE)
        return status;
    return !is_written ? EXIT_FAULT : has_failed ? EXIT_BAD_INPUT : EXIT_DONE;
}

static int execute(int argc, char **argv) {
    session s = {0};
    int status = parse_run_options(argc, argv, &s.options);
    if (status == PROCEED) {
        catch_interrupts();
        status = prepare_view(s.options.view, &s.options.recording);
    }
    if (status == PROCEED)
        status = run_session(&s);
    close_output(s.options.plot, &s.plot);
    close_output(s.options.trace, &s.trace);
    fsmbot_run_free(s.run);
    hardware_close(&s.hardware);
    fsmbot_radar_map_free(s.starting_map);
    fsmbot_behaviour_free(s.behaviour);
    fsmbot_setup_free(s.setup);
    release_run_options(&s.options);
    return status;
}

const command run_command = {"run", execute, "run a behaviour on a robot"};
