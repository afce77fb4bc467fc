// What a run's handle holds.
#ifndef FSB_RUN_H
#define FSB_RUN_H

#include "engine/body.h"

struct fsmbot_run {
    fsmbot_context context;
    fsb_body body;
    fsmbot_report report;
};

// Brings the report's states and signal up to date.
void fsb_run_describe(fsmbot_run *run, uint32_t stepped);

// Refuses one that lacks a way to drive, to stop or to read odometry.
fsmbot_status fsb_check_hal(const fsmbot_hal *hal, fsmbot_diagnostic *error);

// It has stepped, or has inherited what an earlier run sensed.
static inline bool fsb_has_past(const fsmbot_run *run) {
    return run->report.steps > 0 || run->body.odometer.count > 0;
}

#endif
