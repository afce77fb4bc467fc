#include "load/behaviour/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

// Signals are short, so a pattern that needs many steps is backtracking. A load may try a few so.
enum { QUICK_MATCH_STEPS = 1000, MAX_MATCH_STEPS = 100000, MAX_SLOW_MATCHES = 200 };
enum { MAX_MATCH_KIB = 4096, MAX_COMPILED_BYTES = 64 << 20 };

static void *allocate(PCRE2_SIZE bytes, void *env) {
    return fsb_reserve(env, bytes, 1);
}

static void release(void *block, void *env) {
    fsb_release(env, block);
}

static bool start(fsb_regex *regex) {
    if (!regex->memory) {
        regex->memory = pcre2_general_context_create(allocate, release, &regex->env);
        if (!regex->memory)
            return false;
        regex->compiler = pcre2_compile_context_create(regex->memory);
        regex->limits = pcre2_match_context_create(regex->memory);
        regex->match = pcre2_match_data_create(1, regex->memory);
        if (regex->limits)
            pcre2_set_heap_limit(regex->limits, MAX_MATCH_KIB);
    }
    return regex->compiler && regex->limits && regex->match;
}

static fsmbot_status explain(int code, char *why, size_t capacity) {
    if (code == PCRE2_ERROR_MATCHLIMIT || code == PCRE2_ERROR_HEAPLIMIT)
        snprintf(why, capacity, "matching it passes the limit on work; do not repeat what repeats");
    else
        pcre2_get_error_message(code, (PCRE2_UCHAR *)why, capacity);
    return code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED ? FSMBOT_E_MEMORY
                                                                           : FSMBOT_E_INPUT;
}

static fsmbot_status compile(fsb_regex *regex, uint32_t id, const char *pattern, char *why,
                             size_t capacity) {
    if (regex->compiled_bytes > MAX_COMPILED_BYTES) {
        snprintf(why, capacity, "the patterns before it take up %d MiB, which is the limit",
                 MAX_COMPILED_BYTES >> 20);
        return FSMBOT_E_INPUT;
    }
    int code;
    PCRE2_SIZE offset;
    size_t size = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED, &code,
                                         &offset, regex->compiler);
    if (!compiled)
        return explain(code, why, capacity);
    pcre2_pattern_info(compiled, PCRE2_INFO_SIZE, &size);
    regex->compiled_bytes += size;
    regex->compiled.items[id] = compiled;
    return FSMBOT_OK;
}

static int match_within(fsb_regex *regex, uint32_t id, const char *signal, uint32_t steps) {
    pcre2_set_match_limit(regex->limits, steps);
    return pcre2_match(regex->compiled.items[id], (PCRE2_SPTR)signal, PCRE2_ZERO_TERMINATED, 0, 0,
                       regex->match, regex->limits);
}

fsmbot_status fsb_regex_match(void *regex, const char *pattern, const char *signal, char *why,
                              size_t capacity) {
    fsb_regex *self = regex;
    const uint32_t id =
        start(self) ? fsb_names_add(&self->patterns, &self->env, pattern) : FSB_NONE;
    if (id == FSB_NONE || (id >= self->compiled.count &&
                           !FSB_EXTEND(&self->env, self->compiled, id + 1 - self->compiled.count)))
        return FSMBOT_E_MEMORY;
    const fsmbot_status status =
        self->compiled.items[id] ? FSMBOT_OK : compile(self, id, pattern, why, capacity);
    if (status != FSMBOT_OK)
        return status;
    int result = match_within(self, id, signal, QUICK_MATCH_STEPS);
    if (result == PCRE2_ERROR_MATCHLIMIT && self->budget->slow_matches < MAX_SLOW_MATCHES) {
        self->budget->slow_matches++;
        result = match_within(self, id, signal, MAX_MATCH_STEPS);
    }
    if (result >= 0)
        return FSMBOT_OK;
    return result == PCRE2_ERROR_NOMATCH ? FSMBOT_NOT_FOUND : explain(result, why, capacity);
}

void fsb_regex_release(fsb_regex *regex) {
    for (uint32_t i = 0; i < regex->compiled.count; i++)
        pcre2_code_free(regex->compiled.items[i]);
    pcre2_match_data_free(regex->match);
    pcre2_match_context_free(regex->limits);
    pcre2_compile_context_free(regex->compiler);
    pcre2_general_context_free(regex->memory);
    fsb_release(&regex->env, (void *)regex->compiled.items);
    fsb_names_release(&regex->patterns, &regex->env);
}
