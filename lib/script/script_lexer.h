// Splits a script into tokens.
#ifndef FSB_SCRIPT_LEXER_H
#define FSB_SCRIPT_LEXER_H

#include "script/bytecode.h"

typedef enum fsb_lexeme_kind {
    FSB_LEXEME_END,
    FSB_LEXEME_BAD,
    FSB_LEXEME_NUMBER,
    FSB_LEXEME_TEXT, // With its quotes.
    FSB_LEXEME_NAME,
    FSB_LEXEME_SYMBOL
} fsb_lexeme_kind;

typedef struct fsb_lexeme {
    fsb_lexeme_kind kind;
    const char *start;
    size_t length;
    fsb_cell number;
} fsb_lexeme;

// The first token at or after `text`.
fsb_lexeme fsb_lex(const char *text);

static inline fsb_lexeme fsb_lex_after(const fsb_lexeme *lexeme) {
    return fsb_lex(lexeme->start + lexeme->length);
}

// Whether it is this name or symbol.
bool fsb_lexeme_is(const fsb_lexeme *lexeme, const char *spelling);

#endif
