#include "common/extensions.h"

#include "common/process_leaf.h"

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

void *open_shared_object(const char *path) {
    // Without a slash, dlopen() would search the system's folders.
    const size_t size = strlen(path) + sizeof "./";
    char *file = allocate(size, 1);
    snprintf(file, size, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    return object;
}

int check_entry(const void *entry, size_t known_size, const char *path) {
    enum { MAX_ENTRY_SIZE = 4096 };
    const size_t size = *(const size_t *)entry;
    if (size < known_size || size > MAX_ENTRY_SIZE)
        return input_error("'%s' needs a size in its entry", path);
    for (size_t i = known_size; i < size; i++)
        if (((const char *)entry)[i] != 0)
            return input_error("'%s' needs a later release of fsmbot", path);
    return PROCEED;
}

static extensions *extensions_at(void *pointer) {
    extensions **e = pointer;
    if (!*e) {
        *e = allocate(1, sizeof **e);
        (*e)->leaves.timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    }
    return *e;
}

// `source` is the value of the option that adds it.
static int add_action(extensions *e, const char *source, const fsmbot_action *action) {
    for (size_t i = 0; i < e->action_count; i++)
        if (strcmp(e->actions[i]->name, action->name) == 0)
            return input_error("'%s' adds '%s', which is already added", source, action->name);
    e->actions = reallocate(e->actions, e->action_count + 2, sizeof *e->actions);
    e->actions[e->action_count++] = action;
    e->actions[e->action_count] = NULL;
    return PROCEED;
}

// It is never unloaded, since a thread of its own may still hold a ticket.
int take_plugin(void *pointer, const char *path) {
    extensions *e = extensions_at(pointer);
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
                     ? add_action(e, path, action)
                     : input_error("action %zu of '%s' lacks its size, name or step", i + 1, path);
    }
    if (status == PROCEED) {
        e->plugins = reallocate(e->plugins, e->plugin_count + 1, sizeof *e->plugins);
        e->plugins[e->plugin_count++] = plugin;
    }
    return status;
}

int take_leaf(void *pointer, const char *value) {
    extensions *e = extensions_at(pointer);
    const char *equals = strchr(value, '=');
    if (!equals || equals == value || !equals[1])
        return BAD_VALUE;
    return add_action(e, value,
                      define_process_leaf(&e->leaves, value, (size_t)(equals - value), equals + 1));
}

int take_leaf_timeout(void *pointer, const char *value) {
    double *seconds = &extensions_at(pointer)->leaves.timeout_seconds;
    return parse_number(value, 1e-3, 1e9, seconds) ? PROCEED : BAD_VALUE;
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
