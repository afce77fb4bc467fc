// The settings of a run.
#ifndef FSB_ENGINE_SETTINGS_H
#define FSB_ENGINE_SETTINGS_H

#include <fsmbot/run.h>

// Puts the defaults in place of zeros. False if a setting is out of range.
bool fsb_complete_run_config(fsmbot_run_config *config);

#endif
