// Priority lists. Each behaviour and each condition becomes a node of a tree. A key that wraps a
// behaviour, such as `cooldown_ms`, becomes a node above it. Any other key is a port of its node,
// and its value is spelt as a tree's attribute would be.
//
// A definition is read again at each use, under the settings that hold there. The nodes and their
// order make the behaviour's fingerprint, so a file must always become the same nodes.
#include "actions/catalogue.h"
#include "actions/priority/nodes.h"
#include "base/assert.h"
#include "builder/tree_builder.h"
#include "engine/machine.h"
#include "load/behaviour/list_reader.h"
#include "load/behaviour/readers.h"

#include <string.h>

static void append(fsb_list_reader *r, fsb_bytes *text, const char *more) {
    fsb_add_bytes(&r->builder->reporter, text, more, strlen(more));
}

static const fsmbot_port *port_for_key(const fsmbot_action *action, const char *key) {
    for (size_t i = 0; i < action->port_count; i++)
        if (strcmp(action->ports[i].name, key) == 0)
            return &action->ports[i];
    return NULL;
}

// Of the open node, or NULL.
static const fsmbot_port *open_port(const fsb_list_reader *r, const char *key) {
    return fsb_has_open_node(r->builder, true)
               ? port_for_key(fsb_open_node(r->builder)->action, key)
               : NULL;
}

static bool takes_path(const fsb_list_reader *r, const char *key) {
    const fsmbot_port *port = open_port(r, key);
    return port && fsb_types_agree(port->type, FSMBOT_PATH);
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
    return port && (port->type == FSMBOT_NUMBER || port->type == FSMBOT_BOOL ||
                    fsb_types_agree(port->type, FSMBOT_POINT));
}

static void read_port(fsb_list_reader *r, const char *key, fsb_clause whole,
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

// The builder would say so too, but knows nothing of the format's own keys.
static bool is_unknown(fsb_list_reader *r, fsb_clause key, const char *const *own_keys) {
    const fsmbot_action *action = fsb_open_node(r->builder)->action;
    fsb_suggestion suggestion = {.word = key.node->text};
    if (action->flags & (FSMBOT_ACTION_ANY_PORTS | FSB_ACTION_SUBTREE) ||
        suggestion.word[0] == '_' || port_for_key(action, suggestion.word))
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

// Sets the open node's ports from every key of `mapping` but `own_keys`, which are ended by NULL.
static void read_ports(fsb_list_reader *r, fsb_clause mapping, const char *const *own_keys) {
    for (uint32_t i = 0; i < mapping.node->count && fsb_has_open_node(r->builder, true); i++) {
        const fsb_clause key = {.node = fsb_key(mapping.node, i), .source = mapping.source};
        if (!fsb_is_one_of(key.node->text, own_keys) && !is_unknown(r, key, own_keys))
            read_port(r, key.node->text, mapping, fsb_value(mapping.node, i));
    }
}

// What a mapping that does not say is taken for, so that the message about it fits.
typedef enum role { BEHAVIOUR, CONDITION } role;

static void read_entry(fsb_list_reader *r, fsb_clause entry, role expected);

static void begin(fsb_list_reader *r, fsb_clause at, const fsmbot_action *action,
                  const char *name) {
    fsb_go_to(r, at);
    fsb_begin_node(r->builder, action, name);
}

static void end(fsb_list_reader *r, fsb_clause at) {
    fsb_go_to(r, at);
    fsmbot_builder_end(r->builder);
}

// For a key that has no default.
static fsb_clause value_of(fsb_list_reader *r, fsb_clause mapping, const char *key) {
    return fsb_clause_given(r, mapping, fsb_lookup(mapping.node, key), key, false);
}

// Empty unless the key has a single value.
static const char *text_of(fsb_list_reader *r, fsb_clause mapping, const char *key) {
    const fsb_clause value = value_of(r, mapping, key);
    return value.node && fsb_is_kind(fsb_go_to(r, value), value.node, FSB_SCALAR, key)
               ? value.node->text
               : "";
}

// A child that is null is left out, which is how a setting leaves a slot empty.
static void read_children(fsb_list_reader *r, fsb_clause parent, const char *one_key,
                          const char *list_key, role expected) {
    const fsb_clause one = fsb_clause_value(r, parent, one_key),
                     list = fsb_clause_value(r, parent, list_key);
    if (one.node)
        read_entry(r, one, expected);
    if (list.node && !fsb_is_kind(fsb_go_to(r, list), list.node, FSB_LIST, list_key)) {
        if (fsb_has_open_node(r->builder, true))
            r->builder->nodes.items[r->builder->open].is_unread = true;
        return;
    }
    if (list.node)
        fsb_refuse_blanks(r, list);
    for (uint32_t i = 0; list.node && i < list.node->count && !r->builder->is_overgrown; i++) {
        const fsb_clause child = fsb_clause_part(r, list, fsb_item(list.node, i));
        if (child.node)
            read_entry(r, child, expected);
    }
}

static const fsmbot_action *class_named(fsb_list_reader *r, fsb_clause node, const char *key) {
    // Nav2 has the name Wait, for a wait of one second.
    const char *given = text_of(r, node, key), *name = strcmp(given, "Wait") == 0 ? "Idle" : given;
    if (strcmp(name, fsb_tree_action.name) == 0)
        return &fsb_tree_action;
    if (!*name) {
        FSB_CLAUSE_ERROR(r, node, "missing-key", "this needs a '%s'", key);
        return &fsb_unknown_action;
    }
    if (r->loader->options.stub_unknown && !fsb_lookup_node(r->builder, name))
        return fsb_stub(r->builder, name,
                        fsb_lookup(node.node, "behaviors") || fsb_lookup(node.node, "behavior"));
    return fsb_find_node(r->builder, name);
}

// "battery below 0.2", for diagrams and messages.
static const char *describe_comparison(fsb_list_reader *r, fsb_clause condition,
                                       const fsmbot_action *action, char name[FSB_KEY_SIZE]) {
    size_t length = 0;
    for (size_t port = FSB_SUBJECT; port <= FSB_EQUALS && length < FSB_KEY_SIZE; port++) {
        const char *key = action->ports[port].name;
        const fsb_clause value = fsb_clause_value(r, condition, key);
        if (value.node && port == FSB_SUBJECT)
            length += (size_t)snprintf(name, FSB_KEY_SIZE, "%.64s", value.node->text);
        else if (value.node)
            length += (size_t)snprintf(name + length, FSB_KEY_SIZE - length, " %s %.40s", key,
                                       value.node->text);
    }
    return length > 0 ? name : "";
}

static FSB_OUT_OF_LINE void begin_condition(fsb_list_reader *r, fsb_clause condition,
                                            const char *id) {
    char name[FSB_KEY_SIZE];
    const fsmbot_action *action = class_named(r, condition, "conditionType");
    const bool is_comparison =
        action == &fsb_signal_node.action || action == &fsb_variable_node.action;
    begin(r, condition, action,
          !*id && is_comparison ? describe_comparison(r, condition, action, name) : id);
}

static void read_condition(fsb_list_reader *r, fsb_clause condition) {
    static const char *const keys[] = {"conditionID", "conditionType", "holdTime_ms",
                                       "condition",   "conditions",    NULL};
    const char *id = text_of(r, condition, "conditionID");
    const fsb_clause hold_time = value_of(r, condition, "holdTime_ms");
    const fsb_doc_node *type = fsb_lookup(condition.node, "conditionType");
    // With no type it gives another condition a name, or a hold time.
    const bool is_bare =
        type ? strcmp(type->text, "Held") == 0 : fsb_lookup(condition.node, "condition") != NULL;
    if (hold_time.node) {
        begin(r, condition, &fsb_held_node.action, id);
        read_port(r, "holdTime_ms", condition, fsb_lookup(condition.node, "holdTime_ms"));
    }
    const bool has_own_node = !is_bare || !hold_time.node;
    if (!type && is_bare && has_own_node)
        begin(r, condition, &fsb_and_node.action, id);
    else if (has_own_node)
        begin_condition(r, condition, hold_time.node ? "" : id);
    read_ports(r, condition, keys);
    read_children(r, condition, "condition", "conditions", CONDITION);
    if (has_own_node)
        end(r, condition);
    if (hold_time.node)
        end(r, condition);
}

// Outermost first, as in fsb_wrappers.
#define WRAPPER_KEYS                                                                               \
    "weight", "cooldown_ms", "wantsToBeActivatedCondition", "cancelCondition", "runningVariable"
#define BEHAVIOUR_KEYS                                                                             \
    WRAPPER_KEYS, "behaviorID", "behaviorClass", "settings", "settingRanges", "revision", "$schema"

// Returns how many nodes it has opened. A port of the class wins over a wrapper's key.
static uint32_t open_wrappers(fsb_list_reader *r, fsb_clause behaviour,
                              const fsmbot_action *action) {
    static const char *const keys[] = {WRAPPER_KEYS};
    uint32_t opened = 0;
    for (size_t i = 0; i < FSB_COUNT(keys); i++) {
        const fsmbot_action *wrapper = &fsb_wrappers[i]->action;
        if (port_for_key(action, keys[i]))
            continue;
        const fsb_clause value =
            (wrapper->port_count > 0 ? value_of : fsb_clause_value)(r, behaviour, keys[i]);
        if (!value.node)
            continue;
        begin(r, behaviour, wrapper, "");
        opened++;
        if (wrapper->port_count > 0)
            read_port(r, wrapper->ports[0].name, behaviour, fsb_lookup(behaviour.node, keys[i]));
        else
            read_entry(r, value, CONDITION);
    }
    return opened;
}

static void read_engine(fsb_list_reader *r, fsb_clause behaviour, const fsmbot_action *action) {
    static const char *const machine_keys[] = {BEHAVIOUR_KEYS, "file", "states", NULL};
    static const char *const tree_keys[] = {BEHAVIOUR_KEYS, "file", "tree", NULL};
    const bool is_machine = action == &fsb_machine_action;
    read_ports(r, behaviour, is_machine ? machine_keys : tree_keys);
    const char *id = text_of(r, behaviour, "tree");
    const fsb_clause states = fsb_clause_value(r, behaviour, "states");
    fsb_go_to(r, behaviour);
    const char *file = text_of(r, behaviour, "file");
    if (!fsb_has_open_node(r->builder, true))
        return;
    if (!is_machine || !states.node) {
        fsb_read_nested_file(r->loader, r->builder, file, *id ? id : NULL);
        return;
    }
    if (*file)
        FSB_CLAUSE_ERROR(r, states, "bad-value", "give 'file' or 'states', not both");
    fsb_go_to(r, states);
    fsb_read_states(r->loader, r->builder, states.node);
}

static void read_class(fsb_list_reader *r, fsb_clause behaviour, const fsmbot_action *action) {
    const fsb_node_type *type =
        action->flags & FSB_ACTION_CATALOGUED ? (const fsb_node_type *)action : NULL;
    const char *condition_key = type && type->condition_key ? type->condition_key : "condition";
    const char *const keys[] = {BEHAVIOUR_KEYS, "behavior", "behaviors", condition_key, NULL};
    const fsb_clause condition = fsb_clause_value(r, behaviour, condition_key);
    read_ports(r, behaviour, keys);
    if (condition.node)
        read_entry(r, condition, CONDITION);
    read_children(r, behaviour, "behavior", "behaviors", BEHAVIOUR);
}

// It is no part of the fingerprint: it says which changes of that a snapshot may outlive.
static void read_revision(fsb_list_reader *r, fsb_clause behaviour) {
    enum { MAX_REVISION = 10000 };
    if (!fsb_lookup(behaviour.node, "revision"))
        return;
    fsb_section section = fsb_section_open(fsb_go_to(r, behaviour), behaviour.node, "a behaviour");
    int32_t revision = 0;
    fsb_take_count(&section, "revision", 0, MAX_REVISION, &revision);
    r->builder->behaviour->revision += (uint32_t)revision;
}

static void read_behaviour(fsb_list_reader *r, fsb_clause behaviour) {
    static const char *const wrapper_keys[] = {WRAPPER_KEYS};
    // With no class it is a use of another behaviour, under its own name, conditions or settings.
    const bool is_use =
        fsb_lookup(behaviour.node, "behavior") && !fsb_lookup(behaviour.node, "behaviorClass");
    fsb_settings settings;
    fsb_open_settings(r, &behaviour, is_use, &settings);
    fsb_check_ranges(r, behaviour);
    read_revision(r, behaviour);
    const fsmbot_action *action = is_use ? &fsb_dispatcher_pass_through_node.action
                                         : class_named(r, behaviour, "behaviorClass");
    uint32_t opened = open_wrappers(r, behaviour, action) + 1;
    const char *id = text_of(r, behaviour, "behaviorID");
    // Without an ID, one animation is known by its name.
    const fsb_clause animation =
        *id ? (fsb_clause){0} : fsb_clause_value(r, behaviour, "animations");
    begin(r, behaviour, action, animation.node ? animation.node->text : id);
    for (size_t i = 0; i < FSB_COUNT(wrapper_keys); i++)
        if (port_for_key(action, wrapper_keys[i]))
            read_port(r, wrapper_keys[i], behaviour, fsb_lookup(behaviour.node, wrapper_keys[i]));
    if (fsb_names_a_file(action))
        read_engine(r, behaviour, action);
    else
        read_class(r, behaviour, action);
    for (; opened > 0; opened--)
        end(r, behaviour);
    if (is_use && r->builder->reporter.status == FSMBOT_OK)
        fsb_check_settings(r, &settings);
}

static void read_definition(fsb_list_reader *r, fsb_clause use, fsb_clause found, role expected) {
    const fsb_trail here = {use.trail, found.node}, *again = use.trail;
    while (again && again->definition != found.node)
        again = again->outer;
    if (again)
        FSB_CLAUSE_ERROR(r, use, "recursion", "'%.100s' uses itself", use.node->text);
    else if (found.node && !fsb_spend_again(fsb_go_to(r, use), r->builder->location,
                                            FSB_VALUES_A_NODE + found.node->weight))
        r->builder->is_overgrown = true;
    if (again || !found.node)
        fsb_add_placeholder(r->builder);
    else
        read_entry(r, (fsb_clause){found.node, found.source, use.settings, &here}, expected);
}

// A machine or a tree takes the name of its file, without folder or extension.
static FSB_OUT_OF_LINE void begin_file(fsb_list_reader *r, fsb_clause file,
                                       const fsmbot_action *action) {
    char name[FSB_KEY_SIZE];
    const char *start = fsb_base_name(file.node->text);
    snprintf(name, sizeof name, "%.*s", (int)(strrchr(start, '.') - start), start);
    begin(r, file, action, name);
}

static void read_file(fsb_list_reader *r, fsb_clause file) {
    const bool is_document = fsb_is_document_path(file.node->text);
    fsb_list_source *source = is_document ? fsb_open_named_source(r, file) : NULL;
    if (is_document && !source) {
        fsb_add_placeholder(r->builder);
    } else if (source && fsb_is_list(source->root)) {
        read_definition(r, file, fsb_main_behaviour(r, source, NULL), BEHAVIOUR);
    } else {
        begin_file(r, file, source ? &fsb_machine_action : &fsb_tree_action);
        if (fsb_has_open_node(r->builder, true))
            fsb_read_nested_file(r->loader, r->builder, file.node->text, NULL);
        end(r, file);
    }
}

static bool is_condition(const fsb_doc_node *node, role expected) {
    if (expected == CONDITION)
        return !fsb_lookup(node, "behaviorClass") && !fsb_lookup(node, "behavior");
    return fsb_lookup(node, "conditionType") || fsb_lookup(node, "conditionID") ||
           fsb_lookup(node, "holdTime_ms");
}

static void read_entry(fsb_list_reader *r, fsb_clause entry, role expected) {
    const fsb_doc_node *node = entry.node;
    if (r->builder->is_overgrown || r->builder->ignored > 0 || fsb_is_out_of_memory(r->builder))
        return;
    if (++r->depth > 2 * FSB_MAX_NODE_DEPTH) {
        FSB_CLAUSE_ERROR(r, entry, "limit", "behaviours are nested too deep");
        r->builder->is_overgrown = true;
    } else if (node->kind == FSB_LIST || (node->kind == FSB_SCALAR && !node->text[0])) {
        FSB_CLAUSE_ERROR(r, entry, "bad-value",
                         "a behaviour or a condition must be an ID, a file or a mapping");
        fsb_add_placeholder(r->builder);
    } else if (node->kind == FSB_MAPPING) {
        fsb_refuse_blanks(r, entry);
        (is_condition(node, expected) ? read_condition : read_behaviour)(r, entry);
    } else if (fsb_is_document_path(node->text) || fsb_has_extension(node->text, ".xml")) {
        read_file(r, entry);
    } else {
        read_definition(r, entry, fsb_find_definition(r, entry), expected);
    }
    r->depth--;
}

static void read_source(fsb_loader *loader, fsmbot_builder *builder, const fsb_doc_node *root,
                        const char *id) {
    fsb_list_reader r = {.loader = loader, .builder = builder};
    const uint16_t file = builder->file;
    fsb_list_source *source = fsb_open_source(&r, root);
    const fsb_clause top = source ? fsb_main_behaviour(&r, source, id) : (fsb_clause){0};
    read_definition(&r, top, top, BEHAVIOUR);
    FSB_ASSERT(r.depth == 0);
    if (source && root && !id && builder->reporter.status == FSMBOT_OK)
        fsb_warn_of_unused(&r, source);
    fsb_close_sources(&r);
    fsb_return_to_file(builder, file);
}

bool fsb_is_list_file(const fsb_input *input) {
    return fsb_is_list(input->root);
}

bool fsb_list_file_can_fill(const fsmbot_builder *builder) {
    return !fsb_is_machine(fsb_open_node(builder)) && fsb_is_document_path(builder->reporter.file);
}

void fsb_fill_from_list_file(fsb_loader *loader, fsmbot_builder *builder, const char *id) {
    read_source(loader, builder, NULL, id);
}

fsmbot_behaviour *fsb_read_list_file(fsb_loader *loader, const fsb_input *input) {
    const fsb_doc_node *root = input->root;
    fsmbot_builder *builder = fsb_loader_open_builder(loader);
    if (!builder)
        return NULL;
    builder->location = root->location;
    fsb_begin_node(builder, &fsb_tree_action, FSB_LIST_NODE);
    read_source(loader, builder, root, loader->options.tree);
    fsmbot_builder_end(builder);
    return fsb_loader_finish(loader, builder);
}
