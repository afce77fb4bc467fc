// The table of a run's settings. Their keys are in Wheelly's controller and modeller files.
#ifndef FSB_ENGINE_SETTINGS_H
#define FSB_ENGINE_SETTINGS_H

#include "base/fields.h"

#include <fsmbot/run.h>

enum { FSB_USUAL_STALE_MS = 3000 };

extern const fsb_field_table fsb_run_fields;

#endif
