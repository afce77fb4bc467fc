// Extensions are the actions that the command line adds: those of plugins, and leaves that are
// other processes. A plugin is loaded as its option is read, and is never unloaded. No two added
// actions have the same name.
#ifndef EXTENSIONS_H
#define EXTENSIONS_H

#include "common/options.h"

// Start with a NULL pointer, which every function accepts.
typedef struct extensions extensions;

// For the rows below. Each is passed the address of that pointer.
int take_plugin(void *pointer, const char *path);
int take_leaf(void *pointer, const char *value);
int take_leaf_timeout(void *pointer, const char *value);

// clang-format off
#define EXTENSION_OPTIONS(pointer)                                                                 \
    {"--plugin FILE.so", "add the actions of a shared object (repeatable)",                        \
     .take = take_plugin, .data = (pointer)},                                                      \
    {"--leaf NAME=COMMAND", "add a leaf that is a process speaking JSON lines (repeatable)",       \
     .take = take_leaf, .data = (pointer), .wanted = "NAME=COMMAND"},                              \
    {"--leaf-timeout SECONDS", "how long such a process may be silent (default: 10)",              \
     .take = take_leaf_timeout, .data = (pointer), .wanted = "a number of seconds above 0"}
// clang-format on

// For fsmbot_load_options. Ask after the last option.
const fsmbot_action *const *extension_actions(const extensions *e);

// Call before each step. While a process is at work, it waits up to `patience_ms` for news: a
// simulation that runs flat out passes its step, so as not to outrun the process, and others 0.
void pump_extensions(extensions *e, int64_t patience_ms);

// Ends the processes. Free the runs and the behaviours first.
void close_extensions(extensions *e);

// These two also serve for a driver.

// dlopen() of the file at `path`. NULL on failure, and dlerror() says why.
void *open_shared_object(const char *path);

// For a struct of a shared object that begins with its size. PROCEED, or the status to exit with.
int check_entry(const void *entry, size_t known_size, const char *path);

#endif
