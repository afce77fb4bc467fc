// `fsmbot test`: runs scenario files and prints TAP.
#include "common/outputs.h"
#include "test/sweep.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SEEDS = 10000000, MAX_JOBS = 1024 };

static const char help[] =
    "usage: fsmbot test [OPTION]... PATH...\n"
    "Runs scenario files in the simulator and prints TAP. A folder is searched for "
    "*.scenario.yml.\n\n"
    "      --seeds A-B   run these seeds, or one, in place of each file's own\n"
    "      --junit FILE  also write the results as JUnit XML\n"
    "  -j, --jobs N      threads (default: one for each core)\n"
    "      --library DIR a folder of subtrees and priority lists (repeatable; the first wins)\n"
    "      --strict      warnings in the files that a scenario names are errors too\n"
    "  -h, --help\n\n"
    "Exit status: 0 if every scenario passes, else 1.\n";

static bool parse_seeds(const char *text, sweep_options *options) {
    char first[24] = "";
    const size_t length = strspn(text, "0123456789");
    const char *last = text[length] == '-' ? text + length + 1 : text;
    options->has_seeds = true;
    return length < sizeof first && last[strspn(last, "0123456789")] == '\0' &&
           parse_seed(memcpy(first, text, length), &options->first_seed) &&
           parse_seed(last, &options->last_seed) && options->first_seed <= options->last_seed &&
           options->last_seed - options->first_seed < MAX_SEEDS;
}

static int parse_options(int argc, char **argv, sweep_options *options, const char **libraries,
                         const char **junit) {
    enum { SEEDS = 256, JUNIT, STRICT, LIBRARY };
    static const struct option known[] = {{"seeds", required_argument, NULL, SEEDS},
                                          {"junit", required_argument, NULL, JUNIT},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"strict", no_argument, NULL, STRICT},
                                          {"library", required_argument, NULL, LIBRARY},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    double jobs = cores > 0 ? (double)cores : 1;
    int status = PROCEED;
    for (int option; status == PROCEED && (option = next_option(argc, argv, "j:h", known)) != -1;)
        switch (option) {
        case SEEDS:
            status = expect_option(parse_seeds(optarg, options), argv[0], "--seeds",
                                   "a seed, or a range such as 1-100");
            break;
        case 'j':
            status = expect_option(parse_number(optarg, 1, MAX_JOBS, &jobs), argv[0], "--jobs",
                                   "a number from 1 to 1024");
            break;
        case LIBRARY: *libraries++ = optarg; break;
        case JUNIT: *junit = optarg; break;
        case STRICT: options->load.strict = true; break;
        case 'h': fputs(help, stdout); return EXIT_DONE;
        default: return EXIT_USAGE;
        }
    if (status != PROCEED)
        return status;
    options->jobs = (size_t)jobs;
    return optind < argc ? PROCEED : usage_error(argv[0], "give a scenario file or a folder");
}

// Each finished result has been flushed, and no robot is real, so there is nothing to wind down.
static void on_interrupt(int signal) {
    (void)signal;
    _exit(EXIT_INTERRUPTED);
}

static int run_all(sweeps *all, const sweep_options *options, const char *junit_path) {
    FILE *junit;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    load_sweeps(all, options);
    if (!claim_report(junit_path, JUNIT_REPORT))
        return EXIT_BAD_INPUT;
    printf("TAP version 13\n1..%zu\n", all->count);
    fflush(stdout);
    size_t passed = 0;
    for (size_t i = 0; i < all->count; i++) {
        run_sweep(&all->items[i], options);
        print_tap_result(&all->items[i], i + 1);
        passed += sweep_has_passed(&all->items[i]);
    }
    printf("# %zu of %zu scenarios passed\n", passed, all->count);
    if (!open_output(junit_path, &junit))
        return EXIT_FAULT;
    if (junit)
        write_junit(junit, all);
    if (!close_output(junit_path, &junit))
        return EXIT_FAULT;
    return passed == all->count ? EXIT_DONE : EXIT_BAD_INPUT;
}

static int execute(int argc, char **argv) {
    const char **libraries = allocate((size_t)argc, sizeof *libraries);
    sweep_options options = {.load = reading_options()};
    options.load.libraries = libraries;
    const char *junit = NULL;
    int status = parse_options(argc, argv, &options, libraries, &junit);
    sweeps all = {0};
    for (int i = optind; status == PROCEED && i < argc; i++)
        if (!find_scenarios(&all, argv[i]))
            status = EXIT_BAD_INPUT;
    if (status == PROCEED)
        status = run_all(&all, &options, junit);
    free_sweeps(&all);
    free((void *)libraries);
    return status;
}

const command test_command = {"test", execute, "run scenario tests in the simulator"};
