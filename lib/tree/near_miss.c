// Telling a misspelt name from another name. The result refuses a file, so it is stricter than a
// hint.
#include "tree/tree_builder.h"

enum { LONGEST_NAME = 48, SHORT_NAME = 4, LONG_NAME = 6 };

// Without case or underscores. False if it is too long.
static bool simplify(const char *name, char plain[LONGEST_NAME + 1]) {
    size_t length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (*name != '_')
            plain[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    plain[length] = '\0';
    return !*name;
}

static bool holds_only(const char *a, const char *b, const char *letters) {
    return !a[strspn(a, letters)] && !b[strspn(b, letters)];
}

// Given what differs between two names, such as goal1 and goal2, or min_x and max_x.
static bool are_siblings(const char *a, const char *b) {
    return holds_only(a, b, "0123456789") || holds_only(a, b, "xyz") ||
           (strlen(a) == 1 && strlen(b) == 1 && holds_only(a, b, "abc")) ||
           (strcmp(a, "in") == 0 && strcmp(b, "ax") == 0) ||
           (strcmp(a, "ax") == 0 && strcmp(b, "in") == 0);
}

bool fsb_is_misspelling(const char *word, const char *known) {
    char a[LONGEST_NAME + 1] = "", b[LONGEST_NAME + 1] = "";
    if (strcmp(word, known) == 0 || !simplify(word, a) || !simplify(known, b))
        return false;
    if (strcmp(a, b) == 0)
        return true;
    size_t start = 0, a_end = strlen(a), b_end = strlen(b);
    const size_t length = a_end > b_end ? a_end : b_end;
    if (length < SHORT_NAME || a_end + 2 < length || b_end + 2 < length)
        return false;
    fsb_speller speller = {.word = a};
    if (length >= LONG_NAME)
        fsb_speller_offer(&speller, b);
    const bool has_two_faults = speller.best && speller.distance <= 2;
    while (a[start] == b[start])
        start++;
    for (; a_end > start && b_end > start && a[a_end - 1] == b[b_end - 1]; b_end--)
        a_end--;
    a[a_end] = b[b_end] = '\0';
    const bool is_one_letter = a_end <= start + 1 && b_end <= start + 1,
               is_swap = a_end == start + 2 && b_end == start + 2 && a[start] == b[start + 1] &&
                         a[start + 1] == b[start];
    return (is_one_letter || is_swap || has_two_faults) && !are_siblings(a + start, b + start);
}
