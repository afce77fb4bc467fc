// `fsmbot view`: serves the page for a recording.
#include "common/pace.h"
#include "view/viewer.h"

static const char help[] = "usage: fsmbot view [OPTION]... FILE\n"
                           "Shows a recording in a browser, until it is interrupted.\n"
                           "'fsmbot run -d FILE' makes one, and 'fsmbot run --view' shows a run "
                           "live.\n\n" HTTP_OPTIONS_HELP;

static int take_option(int option, http_options *http) {
    if (option != 'h')
        return is_http_option(option) ? take_http_option(option, "view", http) : EXIT_USAGE;
    fputs(help, stdout);
    return EXIT_DONE;
}

static int execute(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, HTTP_OPTIONS, {0}};
    http_options http = {0};
    for (int option; (option = next_option(argc, argv, "h", options)) != -1;) {
        const int status = take_option(option, &http);
        if (status != PROCEED)
            return status;
    }
    if (optind + 1 != argc)
        return usage_error("view", "give one recording");
    catch_interrupts();
    viewer *v = viewer_open(&http);
    const bool is_shown = v && viewer_show(v, argv[optind]);
    if (is_shown)
        viewer_serve(v);
    viewer_close(v);
    return is_shown ? EXIT_INTERRUPTED : EXIT_BAD_INPUT;
}

const command view_command = {"view", execute, "show a recording in a browser"};
