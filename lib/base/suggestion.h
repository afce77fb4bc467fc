// Finds the known name that an unknown one was meant to be. The caller offers each known name, and
// the nearest by edit distance is kept; of two that are as near, the first. Names are compared as
// the eye takes them, so case, invisible characters and look-alike letters make no distance.
#ifndef FSB_SUGGESTION_H
#define FSB_SUGGESTION_H

#include <fsmbot/base.h>

typedef struct fsb_suggestion {
    const char *word;
    const char *best; // NULL while no name is plausible.
    size_t distance;  // In letters. Case, blanks and what the eye cannot tell apart count for none.
    bool is_typo;     // The word is so near to `best` that it cannot be meant as another.
    char hint[FSMBOT_TEXT_SIZE];
} fsb_suggestion;

void fsb_suggestion_offer(fsb_suggestion *suggestion, const char *known);

// "; did you mean 'x'?" and any difference that cannot be seen, or nothing if no name is plausible.
const char *fsb_suggestion_hint(fsb_suggestion *suggestion);

#endif
