// The odometry that the run and the simulator both keep in a snapshot.
#ifndef FSB_POSE_FILTER_H
#define FSB_POSE_FILTER_H

#include "base/archive.h"

#include <fsmbot/hal.h>

void fsb_persist_odometry(fsmbot_archive *archive, const char *name, fsmbot_odometry *odometry);

#endif
