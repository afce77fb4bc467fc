#include "load/behaviour/own_nodes.h"
#include "actions/catalogue.h"
#include "actions/standard/nodes.h"

#include "builder/tree_builder.h"
#include "script/convert.h"

enum { MAX_COMPARED_PORTS = 64 };

bool fsb_is_port(const fsb_xml *xml, const fsb_element *element) {
    static const char *const tags[] = {"input_port", "output_port", "inout_port",
                                       "bidirectional_port", NULL};
    return fsb_is_one_of(fsb_xml_text(xml, element->tag), tags);
}

static const fsmbot_action *built_in_node(const char *name) {
    for (const fsmbot_action *const *action = fsmbot_builtin_actions(); *action; action++)
        if ((*action)->name[0] == name[0] && strcmp((*action)->name, name) == 0)
            return *action;
    return fsb_lookup_node(NULL, name);
}

// No editor knows the others, unless `fsmbot nodes` has told it exactly.
static bool is_from_another_project(const fsmbot_action *built_in) {
    return fsb_is_node_of_another_project(built_in) ||
           fsb_port_named(built_in, "error_code_id") != NULL;
}

static bool is_parent(const fsmbot_action *action) {
    return action->kind >= FSMBOT_KIND_DECORATOR && !(action->flags & FSB_ACTION_TREE);
}

static bool lacks_required_port(const fsmbot_action *built_in, const fsb_xml *xml,
                                const fsb_element *use) {
    for (size_t i = 0; i < built_in->port_count; i++)
        if (built_in->ports[i].flags & FSMBOT_PORT_REQUIRED &&
            !fsb_xml_get(xml, use, built_in->ports[i].name, NULL))
            return true;
    return false;
}

static bool could_take(const fsmbot_builder *builder, const fsmbot_port *port, const char *text) {
    fsmbot_value value;
    fsmbot_pose room;
    return !*text || fsb_is_reference(text) ||
           (port->flags & FSMBOT_PORT_IN &&
            (fsb_types_agree(port->type, FSMBOT_PATH) ||
             fsb_parse_value(&builder->behaviour->bytecode, port->type, text, &room, &value)));
}

static bool declares_another(const fsmbot_builder *builder, const fsmbot_action *built_in,
                             fsb_definition model, const fsb_xml *xml, const fsb_element *use) {
    const fsb_xml *models = &model.source->xml;
    size_t shared = 0, foreign = 0, required = 0;
    bool uses_foreign = false, misuses_shared = false;
    FSB_EACH_CHILD(declared, models, model.element) {
        if (declared - model.element > MAX_COMPARED_PORTS)
            break;
        if (!fsb_is_port(models, declared))
            continue;
        const char *name = fsb_xml_get(models, declared, "name", ""),
                   *given = fsb_xml_get(xml, use, name, "");
        const fsmbot_port *port = fsb_port_named(built_in, name);
        shared += port != NULL;
        foreign += !port;
        required += port && port->flags & FSMBOT_PORT_REQUIRED;
        uses_foreign = uses_foreign || (!port && fsb_xml_get(xml, use, name, NULL));
        misuses_shared = misuses_shared || (port && !could_take(builder, port, given));
    }
    const bool declares_parent = fsb_has_tag(models, model.element, "Control") ||
                                 fsb_has_tag(models, model.element, "Decorator");
    if ((declares_parent != is_parent(built_in) && declares_parent == fsb_has_children(xml, use)) ||
        (required == 0 && lacks_required_port(built_in, xml, use)))
        return true;
    if (is_from_another_project(built_in))
        return uses_foreign || (foreign > 0 && shared == 0);
    return foreign > 0 || (misuses_shared && shared < built_in->port_count);
}

static bool is_misspelt_port(const fsmbot_action *action, const char *key) {
    for (size_t i = 0; i < action->port_count; i++)
        if (fsb_is_misspelling(key, action->ports[i].name))
            return true;
    return false;
}

// Whether the use is too unlike the built-in node to be a slip.
static bool is_used_as_another(const fsmbot_action *built_in, const fsb_xml *xml,
                               const fsb_element *use) {
    int foreign_over_shared = 0;
    for (uint32_t i = 0; i < use->attribute_count; i++) {
        const char *key = fsb_xml_text(xml, xml->attributes.items[use->first_attribute + i].name);
        if (key[0] != '_' && strcmp(key, "name") != 0 && strcmp(key, "ID") != 0)
            foreign_over_shared +=
                fsb_port_named(built_in, key) || is_misspelt_port(built_in, key) ? -1 : 1;
    }
    return foreign_over_shared > 0 || is_parent(built_in) != fsb_has_children(xml, use);
}

static bool is_users_own(const fsmbot_builder *builder, const fsb_tree_index *tree_index,
                         const fsmbot_action *built_in, const char *name, const fsb_source *source,
                         const fsb_element *use) {
    const fsb_xml *xml = &source->xml;
    const fsb_definition model = fsb_tree_index_node_model(tree_index, source, name);
    if (built_in->flags & FSB_ACTION_SUBTREE ||
        (fsb_names_a_file(built_in) && fsb_xml_get(xml, use, "file", NULL)))
        return false;
    if (model.source)
        return declares_another(builder, built_in, model, xml, use);
    // Only MoveIt Pro's loops are known by the start of their names.
    if (strcmp(name, built_in->name) != 0 && lacks_required_port(built_in, xml, use) &&
        built_in == &fsb_for_each_node.action)
        return true;
    return builder->reporter.loader->options.stub_unknown && !is_from_another_project(built_in) &&
           is_used_as_another(built_in, xml, use);
}

// A dry run's stub for a built-in action has that action's ports, and is not the user's either.
static const fsmbot_action *hosts_action(const fsmbot_builder *builder,
                                         const fsmbot_action *built_in, const char *name) {
    for (uint32_t i = 0; i < builder->behaviour->actions.count; i++) {
        const fsmbot_action *action = builder->behaviour->actions.items[i];
        if (strcmp(action->name, name) == 0 &&
            (action->ports != built_in->ports || action->flags & FSMBOT_ACTION_ANY_PORTS))
            return fsb_use_action(builder, i);
    }
    return NULL;
}

const fsmbot_action *fsb_choose_node(fsmbot_builder *builder, const fsb_tree_index *tree_index,
                                     const char *name, const fsb_source *source,
                                     const fsb_element *use) {
    const fsmbot_action *built_in = built_in_node(name);
    if (!built_in || !is_users_own(builder, tree_index, built_in, name, source, use))
        return fsb_lookup_node(builder, name);
    const fsmbot_action *action = hosts_action(builder, built_in, name);
    if (action || builder->reporter.loader->options.stub_unknown)
        return action;
    FSB_SLIP(&builder->reporter, use->location, "unknown-node",
             "unknown node '%.80s': the file's is not the built-in %s, and the host has none", name,
             built_in->name);
    return builder->reporter.forgives_slips ? fsb_lookup_node(builder, name) : &fsb_unknown_action;
}
