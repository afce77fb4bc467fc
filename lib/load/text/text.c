#include "load/text/text.h"

#include "base/assert.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

typedef struct marked_encoding {
    const char *name, *mark;
    size_t mark_size;
} marked_encoding;

// UTF-32's marks come first, since one begins as UTF-16's does.
static const marked_encoding encodings[] = {{"UTF-32LE", "\xff\xfe\0\0", 4},
                                            {"UTF-32BE", "\0\0\xfe\xff", 4},
                                            {"UTF-16LE", "\xff\xfe", 2},
                                            {"UTF-16BE", "\xfe\xff", 2}};

fsb_location fsb_location_in(const fsb_text *text, const char *at) {
    fsb_location location = {1, 1};
    for (const char *each = text->at; each < at && each < text->end; each++)
        location = fsb_location_after(location, each, text->end);
    return location;
}

static bool convert(fsb_text *text, fsb_reporter *reporter, const marked_encoding *from) {
    char *in = (char *)text->at + from->mark_size;
    // At worst, two bytes of UTF-16 become three.
    size_t left = (size_t)(text->end - in), room = left / 2 * 3 + 1;
    char *out = text->decoded = fsb_check_alloc(reporter, fsb_reserve(&reporter->env, room, 1));
    if (!out)
        return false;
    iconv_t converter = iconv_open("UTF-8", from->name);
    if ((intptr_t)converter == -1) {
        if (errno == ENOMEM)
            return fsb_check_alloc(reporter, NULL);
        FSB_ERROR(reporter, ((fsb_location){1, 1}), "unsupported",
                  "this system's iconv does not read %s; save the file as UTF-8", from->name);
        return false;
    }
    const bool is_whole = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    FSB_ASSERT(is_whole || errno != E2BIG);
    iconv_close(converter);
    *text =
        (fsb_text){.at = text->decoded, .end = out, .is_marked = true, .decoded = text->decoded};
    if (!is_whole)
        FSB_ERROR(reporter, fsb_location_in(text, text->end), "encoding",
                  "the file begins as %.6s, and here is damaged or cut short", from->name);
    return is_whole;
}

bool fsb_decode_text(fsb_text *text, fsb_reporter *reporter, const char *bytes, size_t length) {
    bytes = length ? bytes : "";
    *text = (fsb_text){.at = bytes, .end = bytes + length};
    for (const marked_encoding *each = encodings; each < encodings + FSB_COUNT(encodings); each++)
        if (length >= each->mark_size && memcmp(bytes, each->mark, each->mark_size) == 0)
            return convert(text, reporter, each);
    for (; text->end - text->at >= 3 && memcmp(text->at, "\xef\xbb\xbf", 3) == 0; text->at += 3)
        text->is_marked = true;
    const char *zero = memchr(bytes, '\0', length < 2 ? length : 2);
    if (zero)
        FSB_ERROR(reporter, fsb_location_in(text, zero), "encoding",
                  "here is a zero byte, as in UTF-16 or UTF-32 with no byte-order mark; save the "
                  "file as UTF-8");
    return !zero;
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

char *fsb_copy_lines(fsb_reporter *reporter, const fsb_text *text, size_t *length) {
    const size_t size = (size_t)(text->end - text->at);
    const char *zero = memchr(text->at, '\0', size);
    if (zero) {
        FSB_ERROR(reporter, fsb_location_in(text, zero), "encoding",
                  "here is a zero byte; is this a text file?");
        return NULL;
    }
    if (fsb_past_blanks(text->at, text->end) == text->end) {
        fsb_report_empty(reporter);
        return NULL;
    }
    char *copy = fsb_check_alloc(reporter, fsb_reserve(&reporter->env, size + 1, 1));
    if (!copy)
        return NULL;
    *length = 0;
    for (const char *at = text->at; at < text->end; at++)
        if (*at != '\r')
            copy[(*length)++] = *at;
        else if (at + 1 == text->end || at[1] != '\n')
            copy[(*length)++] = '\n';
    copy[*length] = '\0';
    return copy;
}

bool fsb_report_empty(fsb_reporter *reporter) {
    FSB_ERROR(reporter, ((fsb_location){1, 1}), "empty-file", "the file is empty");
    return false;
}

typedef struct owned_text {
    fsmbot_text_file shown; // First, so that the caller's pointer is ours.
    fsmbot_env env;
} owned_text;

fsmbot_text_file *fsb_read_text_file(fsb_reporter *reporter, const fsb_text *text) {
    size_t length;
    char *lines = fsb_copy_lines(reporter, text, &length);
    owned_text *owned =
        lines && fsb_check_utf8(reporter, text)
            ? fsb_check_alloc(reporter, fsb_allocate(&reporter->env, 1, sizeof *owned))
            : NULL;
    if (!owned) {
        fsb_release(&reporter->env, lines);
        return NULL;
    }
    *owned = (owned_text){{lines, length}, reporter->env};
    return &owned->shown;
}

void fsmbot_text_file_free(fsmbot_text_file *file) {
    if (!file)
        return;
    const fsmbot_env env = ((owned_text *)file)->env;
    fsb_release(&env, (void *)file->text);
    fsb_release(&env, file);
}
