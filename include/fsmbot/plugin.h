/** @file
 *  A shared object that gives its actions to `fsmbot --plugin FILE.so`, or to a host that looks up
 *  the symbol `fsmbot_plugin_entry`. The library itself never loads one.
 */
#ifndef FSMBOT_PLUGIN_H
#define FSMBOT_PLUGIN_H

#include <fsmbot/action.h>

FSMBOT_BEGIN_DECLS

/** Rises with each change that breaks compiled plugins. A loader refuses any other. */
#define FSMBOT_PLUGIN_VERSION 1

typedef struct fsmbot_plugin {
    size_t size;
    uint32_t version;                    /**< FSMBOT_PLUGIN_VERSION. */
    const fsmbot_action *const *actions; /**< Ended by NULL. */
    void (*close)(void);                 /**< Optional: called after the last run is freed. */
} fsmbot_plugin;

/** What a plugin defines. */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
extern const fsmbot_plugin fsmbot_plugin_entry;

FSMBOT_END_DECLS
#endif
