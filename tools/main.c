// The `fsmbot` command. It hands its arguments to the command that the first of them names, each of
// which has a folder of its own. A result that could not be written to standard output is a
// failure.
#include "common/cli.h"

#include <string.h>

// The build lists the commands, since some need optional libraries.
#define COMMAND(name) extern const command name##_command;
COMMANDS
#undef COMMAND

#define COMMAND(name) &name##_command,
static const command *const commands[] = {COMMANDS};

static void print_help(FILE *to) {
    fputs("usage: fsmbot COMMAND [OPTION]...\n\n", to);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'fsmbot COMMAND --help' lists a command's options.\n"
          "Exit status: 0 done, 1 bad input or no path, 2 wrong usage, 3 failure while running,\n"
          "130 interrupted.\n",
          to);
}

static int dispatch(int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcmp(first, commands[i]->name) == 0) {
            command_name = commands[i]->name;
            return commands[i]->run(argc - 1, argv + 1);
        }
    if (strcmp(first, "-h") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "help") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(first, "-v") == 0 || strcmp(first, "--version") == 0) {
        print_version();
        return EXIT_DONE;
    }
    if (argc > 1)
        fprintf(stderr, "fsmbot: unknown command '%s'\n", first);
    print_help(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    input_error("cannot write to standard output");
    return EXIT_FAULT;
}
