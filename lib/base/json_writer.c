#include "base/json_writer.h"

#include "base/format.h"
#include "base/number.h"
#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>

void fsb_json_raw(fsb_byte_writer *out, const char *before) {
    fsb_pack_bytes(out, before, strlen(before));
}

void fsb_json_integer(fsb_byte_writer *out, const char *before, int64_t value) {
    char text[FSB_NUMBER_TEXT_SIZE];
    fsb_format(text, sizeof text, "%lld", (long long)value);
    fsb_json_raw(out, before);
    fsb_json_raw(out, text);
}

void fsb_json_number(fsb_byte_writer *out, const char *before, double value) {
    char text[FSB_NUMBER_TEXT_SIZE];
    fsb_json_raw(out, before);
    fsb_json_raw(out, fsb_format_number(value, text));
}

void fsb_json_rounded(fsb_byte_writer *out, const char *before, double value) {
    const long long thousandths = llround(value * 1000);
    fsb_json_raw(out, before);
    fsb_json_integer(out, thousandths < 0 ? "-" : "", llabs(thousandths) / 1000);
    int fraction = (int)(llabs(thousandths) % 1000);
    fsb_json_raw(out, fraction ? "." : "");
    for (; fraction; fraction = fraction % 100 * 10)
        fsb_json_integer(out, "", fraction / 100);
}

void fsb_json_text(fsb_byte_writer *out, const char *before, const char *text) {
    fsb_json_raw(out, before);
    fsb_json_raw(out, "\"");
    for (const char *at = text; *at;) {
        uint32_t code;
        const size_t size = fsb_read_character(at, SIZE_MAX, &code);
        char escape[8] = "?";
        if (size == 1 && (code < ' ' || code == '"' || code == '\\'))
            fsb_format(escape, sizeof escape, "\\u%04x", (unsigned)code);
        if (size == 0 || escape[1])
            fsb_json_raw(out, escape);
        else
            fsb_pack_bytes(out, at, size);
        at += size ? size : 1;
    }
    fsb_json_raw(out, "\"");
}

void fsb_json_base64(fsb_byte_writer *out, const char *before, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fsb_json_raw(out, before);
    fsb_json_raw(out, "\"");
    uint8_t *room = fsb_pack_room(out, (size + 2) / 3 * 4);
    for (size_t at = 0; room && at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *room++ = (uint8_t)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    fsb_json_raw(out, "\"");
}
