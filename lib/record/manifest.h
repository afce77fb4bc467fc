// All that a recording says once: the behaviour's structure, the run's settings, and what it takes
// to load the behaviour again without its host.
#ifndef FSB_MANIFEST_H
#define FSB_MANIFEST_H

#include "base/bytes.h"

#include <fsmbot/load.h>

// The callbacks of an action that a recording stands in for.
typedef enum fsb_hook {
    FSB_HOOK_STEP = 0,
    FSB_HOOK_INIT = 1,
    FSB_HOOK_ENTER = 2,
    FSB_HOOK_HALT = 3,
    FSB_HOOK_SUSPEND = 4,
    FSB_HOOK_RESUME = 5,
    FSB_HOOK_KINDS
} fsb_hook;

typedef struct fsb_settings {
    fsmbot_run_config run;
    fsmbot_robot robot;
    fsmbot_radar_map_config map;
} fsb_settings;

typedef struct fsb_recorded_route {
    int32_t transition; // -1 if none takes it.
    const char *signal;
} fsb_recorded_route;

// Its texts point into the bytes that it was read from.
typedef struct fsb_manifest {
    const char **names;
    fsmbot_node_info *nodes;
    fsmbot_transition_info *transitions;
    fsb_recorded_route *routes;
    uint32_t name_count, node_count, transition_count, route_count;

    fsb_settings settings; // Complete but for `hal`.
    uint32_t hal_callbacks;

    const char *agent;        // Empty if the behaviour came from no file.
    fsmbot_load_options load; // Its actions are stubs.

    const fsmbot_env *env;
    FSB_ARRAY(void *) blocks;
    bool is_out_of_memory;
} fsb_manifest;

void fsb_pack_manifest(fsb_byte_writer *out, const fsmbot_run *run, const char *agent,
                       const fsmbot_load_options *load);

// FSMBOT_OK, FSMBOT_E_INPUT or FSMBOT_E_MEMORY. Release it whatever the result, and do not move it.
fsmbot_status fsb_unpack_manifest(fsb_manifest *manifest, fsb_byte_reader in,
                                  const fsmbot_env *env);
void fsb_manifest_release(fsb_manifest *manifest);

// Zeroed items that the manifest owns, with one more to end a list. Without memory it fails `in`.
void *fsb_manifest_list(fsb_manifest *manifest, fsb_byte_reader *in, uint32_t count,
                        size_t item_size);

// settings.c
void fsb_pack_settings(fsb_byte_writer *out, const fsmbot_run *run);
void fsb_unpack_settings(fsb_manifest *manifest, fsb_byte_reader *in);

// stand_ins.c
bool fsb_is_hosts(const fsmbot_action *action);
void fsb_pack_host_actions(fsb_byte_writer *out, const fsmbot_behaviour *behaviour,
                           const fsmbot_action *const *actions);
void fsb_unpack_stubs(fsb_manifest *manifest, fsb_byte_reader *in);
// Takes from an action or a type all of the host's code that a replay would still call.
void fsb_disarm_action(fsmbot_action *action);
void fsb_disarm_type(fsmbot_type *type);

#endif
