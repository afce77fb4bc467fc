// Loading the behaviour that a recording holds.
#ifndef FSB_RECORDED_H
#define FSB_RECORDED_H

#include <fsmbot/load.h>

// As fsmbot_behaviour_load(), but a slip is only a warning.
fsmbot_status fsb_load_recorded_behaviour(const char *path, const fsmbot_load_options *options,
                                          fsmbot_behaviour **out, fsmbot_diagnostic *error);

#endif
