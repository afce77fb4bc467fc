#include "base/json_writer.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void fsb_json_raw(fsb_byte_writer *out, const char *before) {
    fsb_pack_bytes(out, before, strlen(before));
}

void fsb_json_integer(fsb_byte_writer *out, const char *before, int64_t value) {
    char text[FSB_NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%lld", (long long)value);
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

// The bytes of the well-formed character at `text`, or 0.
static size_t character_size(const uint8_t *text) {
    const uint8_t lead = text[0];
    if (lead < 0xc2 || lead > 0xf4)
        return lead < 0x80;
    const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const uint8_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++)
        if (text[i] < (i == 1 ? least : 0x80) || text[i] > (i == 1 ? most : 0xbf))
            return 0;
    return size;
}

void fsb_json_text(fsb_byte_writer *out, const char *before, const char *text) {
    fsb_json_raw(out, before);
    fsb_json_raw(out, "\"");
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        const size_t size = character_size(at);
        char escape[8] = "?";
        if (*at < ' ' || *at == '"' || *at == '\\')
            snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*at);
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
