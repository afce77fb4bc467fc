// What the builder does as a tree's node is opened, given its attributes and closed.
#include "tree/tree_builder.h"

#include "core/convert.h"
#include "core/format.h"
#include "core/scope.h"
#include "dispatch/dispatch.h"
#include "tree/script.h"

static void begin_node(fsmbot_builder *builder) {
    fsb_node *node = fsb_open_node(builder);
    const size_t count = node->action->port_count;
    node->first_port = builder->behaviour->port_slots.count;
    uint32_t *slots =
        fsb_got(&builder->reporter,
                FSB_EXTEND(&builder->reporter.env, builder->behaviour->port_slots, count));
    for (size_t i = 0; slots && i < count; i++)
        slots[i] = FSB_NONE;
}

const char *const fsb_hook_names[FSB_HOOK_COUNT] = {"_failureIf", "_successIf", "_skipIf",
                                                    "_while",     "_onSuccess", "_onFailure",
                                                    "_post",      "_onHalted"};

static void set_hook(fsmbot_builder *builder, size_t hook, fsmbot_value script) {
    fsb_node *node = fsb_open_node(builder);
    if (script.type != FSMBOT_TEXT) {
        fsb_misuse(builder, "a script must be text");
        return;
    }
    if (script.as.text[0] == '\0' ||
        (!node->hooks && !FSB_BUILD_PUSH(builder, builder->behaviour->hooks)))
        return;
    if (!node->hooks)
        node->hooks = builder->behaviour->hooks.count;
    builder->behaviour->hooks.items[node->hooks - 1].programs[hook] =
        fsb_compile_script(builder, fsb_hook_names[hook], script.as.text);
}

// Editors keep their own notes in such attributes, so only a near miss is worth a word.
static void set_reserved(fsmbot_builder *builder, const char *key, fsmbot_value value) {
    fsb_speller speller = {.word = key};
    for (size_t hook = 0; hook < FSB_HOOK_COUNT; hook++) {
        if (strcmp(key, fsb_hook_names[hook]) == 0) {
            set_hook(builder, hook, value);
            return;
        }
    }
    for (size_t hook = 0; hook < FSB_HOOK_COUNT; hook++)
        fsb_speller_offer(&speller, fsb_hook_names[hook]);
    if (speller.best && speller.distance <= 2)
        FSB_WARN(&builder->reporter, builder->place, "unknown-key", "'%s' is ignored%s", key,
                 fsb_speller_hint(&speller));
}

static void set_subtree(fsmbot_builder *builder, const char *key, fsmbot_value value) {
    fsb_image *image = &builder->behaviour->image;
    const uint32_t scope = builder->nodes.items[builder->open].inner_scope;
    const bool is_text = value.type == FSMBOT_TEXT;
    if (strcmp(key, "_autoremap") == 0 || strcmp(key, "__autoremap") == 0 ||
        strcmp(key, "__shared_blackboard") == 0) {
        if (is_text ? fsb_parse_value(image, FSMBOT_BOOL, value.as.text, NULL, &value)
                    : value.type == FSMBOT_BOOL)
            fsb_scope_at(image, scope)->shares = value.as.flag;
        else
            FSB_ERROR(&builder->reporter, builder->place, "bad-value", "'%s' must be true or false",
                      key);
    } else if (key[0] == '_') {
        set_reserved(builder, key, value);
    } else if (is_text && strcmp(key, "ID") == 0) {
        fsb_scope_at(image, scope)->id = fsb_image_name(image, &builder->reporter, value.as.text);
    } else {
        fsb_bind_entry(builder, scope, key, value);
    }
}

static bool is_settable(const fsmbot_port *port) {
    return port->flags & (FSMBOT_PORT_IN | FSMBOT_PORT_OUT);
}

static size_t port_named(const fsmbot_action *action, const char *key) {
    static const char *const version_3[][2] = {{"success_threshold", "success_count"},
                                               {"threshold", "success_count"},
                                               {"failure_threshold", "failure_count"}};
    for (size_t i = 0; i < FSB_COUNT(version_3) && action == &fsb_parallels[0].action; i++)
        if (strcmp(key, version_3[i][0]) == 0)
            key = version_3[i][1];
    size_t port = 0;
    while (port < action->port_count &&
           !(is_settable(&action->ports[port]) && strcmp(action->ports[port].name, key) == 0))
        port++;
    return port;
}

static void report_unknown_port(fsmbot_builder *builder, const fsmbot_action *action,
                                const char *key) {
    fsb_speller speller = {.word = key};
    for (size_t i = 0; i < action->port_count; i++)
        if (is_settable(&action->ports[i]))
            fsb_speller_offer(&speller, action->ports[i].name);
    if (action != &fsb_unknown_action)
        FSB_ERROR(&builder->reporter, builder->place, "unknown-port", "%s has no port '%.80s'%s",
                  action->name, key, fsb_speller_hint(&speller));
}

// Editors write an empty attribute for a port that is left alone.
static bool is_left_blank(const fsmbot_port *port, fsmbot_value value) {
    const bool takes_text = port->flags & FSMBOT_PORT_IN && !(port->flags & FSB_PORT_ENTRY) &&
                            (port->type == FSMBOT_TEXT || port->type == FSMBOT_UNSET);
    return value.type == FSMBOT_UNSET ||
           (value.type == FSMBOT_TEXT && value.as.text[0] == '\0' && !takes_text);
}

static void set_attribute(fsmbot_builder *builder, const char *key, fsmbot_value value) {
    const fsb_node *node = fsb_open_node(builder);
    const size_t port = port_named(node->action, key);
    const bool is_known = port < node->action->port_count;
    if (builder->nodes.items[builder->open].first_child)
        fsb_misuse(builder, "a node's attributes come before its children");
    else if (node->action->flags & FSB_ACTION_SUBTREE)
        set_subtree(builder, key, value);
    else if (!is_known && key[0] == '_')
        set_reserved(builder, key, value);
    else if (!is_known && !(node->action->flags & FSMBOT_ACTION_ANY_PORTS))
        report_unknown_port(builder, node->action, key);
    else if ((is_known || fsb_add_port(builder, key)) &&
             !is_left_blank(&node->action->ports[port], value))
        fsb_bind_port(builder, port, value);
}

static void link_children(fsmbot_builder *builder, fsb_node *node) {
    node->detail = builder->behaviour->links.count;
    for (uint32_t child = builder->nodes.items[builder->open].first_child; child;
         child = builder->nodes.items[child].next_sibling) {
        uint32_t *link = FSB_BUILD_PUSH(builder, builder->behaviour->links);
        if (!link)
            return;
        *link = child;
        node->child_count++;
    }
}

static void check_child_count(fsmbot_builder *builder, const fsb_node *node,
                              const fsb_node_type *type) {
    const uint32_t least = type && type->least_children ? type->least_children : 1;
    const uint32_t most = node->action->kind == FSMBOT_KIND_DECORATOR ? 1
                          : type                                      ? type->most_children
                                                                      : 0;
    if (builder->is_overgrown || builder->nodes.items[builder->open].is_unread ||
        (node->child_count >= least && (!most || node->child_count <= most)))
        return;
    char range[32];
    if (most > least)
        fsb_format(range, sizeof range, "%u to %u", (unsigned)least, (unsigned)most);
    else
        fsb_format(range, sizeof range, "%s %u", most ? "exactly" : "at least", (unsigned)least);
    FSB_ERROR(&builder->reporter, node->place, "bad-children", "%s needs %s child%s, and has %u",
              node->action->name, range, least > 1 || most > 1 ? "ren" : "",
              (unsigned)node->child_count);
}

static bool is_plain(const fsb_node *node) {
    const fsmbot_action *action = node->action;
    return !node->hooks && !action->enter && !action->needs &&
           action->state_size == action->kept_size && action->signals == fsb_statuses &&
           !(action->flags & FSMBOT_ACTION_POSTED) &&
           (node->child_count == 0 || action->flags & FSB_ACTION_TIDY);
}

static void end_node(fsmbot_builder *builder) {
    fsb_node *node = fsb_open_node(builder);
    const fsb_node_type *type = fsb_type_of(node);
    builder->place = node->place;
    if (node->action->kind >= FSMBOT_KIND_DECORATOR) {
        link_children(builder, node);
        check_child_count(builder, node, type);
    }
    fsb_bind_remaining_ports(builder);
    if (type && type->check && !fsb_is_out_of_memory(builder))
        type->check(builder);
    builder->nodes.items[builder->open].is_watcher =
        type && type->is_watcher && !fsb_is_out_of_memory(builder) && type->is_watcher(builder);
    node->is_plain = is_plain(node);
    // A run reports these as the root's signals.
    for (size_t i = 0; i < FSB_COUNT(fsb_statuses) && node->parent == FSB_NONE; i++)
        fsb_image_name(&builder->behaviour->image, &builder->reporter, fsb_statuses[i].name);
}

static bool can_have_value(const fsmbot_builder *builder, uint32_t slot) {
    const fsb_variable_facts *facts = &builder->facts.items[slot];
    return facts->is_written_by_tree || facts->is_written || facts->is_input || facts->port ||
           builder->behaviour->image.cells.items[slot].type != FSMBOT_UNSET;
}

// A warning only: the host may write the entry, or the reader may never run.
static void check_reads(fsmbot_builder *builder) {
    const fsb_image *image = &builder->behaviour->image;
    for (uint32_t slot = 0; slot < image->cells.count && !builder->has_unknowns; slot++) {
        const uint32_t reader = builder->facts.items[slot].reader;
        if (!reader || can_have_value(builder, slot))
            continue;
        fsb_speller speller = {.word = fsb_image_slot_name(image, slot)};
        for (uint32_t other = 0; other < image->cells.count && fsb_wants_hints(&builder->reporter);
             other++)
            if (image->slot_names.items[other] != FSB_NONE && can_have_value(builder, other))
                fsb_speller_offer(&speller, fsb_image_slot_name(image, other));
        fsb_report_in_file_of(builder, reader);
        FSB_WARN(&builder->reporter, builder->behaviour->nodes.items[reader].place, "never-written",
                 "a %s reads '%s', which nothing in the behaviour writes%s",
                 builder->facts.items[slot].reading_part, speller.word, fsb_speller_hint(&speller));
    }
}

static void finish_trees(fsmbot_builder *builder) {
    check_reads(builder);
    if (builder->reporter.status != FSMBOT_OK)
        return;
    fsb_list_watchers(builder);
    fsb_check_shadows(builder);
}

fsmbot_status fsmbot_tree_builder_new(const fsmbot_builder_config *config, const fsmbot_env *env,
                                      fsmbot_builder **out, fsmbot_diagnostic *error) {
    static const fsb_tree_rules rules = {&fsb_tree_action, fsb_find_node, begin_node,
                                         set_attribute,    end_node,      finish_trees};
    const fsmbot_status status = fsmbot_builder_new(config, env, out, error);
    if (status == FSMBOT_OK)
        (*out)->tree = &rules;
    return status;
}
