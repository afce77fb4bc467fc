// A request's overrides of a tree's entries.
#ifndef FSB_OVERRIDES_H
#define FSB_OVERRIDES_H

#include <fsmbot/objective.h>

// Refuses two that give one entry different values. After a refusal the store is of no use.
fsmbot_status fsb_apply_overrides(fsmbot_store *store, const fsmbot_override *overrides,
                                  size_t count, const fsmbot_env *env, fsmbot_diagnostic *error);

#endif
