// The frame decoder adds up the frames from a keyframe on, and shows the result as an fsmbot_frame.
// Applying a frame costs only what that frame holds: labels, plans and values are kept as pointers
// into its bytes, and are decoded when they are shown. Those bytes must therefore stay where they
// are until the next reset.
#ifndef FSB_FRAME_DECODER_H
#define FSB_FRAME_DECODER_H

#include "record/frames.h"

typedef struct fsb_decoded_variable {
    uint32_t slot;
    const char *name;
    fsb_byte_reader value; // Empty while it has none.
} fsb_decoded_variable;

typedef struct fsb_frame_decoder {
    const fsb_manifest *manifest;
    fsb_raw_frame raw;
    int64_t previous_ms;
    bool *is_active;
    uint8_t *cells;
    int64_t echo_fields[FSMBOT_MAX_RANGE_SENSORS][FSB_ECHO_FIELDS];
    fsb_byte_reader labels, plan, fault;
    FSB_ARRAY(fsb_decoded_variable) variables; // By slot.

    // What is shown.
    fsmbot_frame frame;
    fsmbot_command command;
    fsmbot_echo echoes[FSMBOT_MAX_RANGE_SENSORS];
    fsb_byte_writer shown_labels, shown_plan, shown_variables, shown_paths;
} fsb_frame_decoder;

// These give FSMBOT_OK, FSMBOT_E_MEMORY, or FSMBOT_E_INPUT for bytes that make no sense.

// Empties it for a keyframe. It begins zeroed, but for its manifest.
fsmbot_status fsb_frame_decoder_reset(fsb_frame_decoder *decoder);
fsmbot_status fsb_frame_decoder_apply(fsb_frame_decoder *decoder, const fsb_raw_frame *frame);
// Fills in `frame`, but for `next_ms`.
fsmbot_status fsb_frame_decoder_show(fsb_frame_decoder *decoder);

void fsb_frame_decoder_release(fsb_frame_decoder *decoder);

#endif
