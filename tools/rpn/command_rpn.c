// `fsmbot rpn` runs its arguments as an RPN program, and prints the variables that it leaves.
#include "common/cli.h"
#include "common/json.h"

#include <string.h>

static const char help[] =
    "usage: fsmbot rpn TOKEN...\n"
    "Runs an RPN program and prints its variables as JSON.\n\n"
    "Operators: add sub mul div neg get put swap time. Any other token is a\n"
    "number or text. Example: fsmbot rpn aKey 1 2 add put\n";

// No getopt here: -1 is a token.
static int execute(int argc, char **argv) {
    if (argc == 2 && (strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "--help") == 0)) {
        fputs(help, stdout);
        return EXIT_DONE;
    }
    const int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    if (first == argc)
        return usage_error("give the program's tokens");
    fsmbot_rpn *rpn;
    if (fsmbot_rpn_new(NULL, NULL, &rpn, NULL) != FSMBOT_OK)
        return input_error("out of memory");
    fsmbot_diagnostic error;
    const bool has_run = fsmbot_rpn_compile(rpn, (const char *const *)argv + first,
                                            (size_t)(argc - first), &error) == FSMBOT_OK &&
                         fsmbot_rpn_run(rpn, 0, &error) == FSMBOT_OK;
    if (has_run) {
        print_json(store_json(fsmbot_rpn_store(rpn)));
    } else {
        snprintf(error.file, sizeof error.file, "<tokens>");
        print_diagnostic(&error);
    }
    fsmbot_rpn_free(rpn);
    return has_run ? EXIT_DONE : EXIT_BAD_INPUT;
}

const command rpn_command = {"rpn", execute, "evaluate an RPN program"};
