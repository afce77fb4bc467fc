#include "load/text/text.h"

#include "base/utf8.h"

#include <string.h>

typedef struct encoding {
    const char *mark;
    size_t width;
    bool is_big_endian;
} encoding;

// UTF-32's marks come first, since one begins as UTF-16's does.
static const encoding wide_encodings[] = {{"\xff\xfe\0\0", 4, false},
                                          {"\0\0\xfe\xff", 4, true},
                                          {"\xff\xfe", 2, false},
                                          {"\xfe\xff", 2, true}};

bool fsb_add_character(fsb_reporter *reporter, fsb_bytes *bytes, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    const size_t extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    unsigned char encoded[4];
    for (size_t i = extra; i > 0; i--, code >>= 6)
        encoded[i] = (unsigned char)(0x80 | (code & 0x3f));
    encoded[0] = (unsigned char)(leads[extra] | code);
    return fsb_add_bytes(reporter, bytes, (const char *)encoded, extra + 1);
}

fsb_location fsb_location_in(const fsb_text *text, const char *at) {
    fsb_location location = {1, 1};
    for (const char *each = text->at; each < at && each < text->end; each++)
        location = fsb_location_after(location, each, text->end);
    return location;
}

// FSB_NONE past the end.
static uint32_t unit_at(const encoding *form, const char *at, const char *end) {
    if ((size_t)(end - at) < form->width)
        return FSB_NONE;
    uint32_t unit = 0;
    for (size_t i = 0; i < form->width; i++)
        unit = unit << 8 | (unsigned char)at[form->is_big_endian ? i : form->width - 1 - i];
    return unit;
}

static bool decode(fsb_text *text, fsb_reporter *reporter, const encoding *form, const char *at) {
    const char *end = text->end;
    bool is_valid = true;
    while (at < end && is_valid) {
        uint32_t code = unit_at(form, at, end);
        if (form->width == 2 && fsb_is_high_surrogate(code) &&
            fsb_is_low_surrogate(unit_at(form, at + 2, end))) {
            at += 2;
            code = fsb_join_surrogates(code, unit_at(form, at, end));
        }
        is_valid = fsb_is_character(code);
        if (is_valid && !fsb_add_character(reporter, &text->decoded, code))
            return false;
        at += is_valid ? form->width : 0;
    }
    text->is_marked = true;
    text->at = text->decoded.items ? text->decoded.items : "";
    text->end = text->at + text->decoded.count;
    if (!is_valid)
        FSB_ERROR(reporter, fsb_location_in(text, text->end), "encoding",
                  "the file begins as UTF-%d, and here is damaged or cut short",
                  8 * (int)form->width);
    return is_valid;
}

// Every format begins with ASCII, whose zero bytes show the encoding where there is no mark.
static bool begins_with_ascii(const encoding *form, const char *at, const char *end) {
    const uint32_t first = unit_at(form, at, end);
    return first > 0 && first < 0x80;
}

bool fsb_decode_text(fsb_text *text, fsb_reporter *reporter, const char *bytes, size_t length) {
    bytes = length ? bytes : "";
    *text = (fsb_text){.at = bytes, .end = bytes + length};
    for (size_t i = 0; i < FSB_COUNT(wide_encodings); i++) {
        const encoding *form = &wide_encodings[i];
        if (length >= form->width && memcmp(bytes, form->mark, form->width) == 0)
            return decode(text, reporter, form, bytes + form->width);
        if (begins_with_ascii(form, bytes, text->end))
            return decode(text, reporter, form, bytes);
    }
    for (; text->end - text->at >= 3 && memcmp(text->at, "\xef\xbb\xbf", 3) == 0; text->at += 3)
        text->is_marked = true;
    return true;
}

bool fsb_check_utf8(fsb_reporter *reporter, const fsb_text *text) {
    for (const char *at = text->at; at < text->end;) {
        const unsigned char byte = (unsigned char)*at;
        uint32_t code;
        const size_t size =
            byte < 0x80 ? 1 : fsb_read_character(at, (size_t)(text->end - at), &code);
        if (size == 0) {
            FSB_ERROR(reporter, fsb_location_in(text, at), "encoding",
                      "the byte 0x%02x is not UTF-8; save the file as UTF-8", byte);
            return false;
        }
        at += size;
    }
    return true;
}

bool fsb_read_text(fsb_reporter *reporter, fsb_bytes *bytes) {
    return fsb_read_file(reporter, bytes) && fsb_make_text(reporter, bytes);
}

bool fsb_make_text(fsb_reporter *reporter, fsb_bytes *bytes) {
    fsb_text text;
    bool is_well = fsb_decode_text(&text, reporter, bytes->items, bytes->count);
    const size_t length = (size_t)(text.end - text.at);
    const char *zero = is_well ? memchr(text.at, '\0', length) : NULL;
    if (zero) {
        FSB_ERROR(reporter, fsb_location_in(&text, zero), "encoding",
                  "here is a zero byte; is this a text file?");
        is_well = false;
    } else if (is_well && text.decoded.items) {
        bytes->count = 0;
        is_well = fsb_add_bytes(reporter, bytes, text.at, length);
    } else if (is_well) {
        memmove(bytes->items, text.at, length);
        bytes->items[length] = '\0';
        bytes->count = (uint32_t)length;
    }
    fsb_release(&reporter->env, text.decoded.items);
    if (is_well && bytes->items[strspn(bytes->items, " \t\r\n")] == '\0')
        return fsb_report_empty(reporter);
    return is_well;
}

bool fsb_report_empty(fsb_reporter *reporter) {
    FSB_ERROR(reporter, ((fsb_location){1, 1}), "empty-file", "the file is empty");
    return false;
}
