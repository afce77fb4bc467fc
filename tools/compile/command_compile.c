// `fsmbot compile` writes a behaviour as C source, with the settings of a run if any of them is
// given. The library makes the source; this command loads the files and says where it goes.
#include "common/extensions.h"
#include "common/outputs.h"

#include <fsmbot/compile.h>
#include <stdlib.h>

typedef struct job {
    fsmbot_setup_files files;
    fsmbot_load_options load;
    fsmbot_compile_options compile;
    extensions *extensions;
    const char *output;
    uint32_t heap_bytes, spare_names, plan_nodes;
    uint64_t seed;
    bool has_settings, has_seed;

    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    FILE *file;
    bool is_unwritable;
} job;

static int take_count(void *count, const char *value) {
    double number;
    if (!parse_number(value, 1, INT32_MAX, &number) || (uint32_t)number != number)
        return BAD_VALUE;
    *(uint32_t *)count = (uint32_t)number;
    return PROCEED;
}

static int read_arguments(int argc, char **argv, job *j) {
    const char *const a_count = "a whole number above 0";
    bool *const is_setting = &j->has_settings;
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot compile [OPTION]... [FILE]\n"
                  "Checks a behaviour and writes it as C source for libfsmbot-core.\n\n"),
        {"-o, --output FILE.c", "where to write (default: standard output)", .text = &j->output},
        {"--name SYMBOL", "the fsmbot_compiled that it defines (default: behaviour)",
         .text = &j->compile.symbol},
        STRICT_OPTION(&j->load),
        INPUT_OPTION(&j->load),
        LIBRARY_OPTION(&j->load),
        TREE_OPTION(&j->load),
        HELP_HEADING("Actions of your own"),
        {"--plugin FILE.so", "those actions, built for this computer (repeatable)",
         .take = take_plugin, .data = &j->extensions},
        {"--extern ACTION=SYMBOL", "what one is called on the target (repeatable; by default "
         "BlinkLed is blink_led_action)", .list = &j->compile.externs},
        HELP_HEADING("Settings for a run, which any of these adds"),
        {"-c, --config FILE", "Wheelly's executor file; FILE is then in place of its agent",
         .text = &j->files.executor, .is_given = is_setting},
        {"--robot FILE", "the robot, in place of the executor file's",
         .text = &j->files.robot, .is_given = is_setting},
        {"--heap BYTES", "room for text, points and paths in variables (default: 4096)",
         .take = take_count, .data = &j->heap_bytes, .wanted = a_count, .is_given = is_setting},
        {"--spare-names N", "variables that the behaviour does not name (default: 4)",
         .take = take_count, .data = &j->spare_names, .wanted = a_count, .is_given = is_setting},
        {"--plan-nodes N", "the most nodes in one search of the planner (default: 256)",
         .take = take_count, .data = &j->plan_nodes, .wanted = a_count, .is_given = is_setting},
        {"--simulator", "also the settings of the simulator",
         .flag = &j->compile.with_simulator, .is_given = is_setting},
        {"--world FILE", "its room: a floor plan, a ROS map or a Moving AI map",
         .text = &j->files.world, .is_given = is_setting},
        {"--seed N", "of the behaviour's choices, and in place of the robot file's",
         .seed = &j->seed, .is_given = &j->has_seed},
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    j->load.actions = extension_actions(j->extensions);
    j->files.agent = argv[optind];
    if (argc - optind > 1 || (!j->files.agent && !j->files.executor))
        return usage_error("give one behaviour, or an executor file with -c");
    if (j->files.world && !j->compile.with_simulator)
        return usage_error("--world needs --simulator");
    return PROCEED;
}

static bool load(job *j) {
    if (fsmbot_setup_load(&j->files, &j->load, &j->setup, NULL) != FSMBOT_OK)
        return false;
    if (!j->setup->agent) {
        input_error("'%s' names no agent; add the key 'agent', or give a behaviour",
                    j->files.executor);
        return false;
    }
    j->setup->run->heap_bytes = j->heap_bytes;
    j->setup->run->spare_names = j->spare_names;
    j->setup->run->plan_nodes = j->plan_nodes;
    fsmbot_sim_config *sim = j->setup->sim ? j->setup->sim : j->setup->stand_in;
    if (j->has_seed)
        j->setup->run->seed = sim->world_seed = sim->robot_seed = j->seed;
    j->compile.setup = j->has_settings || j->has_seed ? j->setup : NULL;
    return fsmbot_behaviour_load(j->setup->agent, &j->load, &j->behaviour, NULL) == FSMBOT_OK;
}

// The file is opened only now, so that a behaviour with a fault leaves the old source alone.
static void write_piece(void *data, const char *text, size_t length) {
    job *j = data;
    if (j->output && !j->file && !j->is_unwritable)
        j->is_unwritable = !open_output(j->output, &j->file);
    if (!j->is_unwritable)
        fwrite(text, 1, length, j->output ? j->file : stdout);
}

static int compile(job *j) {
    if (!load(j) || !claim_report(j->output, SOURCE_REPORT) ||
        fsmbot_behaviour_compile(j->behaviour, &j->compile, NULL) != FSMBOT_OK || j->is_unwritable)
        return EXIT_BAD_INPUT;
    return close_output(j->output, &j->file) ? EXIT_DONE : EXIT_FAULT;
}

static int execute(int argc, char **argv) {
    job j = {.files = FSMBOT_INIT(fsmbot_setup_files),
             .load = reading_options(),
             .heap_bytes = 4096,
             .spare_names = 4,
             .plan_nodes = 256};
    j.compile = (fsmbot_compile_options){
        .size = sizeof j.compile, .write = write_piece, .data = &j, .env = &printing_env};
    int status = read_arguments(argc, argv, &j);
    if (status == PROCEED)
        status = compile(&j);
    fsmbot_behaviour_free(j.behaviour);
    fsmbot_setup_free(j.setup);
    free((void *)j.compile.externs);
    release_load_options(&j.load);
    close_extensions(j.extensions);
    return status;
}

const command compile_command = {"compile", execute,
                                 "turn a behaviour into C source for a microcontroller"};
