// Reading a value from the way a file spells it, with a message that says what is wrong. A decimal
// comma or a unit is never guessed at: the value is refused, and the message says how to write it.
#ifndef FSB_VALUE_PARSING_H
#define FSB_VALUE_PARSING_H

#include "base/report.h"

// Each reports at `location` and returns false. `key` names the setting in the message.
bool fsb_read_number(fsb_reporter *reporter, fsb_location location, const char *key,
                     const char *text, double *out);
bool fsb_read_bool(fsb_reporter *reporter, fsb_location location, const char *key, const char *text,
                   bool *out);
// Equal limits mean any finite number.
bool fsb_check_range(fsb_reporter *reporter, fsb_location location, const char *key, double number,
                     double min, double max);

static inline bool fsb_in_range(double number, double min, double max) {
    return min == max ? number - number == 0 : number >= min && number <= max;
}

#endif
