/** @file
 *  The RPN evaluator on its own: one program at a time, over variables that outlive it.
 */
#ifndef FSMBOT_RPN_H
#define FSMBOT_RPN_H

#include <fsmbot/store.h>

FSMBOT_BEGIN_DECLS

typedef struct fsmbot_rpn fsmbot_rpn;

typedef struct fsmbot_rpn_config {
    size_t size;
    size_t heap_bytes;    /**< Room for text, points and paths in variables. Default: 64 KiB. */
    uint32_t spare_names; /**< Variables that may be added between two compilations. 64. */
} fsmbot_rpn_config;

/** Creates an evaluator with no variables and an empty program. @p config and @p env may be NULL.
 */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_rpn_new(const fsmbot_rpn_config *config,
                                                         const fsmbot_env *env, fsmbot_rpn **out,
                                                         fsmbot_diagnostic *error);

/** Replaces the program and keeps the variables. A diagnostic's column counts tokens.
 *  @retval FSMBOT_E_INPUT the program cannot work, and the old one stays. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_rpn_compile(fsmbot_rpn *rpn,
                                                             const char *const *tokens,
                                                             size_t count,
                                                             fsmbot_diagnostic *error);

/** Runs the program, with @p now_ms as `time`. A program that fails changes nothing. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_rpn_run(fsmbot_rpn *rpn, int64_t now_ms,
                                                         fsmbot_diagnostic *error);

/** The variables; the pointer lasts as long as @p rpn. */
FSMBOT_API fsmbot_store *fsmbot_rpn_store(fsmbot_rpn *rpn);

/** Its store goes with it. */
FSMBOT_API void fsmbot_rpn_free(fsmbot_rpn *rpn);

FSMBOT_END_DECLS
#endif
