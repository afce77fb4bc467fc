/** @file
 *  Behaviours as C source, for targets that have no files. See doc/robot/microcontrollers.md.
 */
#ifndef FSMBOT_COMPILE_H
#define FSMBOT_COMPILE_H

#include <fsmbot/load.h>

FSMBOT_BEGIN_DECLS

/** What the source defines. All of it is constant and lasts as long as the program. */
typedef struct fsmbot_compiled {
    const struct fsmbot_compiled_tables *tables; /**< Private. */
    const fsmbot_run_config *run; /**< Complete but for `hal` and `host`; NULL without a setup. */
    const fsmbot_sim_config *sim; /**< NULL unless it was asked for. */
} fsmbot_compiled;

/** Gives the behaviour, which is never freed. It does not allocate. Call it before any run of
 *  that behaviour exists, and from one thread.
 *  @retval FSMBOT_E_ARGUMENT a linked action is not the one that it was compiled with. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_compiled_open(const fsmbot_compiled *compiled,
                                                               const fsmbot_behaviour **out,
                                                               fsmbot_diagnostic *error);

typedef struct fsmbot_compile_options {
    size_t size;
    /** Required: takes the source, piece by piece. It is not called if the result is a failure. */
    void (*write)(void *data, const char *text, size_t length);
    void *data;
    const fsmbot_env *env;
    const char *symbol;        /**< The name of the fsmbot_compiled. Default: "behaviour". */
    const fsmbot_setup *setup; /**< The robot, the map and the run's settings. May be NULL. */
    bool with_simulator;       /**< Also the setup's `sim`, without its floor marks and home. */
    /** "Action=symbol" for actions of the host's, ended by NULL. By default `BlinkLed` is
     *  `blink_led_action`. */
    const char *const *externs;
} fsmbot_compile_options;

/** Writes C source for libfsmbot-core of this same release, which does not have this function.
 *  It allocates only while it runs, and any thread may call it.
 *  @retval FSMBOT_E_INPUT a symbol is no C identifier, or an entry of `externs` fits no action. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status
fsmbot_behaviour_compile(const fsmbot_behaviour *behaviour, const fsmbot_compile_options *options,
                         fsmbot_diagnostic *error);

FSMBOT_END_DECLS
#endif
