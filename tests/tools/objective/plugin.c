// A plugin that the build gives one fault, or none.
#include <fsmbot/plugin.h>
#include <stdio.h>

#ifdef FAULT_SYMBOL
#define fsmbot_plugin_entry some_other_name
#endif

#ifdef FAULT_VERSION
enum { VERSION = FSMBOT_PLUGIN_VERSION + 1 };
#else
enum { VERSION = FSMBOT_PLUGIN_VERSION };
#endif

static int32_t step(fsmbot_context *context, void *state) {
    (void)context, (void)state;
    return FSMBOT_SUCCESS;
}

static void say_closed(void) {
    fputs("the plugin is closed\n", stderr);
}

static const fsmbot_action nod = {.size = sizeof nod,
#ifndef FAULT_ACTION
                                  .name = "Nod",
#endif
                                  .kind = FSMBOT_KIND_LEAF,
                                  .step = step};

static const fsmbot_action *const actions[] = {&nod, NULL};

const fsmbot_plugin fsmbot_plugin_entry = {sizeof(fsmbot_plugin), VERSION, actions, say_closed};
