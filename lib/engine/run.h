// What a run's handle holds.
#ifndef FSB_RUN_H
#define FSB_RUN_H

#include "engine/body.h"

struct fsmbot_run {
    fsmbot_context context;
    fsb_body body;
    fsmbot_report report;
};

#endif
