// `fsmbot serve`: steps a simulated robot in real time, and answers requests between steps.
#include "objective/objective_server.h"
#include "serve/routes.h"

#include <math.h>

static const char help[] =
    "usage: fsmbot serve --library DIR [OPTION]...\n"
    "Does Objectives on a simulated robot as HTTP clients ask: GET /objectives,\n"
    "POST /do_objective, GET /status and POST /cancel.\n\n" HTTP_OPTIONS_HELP
    "  --speed X               run at X times real time (default: "
    "1)\n" OBJECTIVE_SERVER_OPTIONS_HELP;

enum { SPEED = OBJECTIVE_SERVER_OPTION_END, MAX_WAIT_MS = 100 };

typedef struct service {
    objective_server objective_server;
    http_options http;
    double speed;
} service;

static int take_option(int option, service *s) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case SPEED:
        return expect_option(parse_number(optarg, 1e-6, 1e6, &s->speed), "serve", "--speed",
                             "a number above 0");
    default:
        return is_http_option(option)
                   ? take_http_option(option, "serve", &s->http)
                   : take_objective_server_option(option, "serve", &s->objective_server);
    }
}

static bool can_read_library(const objective_server *s) {
    fsmbot_diagnostic error;
    json_t *objectives = objectives_json(s, &error);
    const bool can_read = objectives;
    if (!can_read)
        print_diagnostic(&error);
    json_decref(objectives);
    return can_read;
}

static int serve(service *s) {
    http_server *server = can_read_library(&s->objective_server)
                              ? http_open(&s->http, objective_routes, NULL, &s->objective_server)
                              : NULL;
    if (!server)
        return EXIT_BAD_INPUT;
    http_announce(server);
    const double period = (double)s->objective_server.setup->sim->interval_ms / 1000 / s->speed;
    for (double due = wall_seconds(); !is_interrupted();) {
        const double wait_ms = ceil((due - wall_seconds()) * 1000);
        http_serve(server, (int32_t)fmin(fmax(wait_ms, 0), MAX_WAIT_MS));
        if (wall_seconds() >= due) {
            step_objective_server(&s->objective_server, 0);
            // Time lost to a stall is not made up in a rush.
            due = fmax(due + period, wall_seconds() - MAX_WAIT_MS / 1000.0);
        }
    }
    http_close(server);
    return EXIT_INTERRUPTED;
}

static int execute(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"speed", required_argument, NULL, SPEED},
                                            HTTP_OPTIONS,
                                            OBJECTIVE_SERVER_OPTIONS,
                                            {0}};
    service s = {.speed = 1};
    int status = PROCEED;
    for (int option; status == PROCEED && (option = next_option(argc, argv, "hc:", options)) != -1;)
        status = take_option(option, &s);
    if (status == PROCEED && optind < argc)
        status =
            usage_error("serve", "unexpected '%s'; a folder goes after --library", argv[optind]);
    if (status == PROCEED)
        status = open_objective_server("serve", &s.objective_server);
    if (status == PROCEED)
        status = serve(&s);
    close_objective_server(&s.objective_server);
    return status;
}

const command serve_command = {"serve", execute, "do Objectives as HTTP clients ask"};
