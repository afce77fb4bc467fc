// What a machine's handle holds.
#ifndef FSB_FSM_H
#define FSB_FSM_H

#include "engine/shortcuts.h"

#include <fsmbot/fsm.h>

struct fsmbot_fsm {
    fsb_shortcuts shortcuts;
    fsmbot_context context;
};

#endif
