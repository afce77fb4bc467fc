#include "script/script.h"

#include "script/convert.h"
#include "script/evaluator.h"

#include <string.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_BAD,
    TOKEN_NUMBER,
    TOKEN_TEXT, // With its quotes.
    TOKEN_NAME,
    TOKEN_SYMBOL
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    size_t length;
    fsb_cell number;
} token;

#define DIGITS "0123456789"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_digit(text[length]) || text[length] == '_' ||
           ((text[length] | 0x20) >= 'a' && (text[length] | 0x20) <= 'z'))
        length++;
    return length;
}

static bool read_hexadecimal(const char *digits, size_t length, fsb_cell *cell) {
    uint64_t value = 0;
    if (length == 0 || strspn(digits, DIGITS "abcdefABCDEF") != length)
        return false;
    for (size_t i = 0; i < length; i++) {
        if (value > INT64_MAX >> 4)
            return false;
        value = value << 4 |
                (uint64_t)(is_digit(digits[i]) ? digits[i] - '0' : (digits[i] | 0x20) - 'a' + 10);
    }
    fsb_cell_set_integer(cell, (int64_t)value);
    return true;
}

static bool lex_number(token *t) {
    const char *text = t->start;
    size_t length = word_length(text);
    if (text[0] == '0' && (text[1] | 0x20) == 'x') {
        t->length = length;
        return read_hexadecimal(text + 2, length - 2, &t->number);
    }
    if (text[length] == '.' && is_digit(text[length + 1]))
        length += 1 + word_length(text + length + 1);
    if ((text[length - 1] | 0x20) == 'e' && (text[length] == '-' || text[length] == '+'))
        length += 1 + word_length(text + length + 1);
    t->length = length;
    char word[FSB_FIXED_TEXT_SIZE] = "";
    if (length < sizeof word)
        memcpy(word, text, length);
    return fsb_parse_literal(word, &t->number);
}

static size_t symbol_length(const char *text) {
    if ((text[1] == '=' && strchr(":=!<>+-*/", text[0])) ||
        (text[1] == text[0] && strchr("&|.", text[0])))
        return 2;
    return strchr("=?:<>|^&+-*/~!();", text[0]) ? 1 : 0;
}

// A backslash may end a line. In an attribute, XML makes a space of the line's end.
static const char *past_blanks(const char *text) {
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    while (text[0] == '\\' && strspn(text + 1, blanks) > 0)
        text += 1 + strspn(text + 1, blanks);
    return text;
}

// The first token at or after `text`.
static token token_at(const char *text) {
    text = past_blanks(text);
    token t = {.kind = TOKEN_BAD, .start = text, .length = 1};
    if (*text == '\0') {
        t = (token){.kind = TOKEN_END, .start = text};
    } else if (is_digit(*text)) {
        t.kind = lex_number(&t) ? TOKEN_NUMBER : TOKEN_BAD;
    } else if (*text == '\'' || *text == '"') {
        const char *closing = strchr(text + 1, *text);
        t.kind = closing ? TOKEN_TEXT : TOKEN_BAD;
        t.length = closing ? (size_t)(closing - text) + 1 : strlen(text);
    } else if (word_length(text + (*text == '@')) > 0) {
        t.kind = TOKEN_NAME;
        t.length = 1 + word_length(text + 1);
    } else if (symbol_length(text) > 0) {
        t.kind = TOKEN_SYMBOL;
        t.length = symbol_length(text);
    }
    return t;
}

static token token_after(const token *t) {
    return token_at(t->start + t->length);
}

// Whether it is this name or symbol.
static bool is_spelled(const token *t, const char *spelling) {
    return t->start[0] == spelling[0] && t->length == strlen(spelling) &&
           memcmp(t->start, spelling, t->length) == 0;
}

enum { MAX_EXPRESSION_DEPTH = 200 };

typedef struct operand {
    uint32_t slot;
    enum { CONSTANT, ENTRY, TEMPORARY } kind;
    int32_t type; // FSMBOT_NUMBER or FSMBOT_TEXT, where it is known.
} operand;

typedef struct compiler {
    fsb_bytecode *bytecode;
    fsb_reporter *reporter;
    fsb_scratch *scratch;
    const fsb_script *script;
    token next;
    uint32_t temporaries, depth;
    bool copies_reads; // An assignment inside an expression may change an entry after its read.
    bool failed;
} compiler;

typedef struct symbol {
    const char *spelling;
    uint8_t code, level;
} symbol;

enum { EITHER = 1, BOTH, COMPARISON, BIT_UNION, BIT_PRODUCT, SUM, PRODUCT, PREFIX, ASSIGNMENT };

// clang-format off
static const symbol symbols[] = {
    {"||", FSB_OP_OR, EITHER},           {"&&", FSB_OP_AND, BOTH},
    {"==", FSB_OP_EQUAL, COMPARISON},    {"!=", FSB_OP_UNEQUAL, COMPARISON},
    {"<", FSB_OP_LESS, COMPARISON},      {">", FSB_OP_GREATER, COMPARISON},
    {"<=", FSB_OP_AT_MOST, COMPARISON},  {">=", FSB_OP_AT_LEAST, COMPARISON},
    {"|", FSB_OP_BIT_OR, BIT_UNION},     {"^", FSB_OP_BIT_XOR, BIT_UNION},
    {"&", FSB_OP_BIT_AND, BIT_PRODUCT},
    {"+", FSB_OP_ADD, SUM},              {"-", FSB_OP_SUB, SUM},        {"..", FSB_OP_JOIN, SUM},
    {"*", FSB_OP_MUL, PRODUCT},          {"/", FSB_OP_DIV, PRODUCT},
    {"-", FSB_OP_NEG, PREFIX},           {"!", FSB_OP_NOT, PREFIX},
    {"~", FSB_OP_COMPLEMENT, PREFIX},
    {":=", FSB_OP_DEFINE, ASSIGNMENT},   {"=", FSB_OP_ASSIGN, ASSIGNMENT},
    {"+=", FSB_OP_ADD, ASSIGNMENT},      {"-=", FSB_OP_SUB, ASSIGNMENT},
    {"*=", FSB_OP_MUL, ASSIGNMENT},      {"/=", FSB_OP_DIV, ASSIGNMENT}};
// clang-format on

static const symbol *symbol_of(const token *t, int lowest, int highest) {
    for (size_t i = 0; i < FSB_COUNT(symbols) && t->kind == TOKEN_SYMBOL; i++)
        if (symbols[i].level >= lowest && symbols[i].level <= highest &&
            is_spelled(t, symbols[i].spelling))
            return &symbols[i];
    return NULL;
}

static void advance(compiler *c) {
    c->next = token_after(&c->next);
}

static bool accept(compiler *c, const char *spelling) {
    if (c->failed || !is_spelled(&c->next, spelling))
        return false;
    advance(c);
    return true;
}

static operand refuse(compiler *c, const char *wanted) {
    const int shown = c->next.length < 24 ? (int)c->next.length : 24;
    if (!c->failed && c->next.kind == TOKEN_END)
        FSB_ERROR(c->reporter, c->script->location, "script-syntax",
                  "the script of '%s' ends where %s should follow", c->script->name, wanted);
    else if (!c->failed)
        FSB_ERROR(c->reporter, c->script->location, "script-syntax",
                  "the script of '%s' has '%.*s' at character %d, where %s should be",
                  c->script->name, shown, c->next.start, (int)(c->next.start - c->script->text) + 1,
                  wanted);
    c->failed = true;
    return (operand){0};
}

static uint32_t checked(compiler *c, uint32_t slot) {
    c->failed = c->failed || slot == FSB_NONE;
    return c->failed ? 0 : slot;
}

// Returns the instruction's index.
static uint32_t emit(compiler *c, uint8_t code, uint32_t result, uint32_t left, uint32_t right) {
    const fsb_op op = {
        .code = code, .in_script = true, .result = result, .left = left, .right = right};
    c->failed = c->failed || !fsb_bytecode_emit(c->bytecode, c->reporter, op, c->script->location);
    return c->bytecode->ops.count - 1;
}

static void land_jump(compiler *c, uint32_t jump) {
    if (!c->failed)
        c->bytecode->ops.items[jump].result = c->bytecode->ops.count - 1 - jump;
}

static operand temporary(compiler *c, int32_t type) {
    const uint32_t slot =
        c->failed ? FSB_NONE : fsb_bytecode_temporary(c->bytecode, c->reporter, c->temporaries++);
    return (operand){checked(c, slot), TEMPORARY, type};
}

static operand copy_of(compiler *c, operand value) {
    const operand copy = temporary(c, value.type);
    emit(c, FSB_OP_COPY, copy.slot, value.slot, value.slot);
    return copy;
}

static bool clashes(uint8_t code, operand left, operand right) {
    if (code == FSB_OP_JOIN)
        return left.type == FSMBOT_NUMBER && right.type == FSMBOT_NUMBER;
    if (code == FSB_OP_ADD)
        return left.type != FSMBOT_UNSET && right.type != FSMBOT_UNSET && left.type != right.type;
    return left.type == FSMBOT_TEXT || right.type == FSMBOT_TEXT;
}

static operand operate(compiler *c, const symbol *operation, operand left, operand right) {
    const uint8_t code = operation->code;
    if (!c->failed && clashes(code, left, right))
        FSB_WARN(c->reporter, c->script->location, "script-type",
                 "in the script of '%s', '%s' will fail: it is given %s", c->script->name,
                 operation->spelling,
                 code == FSB_OP_JOIN  ? "no text"
                 : code == FSB_OP_ADD ? "text and a number"
                                      : "text");
    const operand result = temporary(c, code == FSB_OP_JOIN         ? FSMBOT_TEXT
                                        : code != FSB_OP_ADD        ? FSMBOT_NUMBER
                                        : left.type != FSMBOT_UNSET ? left.type
                                                                    : right.type);
    emit(c, code, result.slot, left.slot, right.slot);
    return result;
}

// The token without `trimmed` characters at each end. It lasts until the next call.
static const char *spelling_of(compiler *c, size_t trimmed) {
    const size_t length = c->next.length - 2 * trimmed;
    c->scratch->count = 0;
    char *text =
        fsb_check_alloc(c->reporter, FSB_EXTEND(&c->reporter->env, *c->scratch, length + 1));
    c->failed = c->failed || !text;
    return text ? memcpy(text, c->next.start + trimmed, length) : "";
}

static operand constant(compiler *c, fsmbot_value value, const fsb_cell *number) {
    const uint32_t slot = checked(c, fsb_bytecode_constant(c->bytecode, c->reporter, value));
    if (number && !c->failed)
        c->bytecode->cells.items[slot] = *number;
    advance(c);
    return (operand){slot, CONSTANT, value.type};
}

static operand entry(compiler *c, bool is_read) {
    const uint32_t slot = c->script->find_variable(c->script->data, spelling_of(c, 0), is_read);
    advance(c);
    return (operand){checked(c, slot), ENTRY, FSMBOT_UNSET};
}

static operand read_entry(compiler *c, operand value) {
    return c->copies_reads && !c->failed ? copy_of(c, value) : value;
}

static operand parse_name(compiler *c) {
    int64_t named;
    fsb_cell number = {0};
    if (is_spelled(&c->next, "true") || is_spelled(&c->next, "false"))
        return constant(c, fsmbot_number(c->next.start[0] == 't'), NULL);
    if (!fsb_find_enum(c->bytecode, spelling_of(c, 0), &named))
        return read_entry(c, entry(c, true));
    fsb_cell_set_integer(&number, named);
    return constant(c, fsmbot_number(0), &number);
}

static operand parse_expression(compiler *c);

static bool descend(compiler *c) {
    if (++c->depth > MAX_EXPRESSION_DEPTH && !c->failed) {
        FSB_ERROR(c->reporter, c->script->location, "limit",
                  "the script of '%s' is nested more than %d deep", c->script->name,
                  MAX_EXPRESSION_DEPTH);
        c->failed = true;
    }
    return !c->failed;
}

static operand parse_operand(compiler *c) {
    const symbol *prefix = symbol_of(&c->next, PREFIX, PREFIX);
    if (prefix) {
        advance(c);
        const operand value = descend(c) ? parse_operand(c) : (operand){0};
        c->depth--;
        return operate(c, prefix, value, value);
    }
    if (accept(c, "(")) {
        const operand value = parse_expression(c);
        return accept(c, ")") ? value : refuse(c, "')'");
    }
    switch (c->next.kind) {
    case TOKEN_NUMBER: return constant(c, fsmbot_number(0), &c->next.number);
    case TOKEN_TEXT: return constant(c, fsmbot_text(spelling_of(c, 1)), NULL);
    case TOKEN_NAME: return parse_name(c);
    default: return refuse(c, "a value");
    }
}

static operand parse_binary(compiler *c, int lowest);

// In a < b < c each false link jumps to the end. Until that is known, the jumps form a list.
static operand parse_comparisons(compiler *c, operand left) {
    const operand result = temporary(c, FSMBOT_NUMBER);
    uint32_t last_jump = 0;
    for (const symbol *test = symbol_of(&c->next, COMPARISON, COMPARISON); test && !c->failed;) {
        advance(c);
        const operand right = parse_binary(c, COMPARISON + 1);
        emit(c, test->code, result.slot, left.slot, right.slot);
        left = right;
        test = symbol_of(&c->next, COMPARISON, COMPARISON);
        if (test)
            last_jump = emit(c, FSB_OP_JUMP_UNLESS, last_jump, result.slot, result.slot);
    }
    while (last_jump && !c->failed) {
        const uint32_t earlier = c->bytecode->ops.items[last_jump].result;
        land_jump(c, last_jump);
        last_jump = earlier;
    }
    return result;
}

static operand parse_binary(compiler *c, int lowest) {
    operand left = parse_operand(c);
    for (const symbol *infix; !c->failed && (infix = symbol_of(&c->next, lowest, PRODUCT));) {
        if (infix->level == COMPARISON) {
            left = parse_comparisons(c, left);
        } else {
            advance(c);
            left = operate(c, infix, left, parse_binary(c, infix->level + 1));
        }
    }
    return left;
}

static operand parse_choice(compiler *c) {
    const operand condition = parse_binary(c, EITHER);
    if (!accept(c, "?"))
        return condition;
    const operand result = temporary(c, FSMBOT_UNSET);
    const uint32_t to_second = emit(c, FSB_OP_JUMP_UNLESS, 0, condition.slot, condition.slot);
    const operand first = parse_expression(c);
    emit(c, FSB_OP_COPY, result.slot, first.slot, first.slot);
    const uint32_t to_end = emit(c, FSB_OP_JUMP, 0, 0, 0);
    if (!accept(c, ":"))
        return refuse(c, "':'");
    land_jump(c, to_second);
    const operand second = parse_expression(c);
    emit(c, FSB_OP_COPY, result.slot, second.slot, second.slot);
    land_jump(c, to_end);
    return result;
}

static operand parse_assignment(compiler *c, const symbol *assignment) {
    int64_t named;
    if (is_spelled(&c->next, "true") || is_spelled(&c->next, "false") ||
        fsb_find_enum(c->bytecode, spelling_of(c, 0), &named))
        return refuse(c, "the name of an entry");
    const bool is_update = assignment->code != FSB_OP_DEFINE && assignment->code != FSB_OP_ASSIGN;
    const operand target = entry(c, is_update);
    advance(c);
    operand value = parse_expression(c);
    if (is_update)
        value = operate(c, assignment, read_entry(c, target), value);
    emit(c, is_update ? FSB_OP_ASSIGN : assignment->code, target.slot, value.slot, value.slot);
    return c->copies_reads ? copy_of(c, target) : (operand){target.slot, TEMPORARY, FSMBOT_UNSET};
}

static operand parse_expression(compiler *c) {
    const token second = token_after(&c->next);
    const symbol *assignment =
        c->next.kind == TOKEN_NAME ? symbol_of(&second, ASSIGNMENT, ASSIGNMENT) : NULL;
    const operand value = !descend(c)  ? (operand){0}
                          : assignment ? parse_assignment(c, assignment)
                                       : parse_choice(c);
    c->depth--;
    return value;
}

static bool assigns_in_brackets(const char *text) {
    int depth = 0;
    for (token each = token_at(text); each.kind != TOKEN_END; each = token_after(&each)) {
        depth += is_spelled(&each, "(") - is_spelled(&each, ")");
        if (depth > 0 && symbol_of(&each, ASSIGNMENT, ASSIGNMENT))
            return true;
    }
    return false;
}

uint32_t fsb_compile_script(fsb_bytecode *bytecode, fsb_reporter *reporter, fsb_scratch *scratch,
                            const fsb_script *script) {
    compiler c = {.bytecode = bytecode,
                  .reporter = reporter,
                  .scratch = scratch,
                  .script = script,
                  .next = token_at(script->text),
                  .copies_reads = assigns_in_brackets(script->text)};
    const uint32_t program = fsb_bytecode_next_program(c.bytecode);
    operand value;
    token second; // Of the last statement, whose value is the script's.
    while (accept(&c, ";")) {
    }
    do {
        c.temporaries = 0;
        second = token_after(&c.next);
        value = parse_expression(&c);
        // A name on its own must still have a value.
        if (value.kind == ENTRY)
            value = copy_of(&c, value);
        while (accept(&c, ";")) {
        }
    } while (!c.failed && c.next.kind != TOKEN_END);
    if (!c.failed && is_spelled(&second, "=") && script->is_condition)
        FSB_SLIP(reporter, script->location, "assigning-condition",
                 "'%s' assigns with '='; to compare, write '=='", script->name);
    emit(&c, FSB_OP_END, 0, value.slot, 0);
    bytecode->script_operators = &fsb_script_operators;
    return c.failed ? FSB_EMPTY_PROGRAM : program;
}
