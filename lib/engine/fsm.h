// What a machine's handle holds.
#ifndef FSB_FSM_H
#define FSB_FSM_H

#include "engine/machine.h"

#include <fsmbot/fsm.h>

struct fsmbot_fsm {
    fsmbot_context context;
};

#endif
