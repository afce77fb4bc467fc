// Writing JSON into a byte writer, whatever the host's locale. The caller writes the punctuation
// and the keys, as the text `before` each value, so the writer keeps no state. Each value is valid
// JSON in UTF-8, whatever bytes it was given.
#ifndef FSB_JSON_WRITER_H
#define FSB_JSON_WRITER_H

#include "base/bytes.h"

// Each writes `before` as it is, and then a value.
void fsb_json_raw(fsb_byte_writer *out, const char *before);
void fsb_json_integer(fsb_byte_writer *out, const char *before, int64_t value);
// A finite number.
void fsb_json_number(fsb_byte_writer *out, const char *before, double value);
// The same rounded to three places, which is quicker.
void fsb_json_rounded(fsb_byte_writer *out, const char *before, double value);
// Bytes that are not UTF-8 become '?'.
void fsb_json_text(fsb_byte_writer *out, const char *before, const char *text);
void fsb_json_base64(fsb_byte_writer *out, const char *before, const uint8_t *bytes, size_t size);

#endif
