// `fsmbot objective`: lists a library's Objectives, or does one on the simulated robot.
#include "objective/objective_server.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: fsmbot objective --library DIR [OPTION]... [NAME]\n"
    "Does an Objective on a simulated robot and prints its status as JSON. With no NAME, lists\n"
    "the Objectives. The exit status is 0 only if it succeeds.\n\n"
    "  --set [SUBTREE::]KEY=VALUE  override an entry (repeatable; all apply, or nothing runs)\n"
    "  -t, --time SECONDS      robot time after which it is cancelled (default: "
    "3600)\n" OBJECTIVE_SERVER_OPTIONS_HELP;

enum { SET = OBJECTIVE_SERVER_OPTION_END };

typedef struct request {
    const char *name;
    fsmbot_override *overrides;
    size_t override_count;
    double seconds;
} request;

static int take_override(request *r) {
    char *equals = strchr(optarg, '=');
    if (!equals)
        return expect_option(false, "objective", "--set", "KEY=VALUE or SUBTREE::KEY=VALUE");
    *equals = '\0';
    char *colons = strstr(optarg, "::");
    if (colons)
        *colons = '\0';
    r->overrides = reallocate(r->overrides, r->override_count + 1, sizeof *r->overrides);
    r->overrides[r->override_count++] =
        (fsmbot_override){colons ? optarg : NULL, colons ? colons + 2 : optarg, equals + 1};
    return PROCEED;
}

static int take_option(int option, request *r, objective_server *s) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case 't':
        return expect_option(parse_number(optarg, 0, 1e12, &r->seconds), "objective", "--time",
                             "a number of seconds");
    case SET: return take_override(r);
    default: return take_objective_server_option(option, "objective", s);
    }
}

static int list(const objective_server *s) {
    fsmbot_diagnostic error;
    json_t *objectives = objectives_json(s, &error);
    if (!objectives) {
        print_diagnostic(&error);
        return EXIT_BAD_INPUT;
    }
    print_json(objectives);
    return EXIT_DONE;
}

static int perform(objective_server *s, const request *r) {
    const fsmbot_objective *objective = fsmbot_executive_objective(s->executive);
    fsmbot_diagnostic error;
    if (fsmbot_executive_load(s->executive, r->name, r->overrides, r->override_count, &error) !=
        FSMBOT_OK) {
        print_diagnostic(&error);
        return EXIT_BAD_INPUT;
    }
    while (objective->outcome == FSMBOT_RUNNING && (double)s->now_ms <= r->seconds * 1000 &&
           !is_interrupted())
        step_objective_server(s, s->setup->sim->interval_ms);
    fsmbot_executive_cancel(s->executive);
    print_json(status_json(s));
    return objective->outcome == FSMBOT_SUCCESS ? EXIT_DONE
           : is_interrupted()                   ? EXIT_INTERRUPTED
                                                : EXIT_FAULT;
}

static int execute(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"time", required_argument, NULL, 't'},
                                            {"set", required_argument, NULL, SET},
                                            OBJECTIVE_SERVER_OPTIONS,
                                            {0}};
    request r = {.seconds = 3600};
    objective_server s = {0};
    int status = PROCEED;
    for (int option;
         status == PROCEED && (option = next_option(argc, argv, "hc:t:", options)) != -1;)
        status = take_option(option, &r, &s);
    r.name = optind < argc ? argv[optind] : NULL;
    if (status == PROCEED && optind + 1 < argc)
        status = usage_error("objective", "unexpected '%s'; quote a name that has spaces",
                             argv[optind + 1]);
    if (status == PROCEED)
        status = open_objective_server("objective", &s);
    if (status == PROCEED)
        status = r.name ? perform(&s, &r) : list(&s);
    close_objective_server(&s);
    free(r.overrides);
    return status;
}

const command objective_command = {"objective", execute, "list Objectives, or do one"};
