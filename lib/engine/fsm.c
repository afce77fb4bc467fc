#include "engine/fsm.h"

fsmbot_status fsmbot_fsm_new(const fsmbot_behaviour *behaviour, const fsmbot_fsm_config *config,
                             const fsmbot_env *env, fsmbot_fsm **out, fsmbot_diagnostic *error) {
    fsmbot_fsm_config own;
    fsmbot_env own_env;
    if (out)
        *out = NULL;
    if (!out || !behaviour || !fsb_copy_env(&own_env, env) ||
        !fsb_copy_sized(&own, sizeof own, config))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (!fsb_is_machine(behaviour->nodes.items))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "the behaviour is a tree; use fsmbot_tree_new()");
    fsmbot_fsm *fsm = fsb_allocate(&own_env, 1, sizeof *fsm);
    fsmbot_status status =
        fsm ? fsb_context_init(&fsm->context, behaviour, own.heap_bytes, own.spare_names, &own_env)
            : FSMBOT_E_MEMORY;
    if (status != FSMBOT_OK) {
        fsmbot_fsm_free(fsm);
        return fsb_set_error(error, status, "the variables do not fit: %s",
                             fsmbot_status_text(status));
    }
    fsm->context.seed = own.seed;
    *out = fsm;
    return FSMBOT_OK;
}

fsmbot_status fsmbot_fsm_step(fsmbot_fsm *fsm, int64_t now_ms) {
    if (!fsm)
        return FSMBOT_E_ARGUMENT;
    if (!fsb_context_open(&fsm->context, now_ms))
        return fsb_context_refuse(&fsm->context);
    fsm->context.signal = FSB_NONE;
    // A signal from the host may have led out of the state in which the machine ended.
    fsm->context.outcome = FSMBOT_RUNNING;
    fsb_context_step(&fsm->context);
    return fsb_context_close(&fsm->context, FSMBOT_OK);
}

int32_t fsmbot_fsm_signal(const fsmbot_fsm *fsm, const char *name) {
    if (!fsm || !name)
        return -1;
    const fsmbot_behaviour *behaviour = fsm->context.behaviour;
    const uint32_t signal = fsb_names_find(&behaviour->bytecode.names, name);
    for (uint32_t i = 0; i < behaviour->routes.count && signal != FSB_NONE; i++)
        if (behaviour->routes.items[i].signal == signal)
            return (int32_t)signal;
    return -1;
}

fsmbot_status fsmbot_fsm_send(fsmbot_fsm *fsm, int32_t signal, int64_t now_ms) {
    return fsm && signal >= 0 ? fsb_machine_send(&fsm->context, (uint32_t)signal, now_ms)
                              : FSMBOT_E_ARGUMENT;
}

const char *fsmbot_fsm_state(const fsmbot_fsm *fsm) {
    if (!fsm)
        return NULL;
    const fsmbot_behaviour *behaviour = fsm->context.behaviour;
    return fsb_behaviour_name(behaviour,
                              behaviour->nodes.items[fsb_machine_current(&fsm->context)].name);
}

int32_t fsmbot_fsm_outcome(const fsmbot_fsm *fsm) {
    if (!fsm || !fsm->context.is_started)
        return fsm ? FSMBOT_RUNNING : FSMBOT_IDLE;
    const fsb_machine_state *m = fsb_node_state(&fsm->context, fsm->context.nodes);
    return fsm->context.behaviour->states.items[m->current].outcome;
}

const char *fsmbot_fsm_last_signal(const fsmbot_fsm *fsm) {
    return fsm && fsm->context.signal != FSB_NONE
               ? fsb_behaviour_name(fsm->context.behaviour, fsm->context.signal)
               : NULL;
}

fsmbot_store *fsmbot_fsm_store(fsmbot_fsm *fsm) {
    return fsm ? &fsm->context.store : NULL;
}

const fsmbot_diagnostic *fsmbot_fsm_error(const fsmbot_fsm *fsm) {
    return fsm && fsm->context.status != FSMBOT_OK ? &fsm->context.error : NULL;
}

void fsmbot_fsm_free(fsmbot_fsm *fsm) {
    if (!fsm || !fsb_context_is_idle(&fsm->context))
        return;
    const fsmbot_env env = fsm->context.env;
    fsm->context.is_busy = true;
    fsb_context_halt(&fsm->context);
    fsb_context_release(&fsm->context);
    fsb_release(&env, fsm);
}
