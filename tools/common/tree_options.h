// The options of every command that reads trees.
#ifndef TREE_OPTIONS_H
#define TREE_OPTIONS_H

#include "common/cli.h"

enum { LIBRARY_OPTION = 512, TREE_OPTION, STUB_UNKNOWN_OPTION };

// clang-format off
#define TREE_OPTIONS                                      \
    {"library", required_argument, NULL, LIBRARY_OPTION}, \
    {"tree", required_argument, NULL, TREE_OPTION},       \
    {"stub-unknown", no_argument, NULL, STUB_UNKNOWN_OPTION}

#define TREE_OPTIONS_HELP                                                                  \
    "  --library DIR   a folder in which subtrees are found (repeatable; the first wins)\n" \
    "  --tree ID       the tree to use, in place of the file's main one\n"                 \
    "  --stub-unknown  take unknown nodes of a tree as the host's own\n"
// clang-format on

// False if the option is none of these.
bool take_tree_option(int option, fsmbot_load_options *load);
void release_tree_options(fsmbot_load_options *load);

// "IDLE", "RUNNING", "SUCCESS", "FAILURE" or "SKIPPED".
const char *status_name(int32_t status);

// FSMBOT_IDLE if the word is no status.
int32_t status_named(const char *word);

#endif
