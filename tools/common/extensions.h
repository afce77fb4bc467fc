// Behaviours that the command line adds: plugins, and leaves that are other processes.
#ifndef EXTENSIONS_H
#define EXTENSIONS_H

#include "common/cli.h"

enum { PLUGIN_OPTION = 768, LEAF_OPTION, LEAF_TIMEOUT_OPTION };

// clang-format off
#define EXTENSION_OPTIONS                               \
    {"plugin", required_argument, NULL, PLUGIN_OPTION}, \
    {"leaf", required_argument, NULL, LEAF_OPTION},     \
    {"leaf-timeout", required_argument, NULL, LEAF_TIMEOUT_OPTION}

#define EXTENSION_OPTIONS_HELP                                                                    \
    "  --plugin FILE.so        add the actions of a shared object (repeatable)\n"                 \
    "  --leaf NAME=COMMAND     add a leaf that is a process speaking JSON lines (repeatable)\n"   \
    "  --leaf-timeout SECONDS  how long such a process may be silent (default: 10)\n"
// clang-format on

// Start with a NULL pointer, which every function accepts.
typedef struct extensions extensions;

bool is_extension_option(int option);

// PROCEED, or the exit status of a fault that has been printed. `name` is the command's.
int take_extension_option(int option, const char *name, extensions **e);

// For fsmbot_load_options. Ask after the last option.
const fsmbot_action *const *extension_actions(const extensions *e);

// Call before each step. While a process is at work, it waits up to `patience_ms` for news: a
// simulation that runs flat out passes its step, so as not to outrun the process, and others 0.
void pump_extensions(extensions *e, int64_t patience_ms);

// Ends the processes. Free the runs and the behaviours first.
void close_extensions(extensions *e);

#endif
