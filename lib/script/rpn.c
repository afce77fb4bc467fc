#include <fsmbot/rpn.h>

#include "script/evaluator.h"
#include "script/rpn_compiler.h"

struct fsmbot_rpn {
    fsmbot_store store;
    uint32_t program;
    fsb_bytecode bytecode;
    fsmbot_rpn_config config;
    fsmbot_env env;
};

static fsmbot_status make_store(const fsmbot_rpn *rpn, fsmbot_store *store,
                                const fsb_bytecode *bytecode) {
    return fsb_store_init(store, bytecode, rpn->config.heap_bytes, rpn->config.spare_names,
                          &rpn->env);
}

fsmbot_status fsmbot_rpn_new(const fsmbot_rpn_config *config, const fsmbot_env *env,
                             fsmbot_rpn **out, fsmbot_diagnostic *error) {
    fsmbot_rpn blank = {0};
    if (out)
        *out = NULL;
    if (!out || !fsb_copy_env(&blank.env, env) ||
        !fsb_copy_sized(&blank.config, sizeof blank.config, config))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsmbot_rpn *rpn = fsb_allocate(&blank.env, 1, sizeof *rpn);
    if (rpn)
        *rpn = blank;
    const fsmbot_status status =
        rpn ? make_store(rpn, &rpn->store, &rpn->bytecode) : FSMBOT_E_MEMORY;
    if (status != FSMBOT_OK) {
        fsmbot_rpn_free(rpn);
        return fsb_set_error(error, status, "the variables do not fit: %s",
                             fsmbot_status_text(status));
    }
    *out = rpn;
    return FSMBOT_OK;
}

static uint32_t compile(fsb_bytecode *bytecode, fsb_reporter *reporter, const char *const *words,
                        size_t count) {
    fsb_token *tokens =
        fsb_check_alloc(reporter, fsb_allocate(&reporter->env, count, sizeof *tokens));
    if (!tokens)
        return FSB_EMPTY_PROGRAM;
    for (size_t i = 0; i < count; i++)
        tokens[i] = (fsb_token){words[i], {1, (int32_t)i + 1}};
    fsb_accesses accesses = {0};
    const uint32_t program = fsb_compile_rpn(bytecode, reporter, 0, tokens, count, &accesses);
    fsb_release(&reporter->env, accesses.items);
    fsb_release(&reporter->env, tokens);
    return program;
}

// The old values become the first values of the new bytecode.
static void carry_variables(const fsmbot_store *from, fsb_bytecode *to, fsb_reporter *reporter) {
    const char *name;
    fsmbot_value value;
    for (size_t cursor = 0; fsmbot_store_next(from, &cursor, &name, &value);) {
        const uint32_t slot = fsb_bytecode_variable(to, reporter, name);
        if (slot == FSB_NONE || !fsb_bytecode_preset(to, reporter, slot, value))
            return;
    }
}

fsmbot_status fsmbot_rpn_compile(fsmbot_rpn *rpn, const char *const *tokens, size_t count,
                                 fsmbot_diagnostic *error) {
    bool valid = rpn && (tokens || count == 0) && count < INT32_MAX;
    for (size_t i = 0; valid && i < count; i++)
        valid = tokens[i] != NULL;
    if (!valid)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "the evaluator or a token is NULL");

    fsb_reporter reporter = {.env = rpn->env};
    fsb_bytecode bytecode = {0};
    fsmbot_store store = {0};
    carry_variables(&rpn->store, &bytecode, &reporter);
    const uint32_t program = compile(&bytecode, &reporter, tokens, count);
    if (reporter.status == FSMBOT_OK && make_store(rpn, &store, &bytecode) != FSMBOT_OK)
        fsb_check_alloc(&reporter, NULL);
    const bool compiled = reporter.status == FSMBOT_OK;
    fsb_store_release(compiled ? &rpn->store : &store, &rpn->env);
    fsb_bytecode_release(compiled ? &rpn->bytecode : &bytecode, &rpn->env);
    if (compiled) {
        rpn->bytecode = bytecode;
        rpn->store = store;
        rpn->store.bytecode = &rpn->bytecode;
        rpn->program = program;
    }
    return fsb_load_status(&reporter, error);
}

fsmbot_status fsmbot_rpn_run(fsmbot_rpn *rpn, int64_t now_ms, fsmbot_diagnostic *error) {
    if (!rpn)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "the evaluator is NULL");
    if (rpn->program == FSB_EMPTY_PROGRAM)
        return FSMBOT_OK;
    return fsb_evaluate(&rpn->store, rpn->program, now_ms, error);
}

fsmbot_store *fsmbot_rpn_store(fsmbot_rpn *rpn) {
    return rpn ? &rpn->store : NULL;
}

void fsmbot_rpn_free(fsmbot_rpn *rpn) {
    if (!rpn)
        return;
    const fsmbot_env env = rpn->env;
    fsb_store_release(&rpn->store, &env);
    fsb_bytecode_release(&rpn->bytecode, &env);
    fsb_release(&env, rpn);
}
