// What a run of frames, from a keyframe on, adds up to.
#ifndef FSB_FRAME_DECODER_H
#define FSB_FRAME_DECODER_H

#include "record/frames.h"

typedef struct fsb_scene_variable {
    uint32_t slot;
    const char *name;
    fsb_in value; // Empty while it has none.
} fsb_scene_variable;

// It points into the frames' bytes, and decodes what is costly only when it is shown.
typedef struct fsb_scene {
    const fsb_manifest *manifest;
    fsb_raw_frame raw;
    int64_t previous_ms;
    bool *is_active;
    uint8_t *cells;
    int64_t echo_fields[FSMBOT_MAX_RANGE_SENSORS][FSB_ECHO_FIELDS];
    fsb_in labels, plan, fault;
    FSB_ARRAY(fsb_scene_variable) variables; // By slot.

    // What is shown.
    fsmbot_frame frame;
    fsmbot_command command;
    fsmbot_echo echoes[FSMBOT_MAX_RANGE_SENSORS];
    fsb_out shown_labels, shown_plan, shown_variables, shown_paths;
} fsb_scene;

// These give FSMBOT_OK, FSMBOT_E_MEMORY, or FSMBOT_E_INPUT for bytes that make no sense.

// Empties it for a keyframe. It begins zeroed, but for its manifest.
fsmbot_status fsb_scene_reset(fsb_scene *scene);
fsmbot_status fsb_scene_apply(fsb_scene *scene, const fsb_raw_frame *frame);
// Fills in `frame`, but for `next_ms`.
fsmbot_status fsb_scene_show(fsb_scene *scene);

void fsb_scene_release(fsb_scene *scene);

#endif
