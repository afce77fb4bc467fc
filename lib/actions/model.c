// Writes the known actions and nodes as a TreeNodesModel, the XML that editors such as Groot read.
//
// The standard nodes are left out, because editors have them already. A host's action hides a
// built-in of the same name, as it does in a load. As with snprintf(), the text is cut to fit and
// its whole length is returned.
#include "actions/catalogue.h"
#include "base/xml_escape.h"
#include "script/convert.h"

#include <fsmbot/tree.h>
#include <string.h>

typedef struct page {
    char *buffer;
    size_t capacity, length;
} page;

static void put(page *p, const char *text) {
    for (; *text; text++, p->length++)
        if (p->length + 1 < p->capacity)
            p->buffer[p->length] = *text;
}

static void put_attribute(page *p, const char *name, const char *value) {
    fsb_xml_piece piece;
    put(p, " ");
    put(p, name);
    put(p, "=\"");
    while (*value)
        put(p, fsb_escape_xml(&value, piece));
    put(p, "\"");
}

static const char *type_name(const fsmbot_action *action, const fsmbot_port *port) {
    static const char *const names[] = {NULL,          "double",       "bool",
                                        "std::string", "fsmbot_point", "fsmbot_path",
                                        "fsmbot_pose", "fsmbot_poses"};
    for (const fsmbot_type *const *type = action->types; type && *type; type++)
        if ((*type)->id == port->type)
            return (*type)->name;
    return fsb_declared_type(port) == FSB_INTEGER ? "int" : names[port->type];
}

static void put_port(page *p, const fsmbot_action *action, const fsmbot_port *port) {
    static const char *const tags[] = {NULL, "input_port", "output_port", "inout_port"};
    const char *tag = tags[port->flags & (FSMBOT_PORT_IN | FSMBOT_PORT_OUT)];
    if (!tag)
        return;
    put(p, "      <");
    put(p, tag);
    put_attribute(p, "name", port->name);
    if (type_name(action, port))
        put_attribute(p, "type", type_name(action, port));
    if (port->fallback)
        put_attribute(p, "default", port->fallback);
    put(p, "/>\n");
}

static void put_node(page *p, const fsmbot_action *action) {
    static const char *const tags[] = {"Action", "Action", "Condition", "Decorator", "Control"};
    put(p, "    <");
    put(p, tags[action->kind]);
    put_attribute(p, "ID", action->name);
    put(p, ">\n");
    for (size_t i = 0; i < action->port_count; i++)
        put_port(p, action, &action->ports[i]);
    put(p, "    </");
    put(p, tags[action->kind]);
    put(p, ">\n");
}

// Whether one of `actions`, before `end` if that is among them, has this name.
static bool is_hidden(const char *name, const fsmbot_action *const *actions,
                      const fsmbot_action *const *end) {
    for (; actions && *actions && actions != end; actions++)
        if ((*actions)->name && strcmp((*actions)->name, name) == 0)
            return true;
    return false;
}

static void put_actions(page *p, const fsmbot_action *const *actions,
                        const fsmbot_action *const *hosts) {
    fsmbot_action action;
    for (; actions && *actions; actions++)
        if (fsb_copy_action(&action, *actions) && strcmp(action.name, "*") != 0 &&
            !is_hidden(action.name, hosts, actions))
            put_node(p, &action);
}

size_t fsmbot_tree_model(const fsmbot_action *const *actions, char *buffer, size_t capacity) {
    static const fsmbot_port file_port[] = {
        {.name = "file", .type = FSMBOT_TEXT, .flags = FSMBOT_PORT_IN}};
    page p = {buffer, buffer ? capacity : 0, 0};
    put(&p, "<root BTCPP_format=\"4\">\n  <TreeNodesModel>\n");
    put_actions(&p, actions, actions);
    put_actions(&p, fsmbot_builtin_actions(), actions);
    put_node(&p, &(fsmbot_action){.name = "StateMachine", .ports = file_port, .port_count = 1});
    put_node(&p, &(fsmbot_action){.name = FSB_LIST_NODE, .ports = file_port, .port_count = 1});
    for (const fsb_builtin *each = fsb_catalogue; fsb_is_node(each); each++)
        if (each->group != FSB_STANDARD_NODE && !is_hidden(each->action->name, actions, NULL))
            put_node(&p, each->action);
    put(&p, "  </TreeNodesModel>\n</root>\n");
    if (buffer && capacity > 0)
        buffer[p.length < capacity ? p.length : capacity - 1] = '\0';
    return p.length;
}
