// The JSON parser, by recursive descent. It also takes what editors of configuration allow:
// comments, and a comma after the last item. It is our own because jansson keeps no locations, and
// libyaml refuses JSON's tabs and some of its escapes. With no builder it only tests the form of a
// text.
#include "load/text/document.h"

#include <string.h>

typedef struct scanner {
    fsb_document_builder *builder; // NULL while only the form is being tried.
    const char *at, *end;
    fsb_location location;
    fsb_bytes word;
} scanner;

static bool fail_at(const scanner *s, fsb_location location, const char *cause) {
    if (s->builder)
        FSB_ERROR(s->builder->reporter, location, "syntax", "%s", cause);
    return false;
}

static bool sees(const scanner *s, const char *text) {
    return (size_t)(s->end - s->at) >= strlen(text) && memcmp(s->at, text, strlen(text)) == 0;
}

static bool sees_any(const scanner *s, const char *characters) {
    return s->at < s->end && *s->at != '\0' && strchr(characters, *s->at);
}

static void advance(scanner *s) {
    s->location = fsb_location_after(s->location, s->at, s->end);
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
        const fsb_location start = s->location;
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
    return !s->builder || fsb_add_bytes(s->builder->reporter, &s->word, bytes, length);
}

static bool hand_over_word(scanner *s, fsb_location location, bool is_plain) {
    const uint32_t length = s->word.count;
    const bool is_well =
        !s->builder ||
        (keep(s, "", 1) && fsb_document_add_scalar(s->builder, location, s->location, s->word.items,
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

static bool read_escape(scanner *s, fsb_location location) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (takes_any(s, letters))
        return keep(s, &meanings[strchr(letters, s->at[-1]) - letters], 1);
    uint32_t code = takes(s, "u") ? take_unit(s) : FSB_NONE;
    if (code == FSB_NONE)
        return fail_at(s, location, "JSON has no such escape; write a backslash itself as \\\\");
    if (fsb_is_high_surrogate(code) && takes(s, "\\u")) {
        const uint32_t low = take_unit(s);
        code = fsb_is_low_surrogate(low) ? fsb_join_surrogates(code, low) : code;
    }
    if (!fsb_is_character(code))
        return fail_at(s, location, "this escape is half of a surrogate pair");
    char bytes[FSB_MAX_CHARACTER_SIZE];
    return keep(s, bytes, fsb_write_character(code, bytes));
}

static bool read_string(scanner *s) {
    const fsb_location start = s->location;
    advance(s);
    while (!takes(s, "\"")) {
        const fsb_location location = s->location;
        if (s->at == s->end || sees_any(s, "\r\n"))
            return fail_at(s, start, "this text has no closing quote on its line");
        if ((unsigned char)*s->at < ' ' && *s->at != '\t')
            return fail_at(s, location, "a control character must be written as an escape");
        advance(s);
        if (!(s->at[-1] == '\\' ? read_escape(s, location) : keep(s, s->at - 1, 1)))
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
    const fsb_location location = s->location;
    const char *first = s->at;
    const bool is_number = sees_any(s, "+-.0123456789");
    const bool is_taken =
        takes(s, "true") || takes(s, "false") || takes(s, "null") || (is_number && takes_number(s));
    if (!is_taken || (s->at < s->end && !sees_any(s, " \t\r\n,]}/")))
        return fail_at(s, location,
                       is_number ? "this is no JSON number: write it as 0.5 or 1e3, with no unit"
                                 : "expected a value; JSON puts text in double quotes");
    return keep(s, first, (size_t)(s->at - first)) && hand_over_word(s, location, true);
}

static bool read_key(scanner *s) {
    if (!sees(s, "\""))
        return fail_at(s, s->location,
                       s->at[-1] == ',' && sees_any(s, "0123456789")
                           ? "expected a key; if this is a decimal comma, write a point"
                           : "expected a key in double quotes");
    return read_string(s) && skip_blanks(s) &&
           (takes(s, ":") || fail_at(s, s->location, "expected ':' after the key")) &&
           skip_blanks(s);
}

// The document builder refuses too deep a value; without one, `depth` does.
static bool read_value(scanner *s, int depth) {
    const fsb_location start = s->location;
    const bool is_list = sees(s, "[");
    if (!takes_any(s, "[{"))
        return sees(s, "\"") ? read_string(s) : read_literal(s);
    const char *closing = is_list ? "]" : "}";
    if (s->builder ? !fsb_document_start_collection(s->builder, start,
                                                    is_list ? FSB_LIST : FSB_MAPPING, NULL)
                   : depth == FSB_MAX_VALUE_DEPTH)
        return false;
    while (skip_blanks(s)) {
        if (takes(s, closing))
            return !s->builder || fsb_document_end_collection(s->builder);
        if (s->at == s->end)
            return fail_at(s, start, "this bracket is not closed; is the file cut short?");
        if (!(is_list || read_key(s)) || !read_value(s, depth + 1) || !skip_blanks(s))
            return false;
        if (!takes(s, ",") && !sees(s, closing) && s->at < s->end)
            return fail_at(s, s->location, is_list ? "expected ',' or ']'" : "expected ',' or '}'");
    }
    return false;
}

static bool read_document(scanner *s) {
    return skip_blanks(s) && (s->at == s->end || read_value(s, 0)) && skip_blanks(s) &&
           (s->at == s->end ||
            fail_at(s, s->location, "the document has ended, and more follows; a file holds one"));
}

bool fsb_is_json(const fsb_text *text) {
    scanner s = {.at = text->at, .end = text->end};
    while (sees_any(&s, " \t\r\n"))
        advance(&s);
    return sees(&s, "//") || sees(&s, "/* ") || sees(&s, "/*\n") || read_document(&s);
}

bool fsb_parse_json(fsb_document_builder *a, const fsb_text *text) {
    scanner s = {.builder = a, .at = text->at, .end = text->end, .location = {1, 1}};
    const bool is_well = read_document(&s);
    fsb_release(&a->reporter->env, s.word.items);
    return is_well;
}
