#include "dry_run/script_file.h"

#include "common/cli.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_TICK_MS = 100, MAX_TICKS = 1000000, MAX_TICK_MS = 1000000000 };

// Finding the place of each takes a pass over the file.
enum { MAX_WARNINGS = 20 };

const char *script_place(const script *s, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = s->input.text; (at = strchr(at, '"')); at++)
        if (strncmp(at + 1, word, length) == 0 && at[length + 1] == '"')
            return at;
    return s->input.text;
}

static bool refuse(const script *s, const char *key, const char *wanted) {
    return refuse_at(&s->input, script_place(s, key), "bad-value", "'%.60s' must be %s", key,
                     wanted);
}

static bool read_count(const script *s, const char *key, int64_t most, int64_t *out) {
    const json_t *value = json_object_get(s->root, key);
    double number = !value ? (double)*out : json_is_number(value) ? json_number_value(value) : -1;
    if (json_is_string(value) && !parse_number(json_string_value(value), 0, (double)most, &number))
        number = -1;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from 0 to %lld", (long long)most);
    if (number < 0 || number > (double)most || number != floor(number))
        return refuse(s, key, wanted);
    *out = (int64_t)number;
    return true;
}

static bool read_object(const script *s, const char *key, json_t **out) {
    *out = json_object_get(s->root, key);
    return !*out || json_is_object(*out) || refuse(s, key, "an object");
}

static bool read_fallback(script *s) {
    const json_t *given = json_object_get(s->root, "default");
    s->fallback = json_string_value(given);
    return !given || (s->fallback && status_named(s->fallback) != FSMBOT_IDLE) ||
           refuse(s, "default", "SUCCESS, FAILURE, RUNNING or SKIPPED");
}

static bool is_word_list(const json_t *words) {
    size_t index;
    const json_t *word;
    json_array_foreach(words, index, word)
        if (!json_is_string(word) && !json_is_null(word))
            return false;
    return json_array_size(words) > 0 || json_is_string(words);
}

static bool check_leaves(const script *s) {
    const char *name;
    json_t *words;
    json_object_foreach(s->leaves, name, words)
        if (!is_word_list(words))
            return refuse(s, name, "a list of statuses or signals that is not empty");
    return true;
}

// A test may keep its expectations in the same file, so a key is refused only if it begins as a
// known one does, and that one is absent.
static bool check_keys(const script *s) {
    static const char *const known[] = {"ticks", "tick_ms", "leaves", "default", "inputs"};
    const char *key;
    json_t *value;
    int warnings = 0;
    json_object_foreach(s->root, key, value) {
        const char *meant = NULL;
        size_t i = 0;
        for (; i < COUNT(known) && strcmp(key, known[i]) != 0; i++)
            if (!meant && strncasecmp(key, known[i], 3) == 0 && !json_object_get(s->root, known[i]))
                meant = known[i];
        if (i == COUNT(known) && meant)
            return refuse_at(&s->input, script_place(s, key), "unknown-key",
                             "a script has no key '%.60s'; did you mean '%s'?", key, meant);
        fsmbot_diagnostic warning = {.severity = FSMBOT_SEVERITY_WARNING, .code = "unknown-key"};
        snprintf(warning.text, sizeof warning.text,
                 "a script has no key '%.60s'; it has ticks, tick_ms, leaves, default and inputs",
                 key);
        if (i == COUNT(known) && warnings++ < MAX_WARNINGS)
            report_at(&s->input, script_place(s, key), warning);
    }
    return true;
}

static bool refuse_syntax(const text_input *input, const json_error_t *error) {
    const char *at = input->text + (error->position > 0 ? error->position - 1 : 0), *word = at;
    while (word > input->text && (isalnum((unsigned char)word[-1]) || strchr(",.", word[-1])))
        word--;
    if (json_error_code(error) == json_error_duplicate_key)
        return refuse_at(input, at, "json-syntax", "this key is given twice");
    if (json_error_code(error) == json_error_end_of_input_expected)
        return refuse_at(input, at, "json-syntax", "a second value begins here; a file holds one");
    if (isdigit((unsigned char)*word) && isalnum((unsigned char)*at))
        return refuse_at(input, word, "json-syntax",
                         "a number has no unit, and a point in place of a decimal comma");
    return refuse_at(input, at, "json-syntax", "%s", error->text);
}

static bool parse(script *s) {
    json_error_t error;
    s->root = json_loads(s->input.text, JSON_REJECT_DUPLICATES, &error);
    return s->root ? check_keys(s) : refuse_syntax(&s->input, &error);
}

bool script_load(script *s, const char *path) {
    *s = (script){.ticks = -1, .tick_ms = DEFAULT_TICK_MS};
    return open_text(&s->input, path) && parse(s) && read_count(s, "ticks", MAX_TICKS, &s->ticks) &&
           read_count(s, "tick_ms", MAX_TICK_MS, &s->tick_ms) && read_fallback(s) &&
           read_object(s, "leaves", &s->leaves) && read_object(s, "inputs", &s->inputs) &&
           check_leaves(s);
}

void script_release(script *s) {
    json_decref(s->root);
    close_text(&s->input);
}
