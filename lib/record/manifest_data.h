// A manifest as it is held once it has been read. manifest.c and stubs.c each fill in
// their part. The manifest owns every list in it, and its texts point into the bytes that it was
// read from. Every index in it has been checked against the list that it refers to.
#ifndef FSB_MANIFEST_DATA_H
#define FSB_MANIFEST_DATA_H

#include "record/settings.h"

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

typedef struct fsb_recorded_route {
    int32_t transition; // -1 if none takes it.
    const char *signal;
} fsb_recorded_route;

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

// Zeroed items that the manifest owns, with one more to end a list. Without memory it fails `in`.
static inline void *fsb_manifest_list(fsb_manifest *manifest, fsb_byte_reader *in, uint32_t count,
                                      size_t item_size) {
    void **block = in->has_failed ? NULL : FSB_PUSH(manifest->env, manifest->blocks);
    if (block)
        *block = fsb_allocate(manifest->env, (size_t)count + 1, item_size);
    if (block && *block)
        return *block;
    manifest->is_out_of_memory = manifest->is_out_of_memory || !in->has_failed;
    *in = (fsb_byte_reader){.has_failed = true};
    return NULL;
}

#endif
