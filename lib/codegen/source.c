#include "codegen/source.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PIECE_LENGTH = 512, WRAP_COLUMN = 84 };

static void emit(fsb_source *source, const char *text) {
    const char *line = strrchr(text, '\n');
    source->column = line ? strlen(line + 1) : source->column + strlen(text);
    source->options->write(source->options->data, text, strlen(text));
}

static FSB_PRINTF(2, 0) void emit_format(fsb_source *source, const char *format,
                                         va_list arguments) {
    char piece[MAX_PIECE_LENGTH];
    vsnprintf(piece, sizeof piece, format, arguments);
    emit(source, piece);
}

void fsb_write(fsb_source *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit_format(source, format, arguments);
    va_end(arguments);
}

void fsb_break_line(fsb_source *source, const char *label) {
    fsb_write(source, "%s\n%*s", source->is_opening ? "" : ",", 4 * (int)source->depth, "");
    if (label)
        fsb_write(source, "/* %s */ ", label);
    source->is_opening = true;
}

static void begin_item(fsb_source *source) {
    if (!source->is_opening && source->column > WRAP_COLUMN)
        fsb_break_line(source, NULL);
    else if (!source->is_opening)
        emit(source, ", ");
    source->is_opening = false;
}

void fsb_put_word(fsb_source *source, const char *format, ...) {
    begin_item(source);
    va_list arguments;
    va_start(arguments, format);
    emit_format(source, format, arguments);
    va_end(arguments);
}

void fsb_put_flag(fsb_source *source, bool flag) {
    fsb_put_word(source, "%s", flag ? "true" : "false");
}

void fsb_put_signed(fsb_source *source, int64_t number) {
    if (number == INT64_MIN)
        fsb_put_word(source, "INT64_MIN");
    else
        fsb_put_word(source, "%lld", (long long)number);
}

void fsb_put_unsigned(fsb_source *source, uint64_t number) {
    if (number == FSB_NONE)
        fsb_put_word(source, "FSB_NONE");
    else
        fsb_put_word(source, "%llu%s", (unsigned long long)number, number > INT32_MAX ? "U" : "");
}

void fsb_put_number(fsb_source *source, double number) {
    char digits[FSB_NUMBER_TEXT_SIZE];
    if (isfinite(number))
        fsb_put_word(source, "%s", fsb_format_number(number, digits));
    else
        fsb_put_word(source, "%s", isnan(number) ? "NAN" : number > 0 ? "INFINITY" : "-INFINITY");
}

void fsb_put_text(fsb_source *source, const char *text) {
    fsb_put_word(source, "%s", text ? "\"" : "NULL");
    for (const char *c = text; c && *c; c++) {
        // Two question marks could begin a trigraph.
        const bool is_plain = *c >= ' ' && *c <= '~' && !strchr("\"\\?", *c);
        fsb_write(source, is_plain ? "%c" : "\\%03o", (unsigned char)*c);
    }
    emit(source, text ? "\"" : "");
}

void fsb_open_braces(fsb_source *source) {
    fsb_put_word(source, "{");
    source->depth++;
    source->is_opening = true;
}

void fsb_close_braces(fsb_source *source) {
    emit(source, "}");
    source->depth--;
    source->is_opening = false;
}

void fsb_open_constant(fsb_source *source, const char *type, const char *name) {
    fsb_write(source, "\nstatic const %s " FSB_OWN "%s = ", type, name);
    source->is_opening = true;
    fsb_open_braces(source);
}

void fsb_close_constant(fsb_source *source) {
    fsb_close_braces(source);
    emit(source, ";\n");
}
