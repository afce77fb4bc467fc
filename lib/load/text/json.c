// JSON, and what editors of configuration allow beside it: comments, and a comma after the last
// item. Jansson keeps no places, and YAML refuses tabs and some escapes.
#include "load/text/document_builder.h"

#include <string.h>

typedef struct scanner {
    fsb_assembly *assembly; // NULL while only the form is being tried.
    const char *at, *end;
    fsb_place place;
    fsb_bytes word;
} scanner;

static bool fail_at(const scanner *s, fsb_place place, const char *cause) {
    if (s->assembly)
        FSB_ERROR(s->assembly->reporter, place, "syntax", "%s", cause);
    return false;
}

static bool sees(const scanner *s, const char *text) {
    return (size_t)(s->end - s->at) >= strlen(text) && memcmp(s->at, text, strlen(text)) == 0;
}

static bool sees_any(const scanner *s, const char *characters) {
    return s->at < s->end && *s->at != '\0' && strchr(characters, *s->at);
}

static void advance(scanner *s) {
    s->place = fsb_place_after(s->place, s->at, s->end);
    s->at++;
}

static bool takes(scanner *s, const char *text) {
    if (!sees(s, text))
        return false;
    for (; *text; text++)
        advance(s);
    return true;
}

static bool takes_any(scanner *s, const char *characters) {
    if (!sees_any(s, characters))
        return false;
    advance(s);
    return true;
}

static bool skip_blanks(scanner *s) {
    for (;;) {
        const fsb_place start = s->place;
        if (takes(s, "//")) {
            while (s->at < s->end && !sees_any(s, "\r\n"))
                advance(s);
        } else if (takes(s, "/*")) {
            while (s->at < s->end && !sees(s, "*/"))
                advance(s);
            if (!takes(s, "*/"))
                return fail_at(s, start, "this comment has no '*/'");
        } else if (!takes_any(s, " \t\r\n")) {
            return true;
        }
    }
}

static bool keep(scanner *s, const char *bytes, size_t length) {
    return !s->assembly || fsb_add_bytes(s->assembly->reporter, &s->word, bytes, length);
}

static bool hand_over_word(scanner *s, fsb_place place, bool is_plain) {
    const uint32_t length = s->word.count;
    const bool is_well =
        !s->assembly || (keep(s, "", 1) && fsb_assemble_scalar(s->assembly, place, s->word.items,
                                                               length, is_plain, NULL));
    s->word.count = 0;
    return is_well;
}

// The four digits after `\u`, or FSB_NONE.
static uint32_t take_unit(scanner *s) {
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        if (!takes_any(s, "0123456789abcdefABCDEF"))
            return FSB_NONE;
        const uint32_t digit = (unsigned char)s->at[-1];
        unit = unit << 4 | (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    return unit;
}

static bool read_escape(scanner *s, fsb_place place) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (takes_any(s, letters))
        return keep(s, &meanings[strchr(letters, s->at[-1]) - letters], 1);
    uint32_t code = takes(s, "u") ? take_unit(s) : FSB_NONE;
    if (code == FSB_NONE)
        return fail_at(s, place, "JSON has no such escape; write a backslash itself as \\\\");
    if (fsb_is_high_surrogate(code) && takes(s, "\\u")) {
        const uint32_t low = take_unit(s);
        code = fsb_is_low_surrogate(low) ? fsb_join_surrogates(code, low) : code;
    }
    if (!fsb_is_character(code))
        return fail_at(s, place, "this escape is half of a surrogate pair");
    return !s->assembly || fsb_add_character(s->assembly->reporter, &s->word, code);
}

static bool read_string(scanner *s) {
    const fsb_place start = s->place;
    advance(s);
    while (!takes(s, "\"")) {
        const fsb_place place = s->place;
        if (s->at == s->end || sees_any(s, "\r\n"))
            return fail_at(s, start, "this text has no closing quote on its line");
        if ((unsigned char)*s->at < ' ' && *s->at != '\t')
            return fail_at(s, place, "a control character must be written as an escape");
        advance(s);
        if (!(s->at[-1] == '\\' ? read_escape(s, place) : keep(s, s->at - 1, 1)))
            return false;
    }
    return hand_over_word(s, start, false);
}

static bool takes_digits(scanner *s) {
    const char *first = s->at;
    while (sees_any(s, "0123456789"))
        advance(s);
    return s->at > first;
}

static bool takes_number(scanner *s) {
    takes(s, "-");
    if (!(takes(s, "0") || takes_digits(s)) || (takes(s, ".") && !takes_digits(s)))
        return false;
    if (!takes_any(s, "eE"))
        return true;
    takes_any(s, "+-");
    return takes_digits(s);
}

static bool read_literal(scanner *s) {
    const fsb_place place = s->place;
    const char *first = s->at;
    const bool is_number = sees_any(s, "+-.0123456789");
    const bool is_taken =
        takes(s, "true") || takes(s, "false") || takes(s, "null") || (is_number && takes_number(s));
    if (!is_taken || (s->at < s->end && !sees_any(s, " \t\r\n,]}/")))
        return fail_at(s, place,
                       is_number ? "this is no JSON number: write it as 0.5 or 1e3, with no unit"
                                 : "expected a value; JSON puts text in double quotes");
    return keep(s, first, (size_t)(s->at - first)) && hand_over_word(s, place, true);
}

static bool read_key(scanner *s) {
    if (!sees(s, "\""))
        return fail_at(s, s->place,
                       s->at[-1] == ',' && sees_any(s, "0123456789")
                           ? "expected a key; if this is a decimal comma, write a point"
                           : "expected a key in double quotes");
    return read_string(s) && skip_blanks(s) &&
           (takes(s, ":") || fail_at(s, s->place, "expected ':' after the key")) && skip_blanks(s);
}

// The assembly refuses too deep a value; without one, `depth` does.
static bool read_value(scanner *s, int depth) {
    const fsb_place start = s->place;
    const bool is_list = sees(s, "[");
    if (!takes_any(s, "[{"))
        return sees(s, "\"") ? read_string(s) : read_literal(s);
    const char *closing = is_list ? "]" : "}";
    if (s->assembly
            ? !fsb_assemble_start(s->assembly, start, is_list ? FSB_LIST : FSB_MAPPING, NULL)
            : depth == FSB_DEEPEST_VALUE)
        return false;
    while (skip_blanks(s)) {
        if (takes(s, closing))
            return !s->assembly || fsb_assemble_end(s->assembly);
        if (s->at == s->end)
            return fail_at(s, start, "this bracket is not closed; is the file cut short?");
        if (!(is_list || read_key(s)) || !read_value(s, depth + 1) || !skip_blanks(s))
            return false;
        if (!takes(s, ",") && !sees(s, closing) && s->at < s->end)
            return fail_at(s, s->place, is_list ? "expected ',' or ']'" : "expected ',' or '}'");
    }
    return false;
}

static bool read_document(scanner *s) {
    return skip_blanks(s) && (s->at == s->end || read_value(s, 0)) && skip_blanks(s) &&
           (s->at == s->end ||
            fail_at(s, s->place, "the document has ended, and more follows; a file holds one"));
}

bool fsb_is_json(const fsb_text *text) {
    scanner s = {.at = text->at, .end = text->end};
    while (sees_any(&s, " \t\r\n"))
        advance(&s);
    return sees(&s, "//") || sees(&s, "/* ") || sees(&s, "/*\n") || read_document(&s);
}

bool fsb_assemble_json(fsb_assembly *a, const fsb_text *text) {
    scanner s = {.assembly = a, .at = text->at, .end = text->end, .place = {1, 1}};
    const bool is_well = read_document(&s);
    fsb_release(&a->reporter->env, s.word.items);
    return is_well;
}
