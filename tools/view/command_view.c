// `fsmbot view` serves the page for a recording, until it is interrupted.
#include "view/viewer.h"

static int execute(int argc, char **argv) {
    http_options http = {0};
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot view [OPTION]... FILE\n"
                  "Shows a recording in a browser, until it is interrupted.\n"
                  "'fsmbot run -d FILE' makes one, and 'fsmbot run --view' shows a run live.\n\n"),
        HTTP_OPTIONS(&http),
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    if (optind + 1 != argc)
        return usage_error("give one recording");
    catch_interrupts();
    viewer *v = viewer_open(&http);
    const bool is_shown = v && viewer_show(v, argv[optind]);
    if (is_shown)
        viewer_serve(v);
    viewer_close(v);
    return is_shown ? EXIT_INTERRUPTED : EXIT_BAD_INPUT;
}

const command view_command = {"view", execute, "show a recording in a browser"};
