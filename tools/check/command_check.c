#include "common/extensions.h"
#include "common/tree_options.h"

#include <stdlib.h>

static const char help[] =
    "usage: fsmbot check [OPTION]... FILE...\n"
    "Checks behaviours, configuration files, scenarios and maps, and the files they name.\n\n"
    "  --strict        treat warnings as errors\n"
    "  --input NAME    a variable that the host will write (repeatable)\n" TREE_OPTIONS_HELP
    "\nBehaviours of your own\n" EXTENSION_OPTIONS_HELP;

typedef struct tally {
    int errors, warnings;
} tally;

static void count_and_print(void *data, const fsmbot_diagnostic *diagnostic) {
    tally *counts = data;
    counts->errors += diagnostic->severity == FSMBOT_SEVERITY_ERROR;
    counts->warnings += diagnostic->severity == FSMBOT_SEVERITY_WARNING;
    print_diagnostic(diagnostic);
}

static fsmbot_status check_file(const char *path, const fsmbot_load_options *options) {
    if (!has_suffix(path, ".scenario.yml"))
        return fsmbot_check_file(path, options, NULL);
    fsmbot_scenario *scenario;
    const fsmbot_status status = fsmbot_scenario_load(path, options, &scenario, NULL);
    fsmbot_scenario_free(scenario);
    return status;
}

static bool check(const char *path, fsmbot_load_options options) {
    tally counts = {0, 0};
    const fsmbot_env env = {.size = sizeof env, .log = count_and_print, .data = &counts};
    options.env = &env;
    const bool is_good = check_file(path, &options) == FSMBOT_OK;
    if (is_good)
        printf("%s: ok", path);
    else
        printf("%s: %d error%s", path, counts.errors, counts.errors == 1 ? "" : "s");
    if (counts.warnings > 0)
        printf(", %d warning%s", counts.warnings, counts.warnings == 1 ? "" : "s");
    putchar('\n');
    fflush(stdout);
    return is_good;
}

static int parse_options(int argc, char **argv, fsmbot_load_options *load, const char **inputs,
                         extensions **own) {
    enum { STRICT = 256, INPUT };
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"strict", no_argument, NULL, STRICT},
                                            {"input", required_argument, NULL, INPUT},
                                            TREE_OPTIONS,
                                            EXTENSION_OPTIONS,
                                            {0}};
    int status = PROCEED;
    for (int option; status == PROCEED && (option = next_option(argc, argv, "h", options)) != -1;)
        switch (option) {
        case 'h': fputs(help, stdout); return EXIT_DONE;
        case STRICT: load->strict = true; break;
        case INPUT: *inputs++ = optarg; break;
        default:
            if (is_extension_option(option))
                status = take_extension_option(option, argv[0], own);
            else if (!take_tree_option(option, load))
                status = EXIT_USAGE;
        }
    if (status != PROCEED)
        return status;
    load->actions = extension_actions(*own);
    return optind < argc ? PROCEED : usage_error(argv[0], "give a file to check");
}

static int execute(int argc, char **argv) {
    const char **inputs = allocate((size_t)argc, sizeof *inputs);
    fsmbot_load_options load = {.size = sizeof load, .inputs = inputs};
    extensions *own = NULL;
    int status = parse_options(argc, argv, &load, inputs, &own);
    if (status == PROCEED) {
        status = EXIT_DONE;
        for (int i = optind; i < argc; i++)
            if (!check(argv[i], load))
                status = EXIT_BAD_INPUT;
    }
    free((void *)inputs);
    release_tree_options(&load);
    close_extensions(own);
    return status;
}

const command check_command = {"check", execute,
                               "find the faults in behaviours, configuration files and maps"};
