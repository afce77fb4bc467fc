// A draft is one use of an action, as its `prepare` hook sees it while the behaviour is built. This
// module has the public calls on a draft, and the checks of parameters that built-in actions share.
//
// The hook runs after every program is compiled, so a draft knows which ports a run may change. The
// checks here pass over those, because their first values prove nothing.
#ifndef FSB_DRAFT_H
#define FSB_DRAFT_H

#include <fsmbot/action.h>

// The port's number if the file or the default settles it, and NaN if the run may change it.
double fsb_settled_number(const fsmbot_draft *draft, size_t port);

// As fsmbot_draft_report(), for a slip.
void fsb_refuse_port(fsmbot_draft *draft, size_t port, const char *code, const char *text);

// Refuses a first port that is greater than the second.
void fsb_check_order(fsmbot_draft *draft, size_t low, size_t high);

// Refuses a speed in m/s that can only have been meant in Wheelly's pps or in cm/s.
void fsb_check_speed(fsmbot_draft *draft, size_t port);
// The same, for a port whose sign is ignored.
void fsb_check_speed_of_any_sign(fsmbot_draft *draft, size_t port);

#endif
