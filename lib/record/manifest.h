// The manifest is all that a recording says once: the behaviour's structure, the run's settings,
// and what it takes to load the behaviour again without its host. Its parts have no tags, so they
// are written and read in one fixed order. A viewer needs only the manifest, and never the
// behaviour.
#ifndef FSB_MANIFEST_H
#define FSB_MANIFEST_H

#include "record/manifest_data.h"

void fsb_pack_manifest(fsb_byte_writer *out, const fsmbot_run *run, const char *agent,
                       const fsmbot_load_options *load);

// FSMBOT_OK, FSMBOT_E_INPUT or FSMBOT_E_MEMORY. Release it whatever the result, and do not move it.
fsmbot_status fsb_unpack_manifest(fsb_manifest *manifest, fsb_byte_reader in,
                                  const fsmbot_env *env);
void fsb_manifest_release(fsb_manifest *manifest);

#endif
