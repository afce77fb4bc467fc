// This is the option --set, which gives a behaviour's variables their first values.
#ifndef OVERRIDES_H
#define OVERRIDES_H

#include "common/options.h"

#include <fsmbot/objective.h>

typedef struct override_list {
    fsmbot_override *items; // The owner frees it.
    size_t count;
} override_list;

void add_override(override_list *list, fsmbot_override item);

// Those of the root, as the `inputs` of fsmbot_load_options. Free the list.
const char **overridden_names(const override_list *list);

// For SET_OPTION.
int take_override(void *list, const char *value);

// clang-format off
#define SET_OPTION(list)                                                                           \
    {"--set [SUBTREE::]KEY=VALUE",                                                                 \
     "give a variable its first value (repeatable; all apply, or nothing runs)",                   \
     .take = take_override, .data = (list), .wanted = "KEY=VALUE or SUBTREE::KEY=VALUE"}
// clang-format on

#endif
