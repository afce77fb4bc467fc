#include "base/value_parsing.h"

#include "base/memory.h"
#include "base/number.h"

#include <string.h>

static const char digits[] = "0123456789";

static bool is_unit(const char *text) {
    // \302\260 is the degree sign.
    static const char *const units[] = {"m",   "cm",  "mm",  "s",        "ms",        "sec",
                                        "min", "h",   "deg", "\302\260", "\302\260C", "rad",
                                        "%",   "pps", "m/s", "Hz",       "V"};
    for (size_t i = 0; i < FSB_COUNT(units); i++)
        if (strcmp(text, units[i]) == 0)
            return true;
    return false;
}

// Only where the text is plainly a number, and following the advice gives the one that was meant.
static const char *advice_for(const char *text) {
    const char *first = text + (*text == '-' || *text == '+'),
               *rest = first + strspn(first, digits);
    const size_t whole = (size_t)(rest - first), group = *rest ? strspn(rest + 1, digits) : 0;
    if (whole > 0 && *rest == ',' && group == 3 && *first != '0')
        return "; write no comma, either between thousands or for a decimal point";
    if (whole > 0 && *rest == ',' && group > 0 && !rest[1 + strcspn(rest + 1, ",.")])
        return "; write a decimal point, not a comma";
    if (whole > 0 && *rest == '_' && !rest[strspn(rest, "_.0123456789")])
        return "; leave out the underscores";
    const size_t fraction = *rest == '.' ? group : 0;
    rest += *rest == '.' ? 1 + group : 0;
    return whole + fraction > 0 && is_unit(rest + strspn(rest, " "))
               ? "; convert it to what this key counts, and leave out the unit"
               : "";
}

bool fsb_read_number(fsb_reporter *reporter, fsb_location location, const char *key,
                     const char *text, double *out) {
    if (fsb_parse_decimal(text, out))
        return true;
    FSB_ERROR(reporter, location, "bad-value", "'%s' must be a number, not '%.60s'%s", key, text,
              advice_for(text));
    return false;
}

bool fsb_read_bool(fsb_reporter *reporter, fsb_location location, const char *key, const char *text,
                   bool *out) {
    if (fsb_parse_bool(text, out))
        return true;
    FSB_ERROR(reporter, location, "bad-value", "'%s' must be true or false, not '%.60s'", key,
              text);
    return false;
}

bool fsb_check_range(fsb_reporter *reporter, fsb_location location, const char *key, double number,
                     double min, double max) {
    if (fsb_in_range(number, min, max))
        return true;
    if (min == max)
        FSB_ERROR(reporter, location, "out-of-range", "'%s' must be finite", key);
    else if (number < min && max >= 1e6)
        FSB_ERROR(reporter, location, "out-of-range", "'%s' is %.15g, and must be at least %.15g",
                  key, number, min);
    else
        FSB_ERROR(reporter, location, "out-of-range",
                  "'%s' is %.15g, and must be from %.15g to %.15g", key, number, min, max);
    return false;
}
