#include "plan/scen.h"

#include "common/text_input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH, HEIGHT, START_X, START_Y, GOAL_X, GOAL_Y, OPTIMUM, NUMBERS };

// A stretch of the file.
typedef struct span {
    const char *at, *end;
} span;

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

// It is empty once the line is.
static span take_last_word(span *line) {
    while (line->end > line->at && is_blank(line->end[-1]))
        line->end--;
    const char *end = line->end;
    while (line->end > line->at && !is_blank(line->end[-1]))
        line->end--;
    return (span){line->end, end};
}

static bool read_number(const text_input *input, span word, bool is_whole, double *out) {
    char *end;
    *out = strtod(word.at, &end);
    return (end == word.end && *out >= 0 && *out <= 1e12 && (!is_whole || *out == floor(*out))) ||
           refuse_at(input, word.at, "bad-value", "this must be a %snumber, 0 or more, not '%.*s'",
                     is_whole ? "whole " : "", (int)fmin(40, (double)(word.end - word.at)),
                     word.at);
}

// The map's name may hold spaces, so the numbers are taken from the end.
static bool read_query(const text_input *input, span line, int32_t width, int32_t height,
                       scen_query *query) {
    span words[NUMBERS];
    double n[NUMBERS];
    for (int field = NUMBERS - 1; field >= 0; field--)
        words[field] = take_last_word(&line);
    take_last_word(&line);
    const span before_name = take_last_word(&line);
    if (before_name.at == before_name.end)
        return refuse_at(input, line.at, "syntax",
                         "a query has nine fields: bucket, map, width, height, start x and y, "
                         "goal x and y, optimum");
    for (int field = 0; field < NUMBERS; field++)
        if (!read_number(input, words[field], field != OPTIMUM, &n[field]))
            return false;
    if (n[WIDTH] != width || n[HEIGHT] != height)
        return refuse_at(input, words[WIDTH].at, "wrong-size",
                         "this query is for a map of %.0f x %.0f cells, and the map has %d x %d",
                         n[WIDTH], n[HEIGHT], width, height);
    *query = (scen_query){
        {n[START_X] + 0.5, n[START_Y] + 0.5}, {n[GOAL_X] + 0.5, n[GOAL_Y] + 0.5}, n[OPTIMUM]};
    return true;
}

// The first line from `at` on that is not blank. It is empty at the end of the file.
static span next_line(const char *at) {
    at += strspn(at, " \t\n");
    return (span){at, at + strcspn(at, "\n")};
}

static bool is_version_line(span line) {
    return strncmp(line.at, "version", strlen("version")) == 0;
}

static bool read_queries(const text_input *input, int32_t width, int32_t height, scen *out) {
    span line = next_line(input->text);
    if (!is_version_line(line) || strtod(line.at + strlen("version"), NULL) != 1)
        return refuse_at(input, line.at, "syntax",
                         "a scenario file begins with the line 'version 1'");
    for (line = next_line(line.end); *line.at; line = next_line(line.end)) {
        if (is_version_line(line))
            return refuse_at(input, line.at, "syntax",
                             "a second list of queries begins here; a file holds one");
        if ((out->count & (out->count + 1)) == 0)
            out->queries = reallocate(out->queries, 2 * out->count + 1, sizeof *out->queries);
        if (!read_query(input, line, width, height, &out->queries[out->count++]))
            return false;
    }
    return out->count > 0 || refuse_at(input, input->text, "empty-file", "the file holds no query");
}

bool load_scen(const char *path, int32_t width, int32_t height, scen *out) {
    text_input input;
    *out = (scen){0};
    const bool is_well = open_text(&input, path) && read_queries(&input, width, height, out);
    close_text(&input);
    return is_well;
}
