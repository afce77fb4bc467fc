// Prints the catalogue as JSON, for the schemas and the manual. It is linked with actions that were
// compiled with FSB_DESCRIBE, whose names go on with a unit and a description; see
// engine/declare.h.
#include "actions/catalogue.h"

#include <jansson.h>
#include <string.h>

// Adds the three parts of `described`. A part that is not there is empty.
static json_t *with_words(json_t *object, const char *described, const char *middle_key) {
    const char *const keys[] = {"name", middle_key, "description"};
    for (size_t i = 0; i < FSB_COUNT(keys); i++) {
        const size_t length = strcspn(described, "\t");
        json_object_set_new(object, keys[i], json_stringn(described, length));
        described += length + (described[length] == '\t');
    }
    return object;
}

static json_t *describe_port(const fsmbot_port *port) {
    static const char *const types[] = {"any",   "number", "bool", "text",
                                        "point", "path",   "pose", "poses"};
    const uint32_t flags = port->flags;
    json_t *range = port->min < port->max ? json_pack("[ff]", port->min, port->max) : NULL;
    json_t *object = json_pack(
        "{ss sb sb sb sb sb sb ss? so?}", "type",
        types[port->type <= FSMBOT_POSES ? port->type : FSMBOT_UNSET], "is_input",
        (flags & FSMBOT_PORT_IN) != 0, "is_output", (flags & FSMBOT_PORT_OUT) != 0, "is_required",
        (flags & FSMBOT_PORT_REQUIRED) != 0, "is_integer", (flags & FSMBOT_PORT_INTEGER) != 0,
        "is_truncated", (flags & FSMBOT_PORT_TRUNCATED) != 0, "is_free_text",
        (flags & (FSB_PORT_SCRIPT | FSB_PORT_ENTRY | FSB_PORT_TARGET)) != 0, "default",
        port->fallback, "range", range);
    return with_words(object, port->name, "unit");
}

static json_t *list_ports(const fsmbot_action *action) {
    json_t *ports = json_array();
    for (size_t i = 0; i < action->port_count; i++)
        if (action->ports[i].flags & (FSMBOT_PORT_IN | FSMBOT_PORT_OUT))
            json_array_append_new(ports, describe_port(&action->ports[i]));
    return ports;
}

static bool has_statuses(const fsmbot_action *action) {
    return action->signals == fsb_statuses ||
           (action->kind != FSMBOT_KIND_STATE && action->signal_count == 0);
}

static json_t *list_signals(const fsmbot_action *action) {
    json_t *signals = json_array();
    const fsmbot_signal *given = has_statuses(action) ? fsb_statuses : action->signals;
    const size_t count = has_statuses(action) ? FSB_COUNT(fsb_statuses) : action->signal_count;
    for (size_t i = 0; i < count; i++) {
        json_t *signal =
            json_pack("{sb}", "is_failure", (given[i].flags & FSMBOT_SIGNAL_FAILURE) != 0);
        json_object_del(with_words(signal, given[i].name, "unit"), "unit");
        json_array_append_new(signals, signal);
    }
    return signals;
}

// The fewest children and the most, which is null if there is no limit. An engine's come from its
// file, so it has none here.
static json_t *count_children(const fsmbot_action *action) {
    const fsb_node_type *type = fsb_type_of_action(action);
    if (action->kind < FSMBOT_KIND_DECORATOR ||
        action->flags & (FSB_ACTION_TREE | FSB_ACTION_SUBTREE))
        return json_pack("[ii]", 0, 0);
    if (action->kind == FSMBOT_KIND_DECORATOR)
        return json_pack("[ii]", 1, 1);
    return json_pack("[io?]", type && type->least_children ? (int)type->least_children : 1,
                     type && type->max_children ? json_integer(type->max_children) : NULL);
}

// The parts of a robot that it cannot do without, in the order of FSMBOT_NEEDS_*.
static json_t *list_needs(const fsmbot_action *action) {
    static const char *const parts[] = {"robot",   "range", "planner",   "labels", "line",
                                        "signals", "cues",  "power_off", "place"};
    json_t *needs = json_array();
    for (size_t i = 0; i < FSB_COUNT(parts); i++)
        if (action->needs >> i & 1)
            json_array_append_new(needs, json_string(parts[i]));
    return needs;
}

static json_t *describe_action(const fsb_builtin *builtin) {
    static const char *const kinds[] = {"state", "leaf", "condition", "decorator", "control"};
    const fsmbot_action *action = builtin->action;
    const fsb_node_type *type = fsb_type_of_action(action);
    const bool has_any_ports = action->flags & (FSMBOT_ACTION_ANY_PORTS | FSB_ACTION_SUBTREE);
    json_t *object =
        json_pack("{ss ss so so sb so so sb sb ss}", "kind", kinds[action->kind], "symbol",
                  builtin->symbol, "ports", list_ports(action), "signals", list_signals(action),
                  "has_statuses", has_statuses(action), "children", count_children(action), "needs",
                  list_needs(action), "has_any_ports", has_any_ports, "is_condition",
                  type && (type->is_test || action->kind == FSMBOT_KIND_CONDITION), "condition_key",
                  type && type->condition_key ? type->condition_key : "condition");
    return with_words(object, action->name, "source");
}

static const char *table_of(const fsb_builtin *builtin) {
    if (builtin->group != FSB_ENGINE_ACTION)
        return fsb_is_node(builtin) ? "tree_nodes" : "actions";
    return builtin->action->flags & (FSB_ACTION_MACHINE | FSB_ACTION_TREE) ? "engines"
                                                                           : "machine_states";
}

int main(void) {
    json_t *tables =
        json_pack("{s[] s[] s[] s[]}", "actions", "machine_states", "engines", "tree_nodes");
    for (const fsb_builtin *each = fsb_catalogue; each->action; each++)
        json_array_append_new(json_object_get(tables, table_of(each)), describe_action(each));
    const int status = json_dumpf(tables, stdout, 0);
    json_decref(tables);
    return status != 0;
}
