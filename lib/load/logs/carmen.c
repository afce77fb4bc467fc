#include "load/logs/carmen.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/number.h"

#include <string.h>

// The lasers of these logs give 51 m or 82 m for a beam that meets nothing.
#define LONGEST_REACH 50.0
// Their codes for that lie just under the greatest range that they state.
#define TRUSTED_SHARE 0.998
#define LATEST_TIME_S 1e12

enum { EXACT_DIGITS = 15, SHOWN_LENGTH = 24 };

const char *const fsb_carmen_names[] = {"ROBOTLASER0", "ROBOTLASER1", "FLASER",
                                        "ROBOTLASER2", "RLASER",      "PARAM"};

// It reports only its first fault, so a message is read through and judged once.
typedef struct cursor {
    fsb_reporter *reporter;
    const fsb_line *line;
    const char *word, *at; // The start and the end of the latest word.
    bool has_failed;
} cursor;

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool ends_word(char c) {
    return is_blank(c) || c == '\n' || c == '\r' || c == '\0';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool take_word(cursor *c) {
    while (is_blank(*c->at))
        c->at++;
    c->word = c->at;
    while (!ends_word(*c->at))
        c->at++;
    return c->at > c->word;
}

static bool word_is(const cursor *c, const char *text) {
    return strlen(text) == (size_t)(c->at - c->word) && memcmp(c->word, text, strlen(text)) == 0;
}

static fsb_location place_of(const cursor *c) {
    return (fsb_location){c->line->number, (int32_t)(c->word - c->line->start) + 1};
}

static int shown_length(const cursor *c) {
    return c->at - c->word < SHOWN_LENGTH ? (int)(c->at - c->word) : SHOWN_LENGTH;
}

static void report_cut(cursor *c) {
    c->word = c->line->end;
    FSB_ERROR(c->reporter, place_of(c), "truncated",
              "the log is cut short in this line; remove the line to use the rest");
}

// The latest word is not `wanted`.
static double fail(cursor *c, const char *wanted) {
    if (c->has_failed)
        return 0;
    c->has_failed = true;
    if (c->at == c->line->end && c->line->is_unended)
        report_cut(c);
    else if (c->at == c->word)
        FSB_ERROR(c->reporter, place_of(c), "truncated", "the line ends where %s should be",
                  wanted);
    else
        FSB_ERROR(c->reporter, place_of(c), "syntax", "expected %s, not '%.*s'", wanted,
                  shown_length(c), c->word);
    return 0;
}

// Nearly every number is a few digits with a point. Those digits and the power of ten are both
// exact as doubles, so their quotient is the nearest double, as fsb_parse_decimal() would give.
static inline bool take_short_number(cursor *c, double *out) {
    static const double powers[EXACT_DIGITS + 1] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *const word = c->at + (*c->at == ' '), *at = word;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const ptrdiff_t whole = at - word;
    const char *const fraction = at += *at == '.';
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    if (whole == 0 || whole + (at - fraction) > EXACT_DIGITS || !ends_word(*at))
        return false;
    *out = (double)(int64_t)digits / powers[at - fraction];
    c->word = word;
    c->at = at;
    return true;
}

static bool take_any_number(cursor *c, double *out) {
    char text[64];
    if (!take_word(c) || (size_t)(c->at - c->word) >= sizeof text)
        return false;
    memcpy(text, c->word, (size_t)(c->at - c->word));
    text[c->at - c->word] = '\0';
    return fsb_parse_decimal(text, out);
}

static double take_within(cursor *c, double low, double high, const char *wanted) {
    double number;
    const bool is_read = take_short_number(c, &number) || take_any_number(c, &number);
    return is_read && number >= low && number <= high ? number : fail(c, wanted);
}

static double take_number(cursor *c, const char *wanted) {
    return take_within(c, -HUGE_VAL, HUGE_VAL, wanted);
}

static uint32_t take_count(cursor *c, const char *wanted) {
    const double count = take_within(c, 0, FSB_MAX_LOGGED_BEAMS, wanted);
    return (uint32_t)(count == floor(count) ? count : fail(c, wanted));
}

static fsmbot_pose take_pose(cursor *c, const char *wanted) {
    const double x = take_within(c, -1e8, 1e8, wanted), y = take_within(c, -1e8, 1e8, wanted);
    return (fsmbot_pose){x, y, fsb_wrap(take_within(c, -1e8, 1e8, wanted))};
}

// A log that was made from a ROS bag has these among its ranges.
static double spelt_range(cursor *c) {
    static const char *const endless[] = {"inf", "Inf", "Infinity"};
    static const char *const absent[] = {"nan", "-nan", "NaN", "-inf", "-Inf", "-Infinity"};
    for (size_t i = 0; i < FSB_COUNT(endless); i++)
        if (word_is(c, endless[i]))
            return HUGE_VAL;
    for (size_t i = 0; i < FSB_COUNT(absent); i++)
        if (word_is(c, absent[i]))
            return 0;
    return fail(c, "a range");
}

static void take_ranges(cursor *c, fsb_carmen_scan *scan) {
    for (uint32_t i = 0; i < scan->count && !c->has_failed; i++) {
        double range;
        if (!take_short_number(c, &range) && !take_any_number(c, &range))
            range = spelt_range(c);
        scan->points[i] =
            (fsmbot_scan_point){(float)(scan->first_angle + i * scan->step),
                                range < scan->reach ? (float)fsb_max(range, 0) : INFINITY, 0};
    }
}

static double reach_of(double max_range) {
    return max_range >= 0.1 ? fsb_min(max_range * TRUSTED_SHARE, LONGEST_REACH) : LONGEST_REACH;
}

// The old messages state no angles, but the number of beams tells which laser it was. That is surer
// than the parameter, which is only what the laser was asked for.
static double step_degrees_of(uint32_t count, const fsb_carmen_laser *laser) {
    static const struct {
        uint32_t even_count;
        double degrees;
    } known[] = {{180, 1},
                 {360, 0.5},
                 {400, 0.25},
                 {540, 0.5},
                 {720, 0.25},
                 {682, 360.0 / 1024.0},
                 {768, 360.0 / 1024.0}};
    const uint32_t even_count = count - count % 2;
    for (size_t i = 0; i < FSB_COUNT(known); i++)
        if (known[i].even_count == even_count)
            return known[i].degrees;
    return laser->step_degrees > 0 ? laser->step_degrees : 180 / fsb_max(even_count, 1);
}

static void take_old_scan(cursor *c, const fsb_carmen_laser *laser, fsb_carmen_scan *scan) {
    scan->count = take_count(c, "the number of ranges, up to 65536");
    scan->step = step_degrees_of(scan->count, laser) * FSB_DEGREE;
    // With an even number it is the last beam that has been left out.
    scan->first_angle = -floor(scan->count / 2.0) * scan->step;
    scan->reach = reach_of(laser->max_range);
    take_ranges(c, scan);
}

// Early loggers wrote no remission mode, so the count stands in its place.
// The mode is 0, 1 or 2, which no laser has for its number of beams.
static uint32_t take_mode_and_count(cursor *c) {
    const uint32_t first = take_count(c, "the remission mode");
    return first > 2 ? first : take_count(c, "the number of ranges, up to 65536");
}

static void take_new_scan(cursor *c, fsb_carmen_scan *scan) {
    take_number(c, "the laser's type");
    scan->first_angle = take_within(c, -7, 7, "the first angle, in radians");
    take_number(c, "the field of view");
    scan->step = take_within(c, -7, 7, "the angle between beams, in radians");
    scan->reach = reach_of(take_number(c, "the greatest range"));
    take_number(c, "the accuracy");
    scan->count = take_mode_and_count(c);
    take_ranges(c, scan);
    for (uint32_t left = take_count(c, "the number of remissions"); left > 0 && !c->has_failed;
         left--)
        take_number(c, "a remission");
}

// A line that has lost or gained a range would otherwise be faulted for some innocent field.
static void check_size(cursor *c, uint32_t range_count) {
    enum { WORDS_BEFORE = 2, WORDS_AFTER = 9 };
    unsigned left = 0;
    for (cursor rest = *c; take_word(&rest);)
        left++;
    if (c->has_failed || c->line->is_unended || left == WORDS_AFTER)
        return;
    const unsigned taken = WORDS_BEFORE + (unsigned)range_count;
    FSB_ERROR(c->reporter, ((fsb_location){c->line->number, 1}), "wrong-size",
              "a scan of %u ranges has %u words, and this line has %u", (unsigned)range_count,
              taken + WORDS_AFTER, taken + left);
    c->has_failed = true;
}

bool fsb_carmen_read_scan(fsb_reporter *reporter, const fsb_line *line, fsb_carmen_kind kind,
                          const fsb_carmen_laser *laser, fsb_carmen_scan *scan) {
    enum { MOTION_FIELDS = 5 };
    const bool is_old = kind == FSB_FLASER || kind == FSB_RLASER;
    cursor c = {.reporter = reporter, .line = line, .at = line->start};
    take_word(&c);
    if (is_old)
        take_old_scan(&c, laser, scan);
    else
        take_new_scan(&c, scan);
    if (is_old)
        check_size(&c, scan->count);
    scan->laser = take_pose(&c, "the laser's pose");
    scan->robot = take_pose(&c, "the robot's pose");
    for (int i = 0; i < MOTION_FIELDS && !is_old; i++)
        take_number(&c, "a speed or a safety distance");
    scan->time_s = take_within(&c, -LATEST_TIME_S, LATEST_TIME_S, "the time, in seconds");
    if (!take_word(&c))
        fail(&c, "the host's name");
    take_number(&c, "the logger's time");
    if (take_word(&c) && !c.has_failed) {
        FSB_ERROR(reporter, place_of(&c), "syntax", "expected the end of the line, not '%.*s'",
                  shown_length(&c), c.word);
        return false;
    }
    return !c.has_failed;
}

static bool is_name(const cursor *c) {
    for (const char *at = c->word; at < c->at; at++)
        if (!(*at >= 'A' && *at <= 'Z') &&
            (at == c->word || !(is_digit(*at) || *at == '_' || *at == '-')))
            return false;
    return true;
}

// Whether the rest of the line ends as every message does, with a host's name between two times.
static bool has_ending(cursor c) {
    bool is_number[3] = {false, false, false};
    for (cursor ahead = c; take_word(&ahead);) {
        double number;
        is_number[0] = is_number[1];
        is_number[1] = is_number[2];
        is_number[2] = take_any_number(&c, &number);
    }
    return is_number[0] && !is_number[1] && is_number[2];
}

fsb_carmen_kind fsb_carmen_kind_of(fsb_reporter *reporter, const fsb_line *line) {
    cursor c = {.reporter = reporter, .line = line, .at = line->start};
    if (!take_word(&c) || *c.word == '#')
        return FSB_CARMEN_OTHER;
    for (size_t kind = 0; kind < FSB_COUNT(fsb_carmen_names); kind++)
        if (word_is(&c, fsb_carmen_names[kind]))
            return (fsb_carmen_kind)kind;
    if (!is_name(&c))
        FSB_ERROR(reporter, place_of(&c), "syntax",
                  "expected the name of a CARMEN message, such as FLASER, not '%.*s'",
                  shown_length(&c), c.word);
    else if (line->is_unended && !has_ending(c))
        report_cut(&c);
    else
        return FSB_CARMEN_OTHER;
    return FSB_CARMEN_DAMAGED;
}

void fsb_carmen_read_param(const fsb_line *line, fsb_carmen_laser lasers[2]) {
    const struct {
        const char *name;
        double *value, most;
    } params[] = {{"robot_front_laser_max", &lasers[0].max_range, 1e9},
                  {"robot_rear_laser_max", &lasers[1].max_range, 1e9},
                  {"laser_front_laser_resolution", &lasers[0].step_degrees, 360},
                  {"laser_rear_laser_resolution", &lasers[1].step_degrees, 360},
                  {"robot_frontlaser_offset", &lasers[0].offset, 10},
                  {"robot_rearlaser_offset", &lasers[1].offset, 10}};
    cursor c = {.line = line, .at = line->start};
    take_word(&c);
    take_word(&c);
    for (size_t i = 0; i < FSB_COUNT(params); i++) {
        cursor rest = c;
        double value;
        if (word_is(&c, params[i].name) && take_any_number(&rest, &value) &&
            fabs(value) <= params[i].most)
            *params[i].value = value;
    }
}
