#include "common/cli.h"

#include <stdlib.h>

static const char help[] = "usage: fsmbot nodes\n"
                           "Prints the built-in nodes as a TreeNodesModel, for Groot2 to import.\n";

static int execute(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    const int option = next_option(argc, argv, "h", options);
    if (option == 'h')
        fputs(help, stdout);
    if (option != -1)
        return option == 'h' ? EXIT_DONE : EXIT_USAGE;
    if (optind < argc)
        return usage_error(argv[0], "it takes no file");
    const size_t size = fsmbot_tree_model(NULL, NULL, 0) + 1;
    char *text = allocate(size, 1);
    fsmbot_tree_model(NULL, text, size);
    fputs(text, stdout);
    free(text);
    return EXIT_DONE;
}

const command nodes_command = {"nodes", execute,
                               "list the nodes that a tree can use, for an editor"};
