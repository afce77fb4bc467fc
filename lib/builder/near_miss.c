// Telling a misspelt name in a tree from another name, such as the next of a series.
#include "builder/tree_builder.h"

enum { MAX_NAME_LENGTH = 48, SHORT_NAME = 4, MAX_EDITS = 2 };

// Without case or underscores. False if it is too long.
static bool simplify(const char *name, char plain[MAX_NAME_LENGTH + 1]) {
    size_t length = 0;
    for (; *name && length < MAX_NAME_LENGTH; name++)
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
    char a[MAX_NAME_LENGTH + 1] = "", b[MAX_NAME_LENGTH + 1] = "";
    if (strcmp(word, known) == 0 || !simplify(word, a) || !simplify(known, b))
        return false;
    if (strcmp(a, b) == 0)
        return true;
    size_t start = 0, a_end = strlen(a), b_end = strlen(b);
    fsb_suggestion suggestion = {.word = a};
    fsb_suggestion_offer(&suggestion, b);
    const bool is_long = a_end > SHORT_NAME + 1 || b_end > SHORT_NAME + 1;
    if (!suggestion.best || suggestion.distance > (is_long ? MAX_EDITS : 1) ||
        (a_end < SHORT_NAME && b_end < SHORT_NAME))
        return false;
    while (a[start] == b[start])
        start++;
    for (; a_end > start && b_end > start && a[a_end - 1] == b[b_end - 1]; b_end--)
        a_end--;
    a[a_end] = b[b_end] = '\0';
    return !are_siblings(a + start, b + start);
}
