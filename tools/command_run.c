// `fsmbot run`: loads everything, has it stepped, and writes the results.
#include "outputs.h"
#include "pace.h"
#include "session.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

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
    return true;
}

static bool exists(const char *path) {
    return path && (access(path, F_OK) == 0 || errno != ENOENT);
}

static bool claim_map(const run_options *options) {
    const char *path = options->save_map;
    if (!path || is_same_file(path, options->map))
        return true;
    const bool has_extension = has_suffix(path, ".yaml") || has_suffix(path, ".yml");
    char image[PATH_MAX];
    snprintf(image, sizeof image, "%.*s.pgm",
             (int)(has_extension ? (size_t)(strrchr(path, '.') - path) : strlen(path)), path);
    return claim_output(path) && claim_output(image);
}

static bool claim_checkpoint(const run_options *options) {
    if (is_same_file(options->checkpoint, options->resume))
        return true;
    if (!exists(options->checkpoint) || options->may_overwrite)
        return claim_output(options->checkpoint);
    input_error("'%s' exists; go on from it with --resume, or replace it with --overwrite",
                options->checkpoint);
    return false;
}

// Better to learn it now than after twelve hours.
static bool claim_outputs(const run_options *options) {
    note_input(options->resume);
    return claim_output(options->learning) && claim_map(options) && claim_checkpoint(options) &&
           claim_stream(options->recording.path) && claim_report(options->plot) &&
           claim_report(options->trace);
}

// The learning is read even where a checkpoint then takes its place, since it will be replaced.
static bool recall(session *s) {
    const run_options *options = &s->options;
    return (!exists(options->learning) ||
            fsmbot_learning_load(s->behaviour, fsmbot_run_store(s->run), options->learning,
                                 &options->load, NULL) == FSMBOT_OK) &&
           (!options->resume || resume_run(s->run, s->hardware.sim, options->resume));
}

static bool save_map(const session *s) {
    const char *path = s->options.save_map;
    fsmbot_diagnostic error;
    if (fsmbot_run_error(s->run) && exists(path)) {
        fprintf(stderr, "fsmbot: '%s' is left as it was, since the run failed\n", path);
        return true;
    }
    return !path || succeeded(fsmbot_radar_map_save(fsmbot_run_map(s->run), path, &error), &error);
}

bool save_learning(void *data) {
    session *s = data;
    fsmbot_diagnostic error;
    return !s->options.learning ||
           succeeded(fsmbot_learning_save(s->behaviour, fsmbot_run_store(s->run),
                                          s->options.learning, &error),
                     &error);
}

static bool write_results(session *s, const journal *j) {
    const bool has_recording = finish_recording(&s->recorder);
    if (s->plot)
        plot_run(j, s->setup->agent, s->plot);
    const bool has_plot = close_output(s->options.plot, &s->plot);
    const bool has_trace = close_output(s->options.trace, &s->trace);
    const bool has_map = save_map(s);
    return save_learning(s) && has_plot && has_trace && has_map && has_recording &&
           !s->checkpoint.writer.has_failed;
}

static int run_session(session *s) {
    const int opened = load_files(s) && claim_outputs(&s->options)
                           ? hardware_open(&s->hardware, &s->options, s->setup)
                           : EXIT_BAD_INPUT;
    if (opened != PROCEED)
        return opened;
    if (!create_run(s) || !recall(s))
        return EXIT_BAD_INPUT;
    s->checkpoint =
        (checkpoint){.path = s->options.checkpoint, .run = s->run, .sim = s->hardware.sim};
    s->options.recording.overwrite = s->options.may_overwrite;
    s->options.recording.is_simulated = s->hardware.sim != NULL;
    if (!start_recording(&s->options.recording, s->run, s->setup->agent, &s->options.load,
                         &s->recorder))
        return EXIT_BAD_INPUT;
    // The first is written now, so that a fault shows before the robot moves.
    if (!write_checkpoint(&s->checkpoint))
        return EXIT_BAD_INPUT;
    const int shown = show_view(s->options.view, s->hardware.sim != NULL, s->options.speed);
    if (shown != PROCEED)
        return shown;
    // Last of all, so that a command that is refused leaves earlier results alone.
    if (!open_output(s->options.plot, &s->plot) || !open_output(s->options.trace, &s->trace))
        return EXIT_BAD_INPUT;
    journal j = journal_open(s->behaviour, s->run, fsmbot_sim_truth(s->hardware.sim), s->trace);
    const double began = wall_seconds();
    const int status = step_until_done(s, &j);
    const double wall_time = wall_seconds() - began;
    if (!s->has_stopped)
        input_error("the robot refused to stop, and may still be moving");
    else if (status != EXIT_DONE && !s->options.is_silent)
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
    finish_recording(&s.recorder);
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
