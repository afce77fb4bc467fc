// Prints the library's tables of actions and nodes as JSON, for the schemas and the manual's tests.
#include "builder/tree_builder.h"
#include "engine/machine.h"

#include <jansson.h>

static json_t *describe_port(const fsmbot_port *port) {
    static const char *const types[] = {"any", "number", "bool", "text", "point", "path"};
    const uint32_t flags = port->flags;
    json_t *range = port->min < port->max ? json_pack("[ff]", port->min, port->max) : NULL;
    return json_pack("{ss ss sb sb sb sb ss? so?}", "name", port->name, "type",
                     types[port->type <= FSMBOT_PATH ? port->type : FSMBOT_UNSET], "is_input",
                     (flags & FSMBOT_PORT_IN) != 0, "is_required",
                     (flags & FSMBOT_PORT_REQUIRED) != 0, "is_integer",
                     (flags & FSMBOT_PORT_INTEGER) != 0, "is_free_text",
                     (flags & (FSB_PORT_SCRIPT | FSB_PORT_ENTRY | FSB_PORT_TARGET)) != 0, "default",
                     port->fallback, "range", range);
}

static void add(json_t *list, const fsmbot_action *action, const char *condition_key) {
    static const char *const kinds[] = {"state", "leaf", "condition", "decorator", "control"};
    json_t *ports = json_array(), *signals = json_array();
    for (size_t i = 0; i < action->port_count; i++)
        if (action->ports[i].flags & (FSMBOT_PORT_IN | FSMBOT_PORT_OUT))
            json_array_append_new(ports, describe_port(&action->ports[i]));
    const bool has_statuses = action->kind != FSMBOT_KIND_STATE && action->signal_count == 0;
    const fsmbot_signal *given = has_statuses ? fsb_statuses : action->signals;
    for (size_t i = 0; i < (has_statuses ? FSB_COUNT(fsb_statuses) : action->signal_count); i++)
        json_array_append_new(signals, json_string(given[i].name));
    const bool has_any_ports = action->flags & (FSMBOT_ACTION_ANY_PORTS | FSB_ACTION_SUBTREE);
    json_array_append_new(list, json_pack("{ss ss so so sb ss}", "name", action->name, "kind",
                                          kinds[action->kind], "ports", ports, "signals", signals,
                                          "has_any_ports", has_any_ports, "condition_key",
                                          condition_key ? condition_key : "condition"));
}

int main(void) {
    const fsmbot_action *const of_machines[] = {&fsb_passive_action, &fsb_success_action,
                                                &fsb_failure_action};
    const fsmbot_action *const engines[] = {&fsb_machine_action, &fsb_tree_action};
    json_t *tables =
        json_pack("{s[] s[] s[] s[]}", "actions", "machine_states", "engines", "tree_nodes");
    for (const fsmbot_action *const *action = fsmbot_builtin_actions(); *action; action++)
        add(json_object_get(tables, "actions"), *action, NULL);
    for (size_t i = 0; i < FSB_COUNT(of_machines); i++)
        add(json_object_get(tables, "machine_states"), of_machines[i], NULL);
    for (size_t i = 0; i < FSB_COUNT(engines); i++)
        add(json_object_get(tables, "engines"), engines[i], NULL);
    for (const fsb_node_type *const *list = fsb_catalogue; *list; list++)
        for (const fsb_node_type *type = *list; type->action.name; type++)
            add(json_object_get(tables, "tree_nodes"), &type->action, type->condition_key);
    const int status = json_dumpf(tables, stdout, 0);
    json_decref(tables);
    return status != 0;
}
