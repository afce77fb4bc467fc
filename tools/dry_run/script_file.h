// This reads and checks the script of a dry run. jansson keeps no places, so a diagnostic finds its
// line by searching the text for the word that it is about.
#ifndef SCRIPT_FILE_H
#define SCRIPT_FILE_H

#include "common/text_input.h"

#include <jansson.h>

typedef struct script {
    text_input input;
    json_t *root;
    json_t *leaves, *inputs; // In `root`, or NULL.
    const char *fallback;    // The status of leaves that are not listed, or NULL.
    int64_t ticks, tick_ms;
} script;

// Says what is wrong and returns false. The caller releases it either way.
bool script_load(script *s, const char *path);
void script_release(script *s);

// Where `word` first stands in quotes, since jansson keeps no places; or else the start.
const char *script_place(const script *s, const char *word);

#endif
