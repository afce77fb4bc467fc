#include "codegen/source.h"

#include "actions/catalogue.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PIECE_LENGTH = 512, WRAP_COLUMN = 84 };

static void emit(fsb_source *source, const char *text) {
    const char *line = strrchr(text, '\n');
    source->column = line ? strlen(line + 1) : source->column + strlen(text);
    source->options->write(source->options->data, text, strlen(text));
}

static FSB_PRINTF(2, 0) void emit_format(fsb_source *source, const char *format,
                                         va_list arguments) {
    char piece[MAX_PIECE_LENGTH];
    vsnprintf(piece, sizeof piece, format, arguments);
    emit(source, piece);
}

void fsb_write(fsb_source *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit_format(source, format, arguments);
    va_end(arguments);
}

void fsb_break_line(fsb_source *source, const char *label) {
    fsb_write(source, "%s\n%*s", source->is_opening ? "" : ",", 4 * (int)source->depth, "");
    if (label)
        fsb_write(source, "/* %s */ ", label);
    source->is_opening = true;
}

static void begin_item(fsb_source *source) {
    if (!source->is_opening && source->column > WRAP_COLUMN)
        fsb_break_line(source, NULL);
    else if (!source->is_opening)
        emit(source, ", ");
    source->is_opening = false;
}

void fsb_put_word(fsb_source *source, const char *format, ...) {
    begin_item(source);
    va_list arguments;
    va_start(arguments, format);
    emit_format(source, format, arguments);
    va_end(arguments);
}

void fsb_put_flag(fsb_source *source, bool flag) {
    fsb_put_word(source, "%s", flag ? "true" : "false");
}

void fsb_put_signed(fsb_source *source, int64_t number) {
    if (number == INT64_MIN)
        fsb_put_word(source, "INT64_MIN");
    else
        fsb_put_word(source, "%lld", (long long)number);
}

void fsb_put_unsigned(fsb_source *source, uint64_t number) {
    if (number == FSB_NONE)
        fsb_put_word(source, "FSB_NONE");
    else
        fsb_put_word(source, "%llu%s", (unsigned long long)number, number > INT32_MAX ? "U" : "");
}

void fsb_put_number(fsb_source *source, double number) {
    char digits[FSB_NUMBER_TEXT_SIZE];
    if (isfinite(number))
        fsb_put_word(source, "%s", fsb_format_number(number, digits));
    else
        fsb_put_word(source, "%s", isnan(number) ? "NAN" : number > 0 ? "INFINITY" : "-INFINITY");
}

void fsb_put_text(fsb_source *source, const char *text) {
    fsb_put_word(source, "%s", text ? "\"" : "NULL");
    for (const char *c = text; c && *c; c++) {
        // Two question marks could begin a trigraph.
        const bool is_plain = *c >= ' ' && *c <= '~' && !strchr("\"\\?", *c);
        fsb_write(source, is_plain ? "%c" : "\\%03o", (unsigned char)*c);
    }
    emit(source, text ? "\"" : "");
}

void fsb_open_braces(fsb_source *source) {
    fsb_put_word(source, "{");
    source->depth++;
    source->is_opening = true;
}

void fsb_close_braces(fsb_source *source) {
    emit(source, "}");
    source->depth--;
    source->is_opening = false;
}

void fsb_open_constant(fsb_source *source, const char *type, const char *name) {
    fsb_write(source, "\nstatic const %s " FSB_OWN "%s = ", type, name);
    source->is_opening = true;
    fsb_open_braces(source);
}

void fsb_close_constant(fsb_source *source) {
    fsb_close_braces(source);
    emit(source, ";\n");
}

// A builder's copy has the very name, not only its spelling.
static bool is_copy_of(const fsmbot_action *used, const fsmbot_action *declared) {
    return used->name == declared->name && used->step == declared->step &&
           used->data == declared->data;
}

static bool find_own(fsb_symbol *symbol) {
    const fsb_builtin *own = fsb_catalogue;
    while (own->action && !is_copy_of(symbol->used, own->action))
        own++;
    if (!own->action)
        return false;
    snprintf(symbol->name, sizeof symbol->name, "%s", own->symbol);
    symbol->is_node = fsb_is_node(own);
    symbol->declared = symbol->declared ? symbol->declared : own->action;
    symbol->needs_copy =
        symbol->used->ports != own->action->ports || symbol->used->signals != own->action->signals;
    return true;
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

void fsb_check_symbol(fsb_reporter *reporter, const char *name) {
    size_t length = 0;
    while (is_upper(name[length]) || is_lower(name[length]) || name[length] == '_' ||
           (length > 0 && is_digit(name[length])))
        length++;
    if (length == 0 || length >= FSB_SYMBOL_SIZE || name[length] != '\0')
        FSB_ERROR(reporter, FSB_NOWHERE, "bad-value",
                  "'%.80s' is not a C identifier of at most %d characters", name,
                  FSB_SYMBOL_SIZE - 1);
}

static void derive_name(const char *action, char name[FSB_SYMBOL_SIZE]) {
    static const char suffix[] = "_action";
    size_t length = 0;
    for (const char *c = action; *c && length + 2 + sizeof suffix <= FSB_SYMBOL_SIZE; c++) {
        if (is_upper(*c) && c > action && (is_lower(c[-1]) || is_digit(c[-1])))
            name[length++] = '_';
        name[length++] = (char)(is_upper(*c)                   ? *c - 'A' + 'a'
                                : is_lower(*c) || is_digit(*c) ? *c
                                                               : '_');
    }
    memcpy(name + length, suffix, sizeof suffix);
}

// The symbol in "Action=symbol", or NULL if that is about another action.
static const char *symbol_in(const char *entry, const char *action) {
    const size_t length = strlen(action);
    return strncmp(entry, action, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

static void name_hosts(fsb_symbol *symbol, const char *const *externs, fsb_reporter *reporter) {
    const char *given = NULL;
    for (; externs && *externs && !given; externs++)
        given = symbol_in(*externs, symbol->used->name);
    if (given)
        snprintf(symbol->name, sizeof symbol->name, "%s", given);
    else
        derive_name(symbol->used->name, symbol->name);
    fsb_check_symbol(reporter, given ? given : symbol->name);
    symbol->is_hosts = symbol->needs_copy = true;
}

static void check_externs(const fsb_symbols *symbols, const char *const *externs,
                          fsb_reporter *reporter) {
    for (; externs && *externs; externs++) {
        bool is_used = false;
        for (uint32_t i = 0; i < symbols->count; i++)
            is_used = is_used || (symbols->items[i].is_hosts &&
                                  symbol_in(*externs, symbols->items[i].used->name));
        if (!is_used)
            FSB_ERROR(reporter, FSB_NOWHERE, "bad-value",
                      "'%.80s' is not ACTION=SYMBOL for an action of the host's that the "
                      "behaviour uses",
                      *externs);
    }
}

uint32_t fsb_symbol_of(const fsb_symbols *symbols, const fsmbot_action *used) {
    uint32_t index = 0;
    while (index < symbols->count && symbols->items[index].used != used)
        index++;
    return index;
}

static const fsmbot_action *added_action(const fsmbot_behaviour *behaviour,
                                         const fsmbot_action *used) {
    for (uint32_t i = 0; i < behaviour->actions.count; i++)
        if (is_copy_of(used, behaviour->actions.items[i]))
            return behaviour->actions.items[i];
    return NULL;
}

void fsb_find_symbols(fsb_symbols *symbols, const fsmbot_behaviour *behaviour,
                      const char *const *externs, fsb_reporter *reporter) {
    for (uint32_t i = 0; i < behaviour->nodes.count; i++) {
        const fsb_node *node = &behaviour->nodes.items[i];
        if (fsb_symbol_of(symbols, node->action) < symbols->count)
            continue;
        fsb_symbol *symbol = fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, *symbols));
        if (!symbol)
            return;
        *symbol =
            (fsb_symbol){.used = node->action, .declared = added_action(behaviour, node->action)};
        if (find_own(symbol))
            continue;
        if (symbol->declared) {
            name_hosts(symbol, externs, reporter);
            continue;
        }
        reporter->file = fsb_node_file(behaviour, node);
        FSB_ERROR(reporter, node->location, "unknown-node",
                  "'%.80s' is a stub, and only an action that is known can be compiled",
                  node->action->name);
        reporter->file = NULL;
    }
    check_externs(symbols, externs, reporter);
}

void fsb_put_declared(fsb_source *source, const fsb_symbol *symbol) {
    fsb_put_word(source, "&%s%s", symbol->name, symbol->is_node ? ".action" : "");
}
