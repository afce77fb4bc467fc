#include "common/extensions.h"

#include "common/process_leaf.h"

#include "common/shared_object.h"

#include <dlfcn.h>
#include <fsmbot/plugin.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_SECONDS = 10 };

struct extensions {
    const fsmbot_action **actions; // Ended by NULL.
    size_t action_count;
    const fsmbot_plugin **plugins;
    size_t plugin_count;
    process_leaves leaves;
};

static int add_action(extensions *e, const fsmbot_action *action) {
    for (size_t i = 0; i < e->action_count; i++)
        if (strcmp(e->actions[i]->name, action->name) == 0)
            return input_error("'%s' adds '%s', which is already added", optarg, action->name);
    e->actions = reallocate(e->actions, e->action_count + 2, sizeof *e->actions);
    e->actions[e->action_count++] = action;
    e->actions[e->action_count] = NULL;
    return PROCEED;
}

// It is never unloaded, since a thread of its own may still hold a ticket.
static int add_plugin(extensions *e, const char *path) {
    void *object = open_shared_object(path);
    if (!object)
        return input_error("cannot load the plugin '%s': %s", path, dlerror());
    const fsmbot_plugin *plugin = dlsym(object, "fsmbot_plugin_entry");
    if (!plugin)
        return input_error("'%s' is no plugin: it does not define fsmbot_plugin_entry", path);
    if (plugin->version != FSMBOT_PLUGIN_VERSION)
        return input_error("'%s' is built for plugin version %u, and this is version %d", path,
                           (unsigned)plugin->version, FSMBOT_PLUGIN_VERSION);
    int status = check_entry(plugin, sizeof *plugin, path);
    for (size_t i = 0; status == PROCEED && plugin->actions && plugin->actions[i]; i++) {
        const fsmbot_action *action = plugin->actions[i];
        status = action->size && action->name && action->step
                     ? add_action(e, action)
                     : input_error("action %zu of '%s' lacks its size, name or step", i + 1, path);
    }
    if (status == PROCEED) {
        e->plugins = reallocate(e->plugins, e->plugin_count + 1, sizeof *e->plugins);
        e->plugins[e->plugin_count++] = plugin;
    }
    return status;
}

static int add_leaf(extensions *e, const char *name) {
    const char *equals = strchr(optarg, '=');
    if (!equals || equals == optarg || !equals[1])
        return expect_option(false, name, "--leaf", "NAME=COMMAND");
    return add_action(
        e, define_process_leaf(&e->leaves, optarg, (size_t)(equals - optarg), equals + 1));
}

bool is_extension_option(int option) {
    return option >= PLUGIN_OPTION && option <= LEAF_TIMEOUT_OPTION;
}

int take_extension_option(int option, const char *name, extensions **e) {
    if (!*e) {
        *e = allocate(1, sizeof **e);
        (*e)->leaves.timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    }
    switch (option) {
    case PLUGIN_OPTION: return add_plugin(*e, optarg);
    case LEAF_OPTION: return add_leaf(*e, name);
    default:
        return expect_option(parse_number(optarg, 1e-3, 1e9, &(*e)->leaves.timeout_seconds), name,
                             "--leaf-timeout", "a number of seconds above 0");
    }
}

const fsmbot_action *const *extension_actions(const extensions *e) {
    return e ? e->actions : NULL;
}

void pump_extensions(extensions *e, int64_t patience_ms) {
    if (e)
        pump_process_leaves(&e->leaves, patience_ms);
}

void close_extensions(extensions *e) {
    if (!e)
        return;
    close_process_leaves(&e->leaves);
    for (size_t i = e->plugin_count; i-- > 0;)
        if (e->plugins[i]->close)
            e->plugins[i]->close();
    free(e->plugins);
    free(e->actions);
    free(e);
}
