// What a recording's handle holds.
#ifndef FSB_RECORDING_H
#define FSB_RECORDING_H

#include "record/frame_decoder.h"
#include "record/mcap_reader.h"

struct fsmbot_recording {
    fsb_mcap_reader reader;
    fsb_manifest manifest;
    fsmbot_overview overview;
    FSB_ARRAY(uint32_t) keyframes; // The chunks that begin with one.
    uint32_t indexed_chunks;

    // The frames from one keyframe to the next, out of the chunks from `first` up to `end`.
    fsb_byte_writer frames;
    uint32_t first_chunk, end_chunk;
    size_t applied; // How many of their bytes the decoder has taken in.
    fsb_frame_decoder decoder;
};

#endif
