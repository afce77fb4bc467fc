// `fsmbot nodes` prints the library's own model of the nodes that a tree can use.
#include "common/options.h"

#include <stdlib.h>

static int execute(int argc, char **argv) {
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot nodes\n"
                  "Prints the built-in nodes as a TreeNodesModel, for Groot2 to import.\n"),
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    if (optind < argc)
        return usage_error("it takes no file");
    const size_t size = fsmbot_tree_model(NULL, NULL, 0) + 1;
    char *text = allocate(size, 1);
    fsmbot_tree_model(NULL, text, size);
    fputs(text, stdout);
    free(text);
    return EXIT_DONE;
}

const command nodes_command = {"nodes", execute,
                               "list the nodes that a tree can use, for an editor"};
