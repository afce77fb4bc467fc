// Bytes into text. A byte-order mark says that a file is UTF-16 or UTF-32, and iconv then converts
// it to UTF-8. Nothing is guessed: any other file is left as it is. A location counts lines and
// characters from 1, so it is the same in every encoding.
#ifndef FSB_TEXT_H
#define FSB_TEXT_H

#include "base/utf8.h"
#include "load/text/file.h"

#include <fsmbot/load.h>

// UTF-8 without a byte-order mark. It is not terminated.
typedef struct fsb_text {
    const char *at, *end;
    bool is_marked; // The bytes told their encoding, whatever the text may declare.
    char *decoded;  // Holds the text unless the bytes did.
} fsb_text;

// The caller releases `decoded`, also after a failure.
bool fsb_decode_text(fsb_text *text, fsb_reporter *reporter, const char *bytes, size_t length);

// For formats made of lines: a terminated copy in which each line ends with LF. NULL, after a
// report, if the text is blank or holds a zero byte.
char *fsb_copy_lines(fsb_reporter *reporter, const fsb_text *text, size_t *length);

// The same for a host's own reader, which is promised UTF-8.
fsmbot_text_file *fsb_read_text_file(fsb_reporter *reporter, const fsb_text *text);

// Returns false.
bool fsb_report_empty(fsb_reporter *reporter);

// Reports the first byte that is not UTF-8.
bool fsb_check_utf8(fsb_reporter *reporter, const fsb_text *text);

static inline bool fsb_is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline const char *fsb_past_blanks(const char *at, const char *end) {
    while (at < end && fsb_is_space(*at))
        at++;
    return at;
}

// The location after the byte at `at`, which is at `location`.
static inline fsb_location fsb_location_after(fsb_location location, const char *at,
                                              const char *end) {
    if (*at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n')))
        return (fsb_location){location.line + 1, 1};
    return (fsb_location){location.line, location.column + !fsb_is_continuation(*at)};
}

fsb_location fsb_location_in(const fsb_text *text, const char *at);

#endif
