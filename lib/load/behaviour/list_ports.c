// The keys of a behaviour or a condition that are its node's ports, spelt as a tree spells them.
#include "load/behaviour/list_reader.h"

#include "builder/builder.h"

#include <string.h>

static void append(fsb_list_reader *r, fsb_bytes *text, const char *more) {
    fsb_reporter *reporter = &r->builder->reporter;
    const size_t length = strlen(more);
    char *room = fsb_check_alloc(reporter, FSB_EXTEND(&reporter->env, *text, length + 1));
    if (room) {
        memcpy(room, more, length + 1);
        text->count--;
    }
}

const fsmbot_port *fsb_port_for_key(const fsmbot_action *action, const char *key) {
    for (size_t i = 0; i < action->port_count; i++)
        if (strcmp(action->ports[i].name, key) == 0)
            return &action->ports[i];
    return NULL;
}

// Of the open node, or NULL.
static const fsmbot_port *open_port(const fsb_list_reader *r, const char *key) {
    return fsb_has_open_node(r->builder, true)
               ? fsb_port_for_key(fsb_open_node(r->builder)->action, key)
               : NULL;
}

static bool takes_path(const fsb_list_reader *r, const char *key) {
    const fsmbot_port *port = open_port(r, key);
    return port && port->type == FSMBOT_PATH;
}

// `separators` has one for each level of lists: [a, b] is "a;b", and [[0, 1], [2, 3]] "0,1;2,3".
static void spell(fsb_list_reader *r, const char *key, fsb_clause value, const char *separators,
                  fsb_bytes *text) {
    const fsb_doc_node *node = value.node;
    if (!node)
        return;
    if (node->kind == FSB_SCALAR)
        append(r, text, node->text + (node->text[0] == '$'));
    else if (node->kind == FSB_MAPPING || !*separators)
        FSB_CLAUSE_ERROR(r, value, "bad-value", "'%.60s' must be a single value or a list of them",
                         key);
    if (node->kind == FSB_LIST)
        fsb_refuse_blanks(r, value);
    for (uint32_t i = 0; node->kind == FSB_LIST && *separators && i < node->count; i++) {
        append(r, text, i > 0 ? (const char[]){*separators, '\0'} : "");
        const fsb_clause item = fsb_clause_given(r, value, fsb_item(node, i), key, false);
        const bool is_point = item.node && strchr(item.node->text, ';') && takes_path(r, key);
        append(r, text, is_point ? "[" : "");
        spell(r, key, item, separators + 1, text);
        append(r, text, is_point ? "]" : "");
    }
}

// To a tree, empty text means that a port is left alone.
static bool loses_empty_text(const fsmbot_port *port) {
    return port &&
           (port->type == FSMBOT_NUMBER || port->type == FSMBOT_BOOL || port->type == FSMBOT_POINT);
}

void fsb_read_port(fsb_list_reader *r, const char *key, fsb_clause whole,
                   const fsb_doc_node *given) {
    const fsmbot_port *port = open_port(r, key);
    const fsb_clause value = fsb_clause_given(r, whole, given, key, port && port->fallback);
    fsb_bytes text = {0};
    if (!value.node)
        return;
    spell(r, key, value, ";,", &text);
    fsb_go_to(r, value);
    if (text.count == 0 && value.node->kind != FSB_MAPPING && loses_empty_text(port))
        FSB_SLIP(&r->builder->reporter, value.node->location, "bad-value", "'%s' is empty", key);
    fsmbot_builder_set(r->builder, key, fsmbot_text(text.items ? text.items : ""));
    fsb_release(&r->builder->reporter.env, text.items);
}

static bool is_one_of(const char *key, const char *const *keys) {
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

// The builder would say so too, but knows nothing of the format's own keys.
static bool is_unknown(fsb_list_reader *r, fsb_clause key, const char *const *own_keys) {
    const fsmbot_action *action = fsb_open_node(r->builder)->action;
    fsb_suggestion suggestion = {.word = key.node->text};
    if (action->flags & (FSMBOT_ACTION_ANY_PORTS | FSB_ACTION_SUBTREE) ||
        suggestion.word[0] == '_' || fsb_port_for_key(action, suggestion.word))
        return false;
    for (size_t i = 0; i < action->port_count; i++)
        fsb_suggestion_offer(&suggestion, action->ports[i].name);
    for (; *own_keys; own_keys++)
        fsb_suggestion_offer(&suggestion, *own_keys);
    if (action != &fsb_unknown_action)
        FSB_CLAUSE_ERROR(r, key, "unknown-port", "%s has no key '%.80s'%s", action->name,
                         suggestion.word, fsb_suggestion_hint(&suggestion));
    return true;
}

void fsb_read_ports(fsb_list_reader *r, fsb_clause mapping, const char *const *own_keys) {
    for (uint32_t i = 0; i < mapping.node->count && fsb_has_open_node(r->builder, true); i++) {
        const fsb_clause key = {.node = fsb_key(mapping.node, i), .source = mapping.source};
        if (!is_one_of(key.node->text, own_keys) && !is_unknown(r, key, own_keys))
            fsb_read_port(r, key.node->text, mapping, fsb_value(mapping.node, i));
    }
}
