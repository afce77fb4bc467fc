// The part of a manifest that holds a host's actions and types as data. A stub has the ports, the
// signals and the set of hooks of the real action, which is enough to load a behaviour that uses
// it. It has none of the host's code: a replay answers each call from the recording.
#ifndef FSB_STUBS_H
#define FSB_STUBS_H

#include "record/manifest_data.h"

// Whether an action is a host's, and not one of the library's own.
bool fsb_is_hosts(const fsmbot_action *action);
void fsb_pack_host_actions(fsb_byte_writer *out, const fsmbot_behaviour *behaviour,
                           const fsmbot_action *const *actions);
void fsb_unpack_stubs(fsb_manifest *manifest, fsb_byte_reader *in);
// Takes from an action or a type all of the host's code that a replay would still call.
void fsb_disarm_action(fsmbot_action *action);
void fsb_disarm_type(fsmbot_type *type);

#endif
