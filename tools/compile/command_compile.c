// `fsmbot compile`: a behaviour and its settings as C source.
#include "common/extensions.h"
#include "common/outputs.h"
#include "common/tree_options.h"

#include <fsmbot/compile.h>
#include <stdlib.h>

static const char help[] =
    "usage: fsmbot compile [OPTION]... [FILE]\n"
    "Checks a behaviour and writes it as C source for libfsmbot-core.\n\n"
    "  -o, --output FILE.c   where to write (default: standard output)\n"
    "      --name SYMBOL     the fsmbot_compiled that it defines (default: behaviour)\n"
    "      --strict          treat warnings as errors\n"
    "      --input NAME      a variable that the host will write (repeatable)\n"
    "      --library DIR     a folder in which subtrees are found (repeatable; the first wins)\n"
    "      --tree ID         the tree to use, in place of the file's main one\n\n"
    "Actions of your own\n"
    "      --plugin FILE.so  those actions, built for this computer (repeatable)\n"
    "      --extern ACTION=SYMBOL\n"
    "                        what one is called on the target (repeatable; by default\n"
    "                        BlinkLed is blink_led_action)\n\n"
    "Settings for a run, which any of these adds\n"
    "  -c, --config FILE     Wheelly's executor file; FILE is then in place of its agent\n"
    "      --robot FILE      the robot, in place of the executor file's\n"
    "      --heap BYTES      room for text, points and paths in variables (default: 4096)\n"
    "      --spare-names N   variables that the behaviour does not name (default: 4)\n"
    "      --plan-nodes N    the most nodes in one search of the planner (default: 256)\n"
    "      --simulator       also the settings of the simulator\n"
    "      --world FILE      its room: a floor plan, a ROS map or a Moving AI map\n"
    "      --seed N          of the behaviour's choices, and in place of the robot file's\n";

typedef struct job {
    fsmbot_setup_files files;
    fsmbot_load_options load;
    fsmbot_compile_options compile;
    extensions *extensions;
    const char **inputs, **externs;
    size_t input_count, extern_count;
    const char *output;
    uint32_t heap_bytes, spare_names, plan_nodes;
    uint64_t seed;
    bool has_settings, has_seed;

    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    FILE *file;
    bool is_unwritable;
} job;

enum { NAME = 256, STRICT, INPUT, EXTERN, ROBOT, HEAP, SPARES, NODES, SIMULATOR, WORLD, SEED };

static int take_count(const char *option, uint32_t *out) {
    double number = 0;
    const bool is_good = parse_number(optarg, 1, INT32_MAX, &number);
    *out = is_good ? (uint32_t)number : 0;
    return expect_option(is_good && *out == number, "compile", option, "a whole number above 0");
}

static int take_setting(int option, job *j) {
    j->has_settings = true;
    switch (option) {
    case 'c': j->files.executor = optarg; return PROCEED;
    case ROBOT: j->files.robot = optarg; return PROCEED;
    case HEAP: return take_count("--heap", &j->heap_bytes);
    case SPARES: return take_count("--spare-names", &j->spare_names);
    case NODES: return take_count("--plan-nodes", &j->plan_nodes);
    case SIMULATOR: j->compile.with_simulator = true; return PROCEED;
    case WORLD: j->files.world = optarg; return PROCEED;
    case SEED:
        j->has_seed = true;
        return expect_option(parse_seed(optarg, &j->seed), "compile", "--seed", "a whole number");
    default: return EXIT_USAGE;
    }
}

static int take_option(int option, job *j) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case 'o': j->output = optarg; return PROCEED;
    case NAME: j->compile.symbol = optarg; return PROCEED;
    case STRICT: j->load.strict = true; return PROCEED;
    case INPUT: j->inputs[j->input_count++] = optarg; return PROCEED;
    case EXTERN: j->externs[j->extern_count++] = optarg; return PROCEED;
    case PLUGIN_OPTION: return take_extension_option(option, "compile", &j->extensions);
    default: return take_tree_option(option, &j->load) ? PROCEED : take_setting(option, j);
    }
}

static int parse_options(int argc, char **argv, job *j) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"config", required_argument, NULL, 'c'},
                                            {"name", required_argument, NULL, NAME},
                                            {"strict", no_argument, NULL, STRICT},
                                            {"input", required_argument, NULL, INPUT},
                                            {"library", required_argument, NULL, LIBRARY_OPTION},
                                            {"tree", required_argument, NULL, TREE_OPTION},
                                            {"plugin", required_argument, NULL, PLUGIN_OPTION},
                                            {"extern", required_argument, NULL, EXTERN},
                                            {"robot", required_argument, NULL, ROBOT},
                                            {"heap", required_argument, NULL, HEAP},
                                            {"spare-names", required_argument, NULL, SPARES},
                                            {"plan-nodes", required_argument, NULL, NODES},
                                            {"simulator", no_argument, NULL, SIMULATOR},
                                            {"world", required_argument, NULL, WORLD},
                                            {"seed", required_argument, NULL, SEED},
                                            {0}};
    for (int option; (option = next_option(argc, argv, "ho:c:", options)) != -1;) {
        const int status = take_option(option, j);
        if (status != PROCEED)
            return status;
    }
    j->load.actions = extension_actions(j->extensions);
    j->files.agent = argv[optind];
    if (argc - optind > 1 || (!j->files.agent && !j->files.executor))
        return usage_error("compile", "give one behaviour, or an executor file with -c");
    if (j->files.world && !j->compile.with_simulator)
        return usage_error("compile", "--world needs --simulator");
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
    j->compile.setup = j->has_settings ? j->setup : NULL;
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
             .inputs = allocate((size_t)argc, sizeof *j.inputs),
             .externs = allocate((size_t)argc, sizeof *j.externs),
             .heap_bytes = 4096,
             .spare_names = 4,
             .plan_nodes = 256};
    j.load = reading_options();
    j.load.inputs = j.inputs;
    j.compile = (fsmbot_compile_options){.size = sizeof j.compile,
                                         .write = write_piece,
                                         .data = &j,
                                         .env = &printing_env,
                                         .externs = j.externs};
    int status = parse_options(argc, argv, &j);
    if (status == PROCEED)
        status = compile(&j);
    fsmbot_behaviour_free(j.behaviour);
    fsmbot_setup_free(j.setup);
    free((void *)j.inputs);
    free((void *)j.externs);
    release_tree_options(&j.load);
    close_extensions(j.extensions);
    return status;
}

const command compile_command = {"compile", execute,
                                 "turn a behaviour into C source for a microcontroller"};
