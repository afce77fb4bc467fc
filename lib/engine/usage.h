// Whether a behaviour uses a variable. A variable that is declared as an input exists even if it is
// misspelt, so whoever declares a user's names asks this before giving them values.
#ifndef FSB_USAGE_H
#define FSB_USAGE_H

#include "engine/behaviour.h"

// Whether a port or a program names it. If not, `suggestion` is offered those that are named.
bool fsb_uses_variable(const fsmbot_behaviour *behaviour, const char *name,
                       fsb_suggestion *suggestion);

#endif
