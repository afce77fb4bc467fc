// PCRE2 as the builder's matcher of signals. A pattern must match a whole signal. Each is compiled
// once, with the host's allocator, and each match has a limit on its work, so no pattern can hang a
// load. Nothing is matched while a behaviour runs.
#ifndef FSB_REGEX_H
#define FSB_REGEX_H

#include "base/names.h"
#include "load/text/loader.h"

// Keeps each compiled pattern, since most machines repeat a few.
typedef struct fsb_regex {
    fsmbot_env env;
    fsb_budget *budget;
    size_t compiled_bytes;
    fsb_names patterns;
    FSB_ARRAY(void *) compiled; // By pattern.
    void *memory, *compiler, *limits, *match;
} fsb_regex;

// An fsmbot_matcher, for an fsb_regex that began with only `env` and `budget` set.
fsmbot_status fsb_regex_match(void *regex, const char *pattern, const char *signal, char *why,
                              size_t capacity);
void fsb_regex_release(fsb_regex *regex);

#endif
