#include "base/suggestion.h"

#include "base/format.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <string.h>

enum { MAX_LETTERS = 64, MAX_EDITS = 3, SHORTEST_PART = 3, SHORT_WORD = 4, LONG_WORD = 8 };

// A flag of a letter that a combining accent follows.
enum { ACCENTED = 1 << 30 };

// A name as the eye takes it.
typedef struct letters {
    uint32_t at[MAX_LETTERS];
    size_t count;
} letters;

// A byte that is not UTF-8 stands for itself.
static uint32_t take_character(const char **text) {
    uint32_t code;
    const size_t size = fsb_read_character(*text, SIZE_MAX, &code);
    code = size ? code : (unsigned char)**text;
    *text += size ? size : 1;
    return code;
}

static bool is_combining(uint32_t code) {
    return (code >= 0x300 && code <= 0x36f) || code == 0x3099 || code == 0x309a;
}

// Korean syllables are composed of two or three of these.
static bool is_jamo(uint32_t code) {
    return code >= 0x1100 && code <= 0x11ff;
}

// The ASCII character that a Cyrillic or Greek letter, a dash or a wide form passes for, or `code`.
static uint32_t look_of(uint32_t code) {
    static const char plain[] = "aceijopsxyABCEHKMOPTXovABEHIKMNOPTXYZ-----";
    static const uint16_t twins[sizeof plain - 1] = {
        0x430, 0x441, 0x435, 0x456, 0x458,  0x43e,  0x440,  0x455,  0x445, 0x443, 0x410,
        0x412, 0x421, 0x415, 0x41d, 0x41a,  0x41c,  0x41e,  0x420,  0x422, 0x425, 0x3bf,
        0x3bd, 0x391, 0x392, 0x395, 0x397,  0x399,  0x39a,  0x39c,  0x39d, 0x39f, 0x3a1,
        0x3a4, 0x3a7, 0x3a5, 0x396, 0x2010, 0x2011, 0x2013, 0x2014, 0x2212};
    for (size_t i = 0; code >= 0x80 && i < FSB_COUNT(twins); i++)
        if (twins[i] == code)
            return (uint32_t)plain[i];
    return code >= 0xff01 && code <= 0xff5e ? code - 0xff01 + '!' : code;
}

// False unless `code` is a part of the letter before it.
static bool join(uint32_t *last, uint32_t code) {
    if (is_combining(code))
        *last |= ACCENTED;
    else if (is_jamo(*last) && code >= 0x1161 && code <= 0x1175)
        *last = 0xac00 + ((*last - 0x1100) * 21 + code - 0x1161) * 28;
    else if (code >= 0x11a8 && code <= 0x11c2)
        *last += code - 0x11a7;
    else
        return false;
    return true;
}

// False if the name is too long.
static bool spell(const char *text, letters *name) {
    for (name->count = 0; *text;) {
        const uint32_t code = look_of(take_character(&text));
        if (code <= ' ' || fsb_is_invisible(code) ||
            (name->count > 0 && join(&name->at[name->count - 1], code)))
            continue;
        if (name->count == MAX_LETTERS)
            return false;
        name->at[name->count++] = code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
    }
    return true;
}

// To know which letter an accent composes would take Unicode's tables, so any beyond ASCII passes.
static bool are_alike(uint32_t a, uint32_t b) {
    return a == b || ((a ^ b) & ACCENTED && a >= 0x80 && b >= 0x80);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, in which a swap of two neighbours is one edit.
static size_t edit_distance(const letters *a, const letters *b) {
    uint8_t rows[3][MAX_LETTERS + 1] = {{0}};
    for (size_t i = 0; i <= a->count; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *last = rows[(i + 2) % 3], *before_last = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b->count; j++) {
            size_t edits = i + j;
            if (i > 0 && j > 0)
                edits = least(least(last[j], row[j - 1]) + 1,
                              (size_t)last[j - 1] + !are_alike(a->at[i - 1], b->at[j - 1]));
            if (i > 1 && j > 1 && a->at[i - 1] == b->at[j - 2] && a->at[i - 2] == b->at[j - 1])
                edits = least(edits, (size_t)before_last[j - 2] + 1);
            row[j] = (uint8_t)edits;
        }
    }
    return rows[a->count % 3][b->count];
}

static bool is_near(size_t distance, size_t length) {
    return distance <= 1 ? 3 * distance <= length : distance <= MAX_EDITS && 3 * distance < length;
}

// As `speed` is of `maxSpeed`: its start or its end, and half of it or more.
static bool is_main_part(const letters *part, const letters *whole) {
    const size_t size = part->count * sizeof *part->at;
    return part->count >= SHORTEST_PART && part->count <= whole->count &&
           2 * part->count >= whole->count &&
           (memcmp(part->at, whole->at, size) == 0 ||
            memcmp(part->at, whole->at + whole->count - part->count, size) == 0);
}

static bool has_letters_of(const letters *name, const letters *other) {
    for (size_t i = 0; i < other->count; i++) {
        size_t j = 0;
        while (j < name->count && name->at[j] != other->at[i])
            j++;
        if (j == name->count)
            return false;
    }
    return true;
}

// One new letter makes another word of a short one, as `node` and `model` of `mode`.
static bool is_typo(const letters *word, const letters *known, size_t distance) {
    if (known->count <= SHORT_WORD)
        return distance == 0 || (distance == 1 && has_letters_of(known, word));
    return distance <= (known->count < LONG_WORD ? 1 : 2);
}

// That `move.x` and `move.n` belong to one state does not make them alike.
static size_t shared_scope(const char *a, const char *b) {
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = a[i] == '.' ? i + 1 : length;
    return length;
}

void fsb_suggestion_offer(fsb_suggestion *suggestion, const char *known) {
    const size_t scope = shared_scope(suggestion->word, known);
    letters word, name;
    if (!spell(suggestion->word + scope, &word) || !spell(known + scope, &name))
        return;
    const size_t distance = edit_distance(&word, &name);
    const bool is_plausible =
        is_near(distance, word.count > name.count ? word.count : name.count) ||
        is_main_part(&word, &name) || is_main_part(&name, &word);
    if (is_plausible && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
        suggestion->is_typo = is_typo(&word, &name, distance);
    }
}

// What keeps the eye from seeing the character for what it is, or NULL.
static const char *disguise_of(uint32_t code) {
    if (is_combining(code) || is_jamo(code))
        return "is composed in another way, with the combining character";
    if (fsb_is_invisible(code))
        return "has the invisible character";
    return look_of(code) != code ? "has the look-alike character" : NULL;
}

// Says what `name` has where it first parts from `other`, unless that is plain to see.
static bool explain(fsb_suggestion *suggestion, const char *whose, const char *name,
                    const char *other) {
    size_t same = 0;
    while (name[same] && name[same] == other[same])
        same++;
    const char *at = name + fsb_whole_length(name, same);
    if (!*at)
        return false;
    uint32_t code = take_character(&at);
    // The letter before an accent differs too, from the one that holds both.
    const uint32_t next = *at ? take_character(&at) : 0;
    if (is_combining(next) && (unsigned char)other[same] >= 0x80)
        code = next;
    const size_t length = strlen(suggestion->hint);
    if (disguise_of(code))
        fsb_format(suggestion->hint + length, sizeof suggestion->hint - length, " %s %s U+%04X",
                   whose, disguise_of(code), (unsigned)code);
    return disguise_of(code) != NULL;
}

const char *fsb_suggestion_hint(fsb_suggestion *suggestion) {
    if (!suggestion->best)
        return "";
    fsb_format(suggestion->hint, sizeof suggestion->hint, "; did you mean '%.100s'?",
               suggestion->best);
    if (suggestion->distance == 0 &&
        !explain(suggestion, "The name here", suggestion->word, suggestion->best))
        explain(suggestion, "That name", suggestion->best, suggestion->word);
    return suggestion->hint;
}
