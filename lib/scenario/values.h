// How a scenario file spells areas and values, and how a message quotes them.
//
// A value is a number or a flag if its text spells one, whether or not it is quoted. Each reader
// reports what is wrong and returns false. A line of a message is cut to fit its buffer.
#ifndef FSB_VALUES_H
#define FSB_VALUES_H

#include "load/config/keys.h"

#include <fsmbot/sim.h>
#include <fsmbot/store.h>

// Two opposite corners, as [x1, y1, x2, y2].
bool fsb_read_area(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                   fsmbot_area *out);

// A number, true or false, text, or a point.
bool fsb_read_value(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                    fsmbot_value *out);

// A number, or true or false for 1 or 0.
bool fsb_read_quantity(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                       double *out);

// Text in a fixed buffer, cut to fit.
typedef struct fsb_line {
    char *text;
    size_t capacity;
} fsb_line;

void fsb_append(fsb_line line, const char *format, ...) FSB_PRINTF(2, 3);
void fsb_append_number(fsb_line line, double number);
// In YAML's flow style, without the outermost braces.
void fsb_append_doc_node(fsb_line line, const fsb_doc_node *node);

// A number or a flag if `text` spells one, be it quoted or not; or else the text.
fsmbot_value fsb_value_spelled(const char *text);

#endif
