#include "common/overrides.h"

#include <string.h>

void add_override(override_list *list, fsmbot_override item) {
    list->items = reallocate(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
}

const char **overridden_names(const override_list *list) {
    const char **names = allocate(list->count + 1, sizeof *names), **next = names;
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].subtree && list->items[i].key[0])
            *next++ = list->items[i].key;
    return names;
}

int take_override(void *list, const char *value) {
    char *text = (char *)value; // It is an argument of the program, which may be cut up in place.
    char *equals = strchr(text, '=');
    if (!equals)
        return BAD_VALUE;
    *equals = '\0';
    char *colons = strstr(text, "::");
    if (colons)
        *colons = '\0';
    add_override(list,
                 (fsmbot_override){colons ? text : NULL, colons ? colons + 2 : text, equals + 1});
    return PROCEED;
}
