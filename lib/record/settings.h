// The part of a manifest that holds the run's settings, the robot's description and its callbacks.
#ifndef FSB_RECORD_SETTINGS_H
#define FSB_RECORD_SETTINGS_H

#include "record/manifest_data.h"

void fsb_pack_settings(fsb_byte_writer *out, const fsmbot_run *run);
void fsb_unpack_settings(fsb_manifest *manifest, fsb_byte_reader *in);

#endif
