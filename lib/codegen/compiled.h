// What the source that `fsmbot compile` writes is made of. It is installed with the core, and so
// are the headers that it includes.
#ifndef FSB_COMPILED_H
#define FSB_COMPILED_H

#include "codegen/release.h"
#include "engine/behaviour.h"

#include <fsmbot/compile.h>

// An action that the behaviour uses.
typedef struct fsb_binding {
    const fsmbot_action *declared;
    // What the nodes point to where a builder would change its copy, or NULL. It is the only part
    // of a compiled behaviour that lies in RAM, with the list of types.
    fsmbot_action *copy;
    const fsmbot_port *ports; // Where the file has added to them.
    uint32_t port_count;
    uint32_t state_room;
    uint32_t fingerprint;
} fsb_binding;

struct fsmbot_compiled_tables {
    const char *release;
    const fsmbot_behaviour *behaviour;
    const fsb_binding *bindings;
    uint32_t binding_count;
};

// Of all that a builder takes from an action, but for the size of its state, which differs from
// one CPU to another.
uint32_t fsb_action_fingerprint(const fsmbot_action *action);

#endif
