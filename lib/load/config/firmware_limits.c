#include "load/config/firmware_limits.h"

#include "base/format.h"
#include "script/convert.h"

#include <string.h>

typedef struct limits {
    int32_t min, max;
} limits;

// clang-format off
#define ANGLE {0, FSB_MAX_TURN_ANGLE}
#define HEAD {-90, 90}
#define INTERVAL {1, FSB_MAX_INTERVAL_MS}
#define GAIN {0, 2000000}
// clang-format on

enum { MAX_LIMITED = 3 };

typedef struct command_rule {
    const char *name;
    size_t count, later_count; // Of arguments; the second from firmware 0.10.0 on.
    limits ranges[MAX_LIMITED];
} command_rule;

static const command_rule commands[] = {{"cc", 3, 3, {ANGLE, ANGLE, {0, FSB_MAX_TURN_PPS}}},
                                        {"ch", 2, 2, {HEAD, HEAD}},
                                        {"ci", 2, 2, {INTERVAL, INTERVAL}},
                                        {"cs", 1, 1, {{1, 10000}}},
                                        {"fl", 2, 2, {GAIN, GAIN}},
                                        {"fr", 2, 2, {GAIN, GAIN}},
                                        {"sc", 1, 1, {HEAD}},
                                        {"tcsl", 8, 12, {{0}}},
                                        {"tcsr", 8, 12, {{0}}}};

static const struct {
    const char *key;
    limits range;
} settings_keys[] = {{"tau", {1, 10000}},
                     {"asr", {1, 16383}},
                     {"lambdaFactor", {0, 100}},
                     {"maxPulseInterval", {1, 10000}},
                     {"delayedInterval", {1, 10000}},
                     {"minRotRange", ANGLE},
                     {"maxRotRange", ANGLE},
                     {"maxRotPps", {0, FSB_MAX_TURN_PPS}},
                     {"maxSpeed", {0, FSB_MAX_PPS}},
                     {"haltDistance", {0, FSB_MAX_GOAL_PULSES}},
                     {"decelerateDistance", {0, FSB_MAX_GOAL_PULSES}},
                     {"sendInterval", INTERVAL},
                     {"scanInterval", INTERVAL},
                     {"minHeadDir", HEAD},
                     {"maxHeadDir", HEAD}};

static void check_arguments(fsb_reporter *reporter, const fsb_doc_node *command,
                            const command_rule *rule) {
    size_t count = 0;
    for (const char *at = command->text + strlen(rule->name); *at; count++) {
        char word[32];
        const size_t length = strcspn(++at, ", ");
        fsb_format(word, sizeof word, "%.*s", (int)length, at);
        at += length;
        const bool is_limited = count < MAX_LIMITED && rule->ranges[count].max > 0;
        const limits range = is_limited ? rule->ranges[count] : (limits){INT32_MIN, INT32_MAX};
        int64_t value;
        if (!fsb_parse_integer(word, &value))
            FSB_ERROR(reporter, command->location, "bad-value",
                      "argument %zu of '%s' must be a whole number, not '%s'", count + 1,
                      rule->name, word);
        else if (value < range.min || value > range.max)
            FSB_ERROR(reporter, command->location, "out-of-range",
                      "argument %zu of '%s' is %s, and the firmware takes from %d to %d", count + 1,
                      rule->name, word, (int)range.min, (int)range.max);
    }
    if (count != rule->count && count != rule->later_count)
        FSB_ERROR(reporter, command->location, "bad-value",
                  "'%s' has %zu argument%s, and takes %zu%s", rule->name, count,
                  count == 1 ? "" : "s", rule->count,
                  rule->count == rule->later_count ? "" : ", or 12 from firmware 0.10.0 on");
}

void fsb_check_firmware_command(fsb_reporter *reporter, const fsb_doc_node *command) {
    const size_t length = strcspn(command->text, ", ");
    for (size_t i = 0; i < FSB_COUNT(commands); i++)
        if (strlen(commands[i].name) == length &&
            strncmp(commands[i].name, command->text, length) == 0)
            check_arguments(reporter, command, &commands[i]);
}

int32_t fsb_take_firmware_setting(fsb_section *settings, const fsb_doc_node *key) {
    limits range = {INT32_MIN, INT32_MAX};
    fsb_suggestion suggestion = {.word = key->text};
    for (size_t i = 0; i < FSB_COUNT(settings_keys); i++) {
        fsb_suggestion_offer(&suggestion, settings_keys[i].key);
        if (strcmp(settings_keys[i].key, key->text) == 0)
            range = settings_keys[i].range;
    }
    if (suggestion.is_typo && strcmp(suggestion.best, key->text) != 0)
        FSB_ERROR(settings->reporter, key->location, "unknown-key",
                  "the firmware has no setting '%.60s'%s", key->text,
                  fsb_suggestion_hint(&suggestion));
    int32_t value = 0;
    fsb_take_count(settings, key->text, range.min, range.max, &value);
    return value;
}
