// A subset of regular expressions that needs no memory and cannot backtrack: literals, `.`,
// `[...]`, `\d`, `\w`, escapes, `*`, `+`, `?`, `^`, `$` and `|`. The text is at most 63 bytes.
#ifndef FSB_PATTERN_H
#define FSB_PATTERN_H

#include <fsmbot/base.h>

#define FSB_PATTERN_SUBSET "use literals, ., [...], \\d, \\w, *, +, ?, ^, $ and |"

// FSMBOT_OK if the pattern matches all of `text` or, unless `whole`, any part of it.
// FSMBOT_NOT_FOUND if it does not, FSMBOT_E_INPUT if the pattern is outside the subset.
fsmbot_status fsb_pattern_match(const char *pattern, const char *text, bool whole);

#endif
