#include "scenario/values.h"

#include "base/format.h"
#include "base/maths.h"
#include "base/number.h"
#include "base/value_parsing.h"
#include "sim/shapes.h"

#include <string.h>

bool fsb_read_area(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                   fsmbot_area *out) {
    double c[4];
    if (!fsb_read_numbers(reporter, node, title, c, 4))
        return false;
    *out = (fsmbot_area){{fsb_min(c[0], c[2]), fsb_min(c[1], c[3])},
                         {fsb_max(c[0], c[2]), fsb_max(c[1], c[3])}};
    if (!fsb_is_valid_area(out))
        FSB_ERROR(reporter, node->location, "bad-value",
                  "'%s' needs two opposite corners of a rectangle, as [x1, y1, x2, y2]", title);
    return fsb_is_valid_area(out);
}

fsmbot_value fsb_value_spelled(const char *text) {
    double number;
    bool flag;
    return fsb_parse_decimal(text, &number) ? fsmbot_number(number)
           : fsb_parse_bool(text, &flag)    ? fsmbot_bool(flag)
                                            : fsmbot_text(text);
}

bool fsb_read_value(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                    fsmbot_value *out) {
    if (node->kind == FSB_LIST) {
        *out = fsmbot_point_value((fsmbot_point){0, 0});
        return fsb_read_point(reporter, node, title, &out->as.point);
    }
    if (node->kind == FSB_MAPPING || fsb_is_null(node)) {
        FSB_ERROR(reporter, node->location, "bad-value",
                  "'%.60s' needs a number, true or false, text or a point", title);
        return false;
    }
    *out = fsb_value_spelled(node->text);
    return true;
}

bool fsb_read_quantity(fsb_reporter *reporter, const fsb_doc_node *node, const char *title,
                       double *out) {
    bool flag;
    if (fsb_parse_bool(node->text, &flag)) {
        *out = flag;
        return true;
    }
    return fsb_is_kind(reporter, node, FSB_SCALAR, title) &&
           fsb_read_number(reporter, node->location, title, node->text, out) &&
           fsb_check_range(reporter, node->location, title, *out, -1e9, 1e9);
}

void fsb_append(fsb_line line, const char *format, ...) {
    const size_t used = strlen(line.text);
    va_list arguments;
    va_start(arguments, format);
    fsb_format_list(line.text + used, line.capacity - used, format, arguments);
    va_end(arguments);
}

void fsb_append_number(fsb_line line, double number) {
    char text[FSB_NUMBER_TEXT_SIZE];
    if (fabs(number) < 1e9 && number == floor(number))
        fsb_append(line, "%ld", (long)number);
    else
        fsb_append(line, "%s", fsb_format_number(floor(number * 1e3 + 0.5) / 1e3, text));
}

static void append_nested(fsb_line line, const fsb_doc_node *node) {
    fsb_append(line, "%s", node->kind == FSB_MAPPING ? "{" : node->kind == FSB_LIST ? "[" : "");
    fsb_append_doc_node(line, node);
    fsb_append(line, "%s", node->kind == FSB_MAPPING ? "}" : node->kind == FSB_LIST ? "]" : "");
}

void fsb_append_doc_node(fsb_line line, const fsb_doc_node *node) {
    fsb_append(line, "%s", node->text);
    for (uint32_t i = 0; node->kind != FSB_SCALAR && i < node->count; i++) {
        fsb_append(line, "%s", i ? ", " : "");
        if (node->kind == FSB_MAPPING)
            fsb_append(line, "%s: ", fsb_key(node, i)->text);
        append_nested(line, node->kind == FSB_MAPPING ? fsb_value(node, i) : fsb_item(node, i));
    }
}
