// Bit i of a `positions` word says that the pattern so far can end just before text[i].
#include "base/pattern.h"

#include <string.h>

typedef struct subject {
    const char *text;
    size_t length;
} subject;

static uint64_t positions_in_range(subject s, unsigned char low, unsigned char high) {
    uint64_t found = 0;
    for (size_t i = 0; i < s.length; i++)
        if ((unsigned char)s.text[i] >= low && (unsigned char)s.text[i] <= high)
            found |= UINT64_C(1) << i;
    return found;
}

static bool is_alphanumeric(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// Each reader returns the rest of the pattern, or NULL, and adds where in the text it fits.
static const char *read_character(const char *pattern, subject s, uint64_t *fits) {
    if (*pattern == '\\') {
        pattern++;
        if (*pattern == 'w')
            *fits |= positions_in_range(s, 'a', 'z') | positions_in_range(s, 'A', 'Z') |
                     positions_in_range(s, '_', '_');
        if (*pattern == 'w' || *pattern == 'd') {
            *fits |= positions_in_range(s, '0', '9');
            return pattern + 1;
        }
        if (is_alphanumeric(*pattern))
            return NULL;
    }
    if (*pattern == '\0')
        return NULL;
    *fits |= positions_in_range(s, (unsigned char)*pattern, (unsigned char)*pattern);
    return pattern + 1;
}

static const char *read_class(const char *pattern, subject s, uint64_t *fits) {
    const bool negated = *pattern == '^';
    pattern += negated;
    do {
        if (*pattern && *pattern != '\\' && pattern[1] == '-' && pattern[2] && pattern[2] != ']') {
            *fits |= positions_in_range(s, (unsigned char)pattern[0], (unsigned char)pattern[2]);
            pattern += 3;
        } else {
            pattern = read_character(pattern, s, fits);
        }
    } while (pattern && *pattern != ']');
    if (negated)
        *fits ^= positions_in_range(s, 0, 255);
    return pattern ? pattern + 1 : NULL;
}

static const char *read_atom(const char *pattern, subject s, uint64_t *fits) {
    if (strchr("(){}*+?", *pattern))
        return NULL;
    if (*pattern == '[')
        return read_class(pattern + 1, s, fits);
    if (*pattern != '.')
        return read_character(pattern, s, fits);
    *fits = positions_in_range(s, 0, 255);
    return pattern + 1;
}

static const char *read_branch(const char *pattern, subject s, uint64_t *positions) {
    while (*pattern && *pattern != '|') {
        if (*pattern == '^' || *pattern == '$') {
            *positions &= UINT64_C(1) << (*pattern++ == '$' ? s.length : 0);
            continue;
        }
        uint64_t fits = 0;
        pattern = read_atom(pattern, s, &fits);
        if (!pattern)
            return NULL;
        const bool optional = *pattern == '*' || *pattern == '?';
        const bool repeated = *pattern == '*' || *pattern == '+';
        uint64_t reached = (*positions & fits) << 1;
        for (size_t i = 0; repeated && i < s.length; i++)
            reached |= (reached & fits) << 1;
        *positions = optional ? *positions | reached : reached;
        pattern += optional || repeated;
    }
    return pattern;
}

fsmbot_status fsb_pattern_match(const char *pattern, const char *text, bool whole) {
    const subject s = {text, strlen(text)};
    if (s.length > 63)
        return FSMBOT_NOT_FOUND;
    const uint64_t end = UINT64_C(1) << s.length, anywhere = end | (end - 1);
    bool matched = false;
    do {
        uint64_t positions = whole ? 1 : anywhere;
        pattern = read_branch(pattern, s, &positions);
        if (!pattern)
            return FSMBOT_E_INPUT;
        matched = matched || (positions & (whole ? end : anywhere)) != 0;
    } while (*pattern++ == '|');
    return matched ? FSMBOT_OK : FSMBOT_NOT_FOUND;
}
