// Numbers and truth values as text, whatever the host's locale. Reading gives the nearest double,
// and writing gives the fewest digits that read back as the same one, so a number survives a file
// exactly.
#ifndef FSB_NUMBER_H
#define FSB_NUMBER_H

#include <fsmbot/base.h>

enum { FSB_NUMBER_TEXT_SIZE = 32 };

// Reads all of `text` as a decimal number, such as -1, .5 or 1e3.
bool fsb_parse_decimal(const char *text, double *out);

// Reads all of `text` as Java reads a double: also 1f, 2d, 0x1p4, NaN and Infinity.
bool fsb_parse_java_double(const char *text, double *out);

// Reads true or false, in lower case, capitalised or in capitals.
bool fsb_parse_bool(const char *text, bool *out);

// Writes the fewest digits that read back as `number`, as Java does: 1.0, 0.25, 1.0E7.
const char *fsb_format_number(double number, char text[FSB_NUMBER_TEXT_SIZE]);

#endif
