/** @file
 *  The state machine on its own, with no robot. States that need one lie idle, and the host sends
 *  their signals.
 */
#ifndef FSMBOT_FSM_H
#define FSMBOT_FSM_H

#include <fsmbot/behaviour.h>

FSMBOT_BEGIN_DECLS

typedef struct fsmbot_fsm fsmbot_fsm;

typedef struct fsmbot_fsm_config {
    size_t size;
    size_t heap_bytes;    /**< Room for text, points and paths in variables. Default: 64 KiB. */
    uint32_t spare_names; /**< Variables that the behaviour does not name itself. 64. */
    uint64_t seed;        /**< Of the choices that nodes leave to chance. */
} fsmbot_fsm_config;

/** Creates a machine that starts at its first step or signal. @p config and @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_fsm_new(const fsmbot_behaviour *behaviour,
                                                         const fsmbot_fsm_config *config,
                                                         const fsmbot_env *env, fsmbot_fsm **out,
                                                         fsmbot_diagnostic *error);

/** Steps the current state and takes at most one transition. @p now_ms never decreases.
 *  After a failure every call fails alike; fsmbot_fsm_error() has the cause. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_fsm_step(fsmbot_fsm *fsm, int64_t now_ms);

/** The number that fsmbot_fsm_send() knows @p name by, or -1 if no state has such a signal. */
FSMBOT_API int32_t fsmbot_fsm_signal(const fsmbot_fsm *fsm, const char *name);

/** Acts as if the current state had given @p signal.
 *  @retval FSMBOT_NOT_FOUND no transition of this state takes it.
 *  @retval FSMBOT_E_ARGUMENT it is negative, as for a misspelt name. The machine goes on. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_fsm_send(fsmbot_fsm *fsm, int32_t signal,
                                                          int64_t now_ms);

/** The name of the current state; before the start, of the entry state. */
FSMBOT_API const char *fsmbot_fsm_state(const fsmbot_fsm *fsm);

/** FSMBOT_SUCCESS or FSMBOT_FAILURE while the current state is of that class; else FSMBOT_RUNNING.
 */
FSMBOT_API int32_t fsmbot_fsm_outcome(const fsmbot_fsm *fsm);

/** The signal that the state gave in the latest fsmbot_fsm_step(), or NULL. */
FSMBOT_API const char *fsmbot_fsm_last_signal(const fsmbot_fsm *fsm);

/** The variables, which the host may read and write between steps. */
FSMBOT_API fsmbot_store *fsmbot_fsm_store(fsmbot_fsm *fsm);

/** Why the machine failed, or NULL if it has not. */
FSMBOT_API const fsmbot_diagnostic *fsmbot_fsm_error(const fsmbot_fsm *fsm);

/** Halts the current state and frees the machine. */
FSMBOT_API void fsmbot_fsm_free(fsmbot_fsm *fsm);

FSMBOT_END_DECLS
#endif
