/** @file
 *  A behaviour, checked and compiled, and the builder that makes one.
 */
#ifndef FSMBOT_BEHAVIOUR_H
#define FSMBOT_BEHAVIOUR_H

#include <fsmbot/action.h>

FSMBOT_BEGIN_DECLS

/** Immutable: any number of runs, on any threads, may share one. It must outlive them. */
typedef struct fsmbot_behaviour fsmbot_behaviour;

/** Node 0 is the machine or the tree. The others follow in the order given, parents first. */
typedef struct fsmbot_node_info {
    size_t size;
    const char *name;
    const char *action;
    int32_t parent; /**< -1 for the root. */
    bool is_entry;  /**< Its machine starts here. */
    int32_t kind;   /**< Its action's. */
    bool is_state;  /**< Its parent is a machine. */
} fsmbot_node_info;

typedef struct fsmbot_transition_info {
    size_t size;
    int32_t from, to; /**< Nodes. */
    const char *pattern;
} fsmbot_transition_info;

/** At least 1. */
FSMBOT_API size_t fsmbot_behaviour_node_count(const fsmbot_behaviour *behaviour);

/** Fills @p info, whose strings belong to the behaviour. False past the last node, or if its
 *  `size` is not set. */
FSMBOT_API bool fsmbot_behaviour_node(const fsmbot_behaviour *behaviour, size_t index,
                                      fsmbot_node_info *info);

/** Fills @p info, whose strings belong to the behaviour. False past the last transition, or
 *  if its `size` is not set. */
FSMBOT_API bool fsmbot_behaviour_transition(const fsmbot_behaviour *behaviour, size_t index,
                                            fsmbot_transition_info *info);

/** Free its runs, machines and trees first. */
FSMBOT_API void fsmbot_behaviour_free(fsmbot_behaviour *behaviour);

/** Collects nodes. Its calls copy their arguments, but for what an action points to, and keep their
 * faults for fsmbot_builder_finish(), so that only that result needs a test. */
typedef struct fsmbot_builder fsmbot_builder;

/** Says whether all of @p signal matches @p pattern: FSMBOT_OK or FSMBOT_NOT_FOUND. For a bad
 *  pattern it returns FSMBOT_E_INPUT and writes the reason into @p why. */
typedef fsmbot_status fsmbot_matcher(void *data, const char *pattern, const char *signal, char *why,
                                     size_t capacity);

typedef struct fsmbot_builder_config {
    size_t size;
    const char *file; /**< The name that diagnostics give. */
    bool strict;      /**< Warnings are errors. */
    /** Default: literals, dots, classes in brackets, `*`, `+`, `?` and `|`, without groups. */
    fsmbot_matcher *matcher;
    void *matcher_data;
} fsmbot_builder_config;

/** When a program runs. */
enum { FSMBOT_ON_INIT = 0, FSMBOT_ON_ENTRY = 1, FSMBOT_ON_EXIT = 2, FSMBOT_ON_TRANSITION = 3 };

/** Creates a builder that knows four actions: "StateMachine", with the parameters `entry` and
 *  `exitFirst`; "Passive", a state that waits for fsmbot_fsm_send(); and "Success" and "Failure",
 *  the states in which a machine ends. For trees see fsmbot_tree_builder_new().
 *  @p config and @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_builder_new(const fsmbot_builder_config *config,
                                                             const fsmbot_env *env,
                                                             fsmbot_builder **out,
                                                             fsmbot_diagnostic *error);

/** Makes a NULL-ended list of actions known. Of two with one name, the first stays. */
FSMBOT_API void fsmbot_builder_add_actions(fsmbot_builder *builder,
                                           const fsmbot_action *const *actions);

/** Says that the host will write the variable @p name, so that programs may read it. */
FSMBOT_API void fsmbot_builder_add_input(fsmbot_builder *builder, const char *name);

/** Sets the place that diagnostics give for the calls that follow. */
FSMBOT_API void fsmbot_builder_at(fsmbot_builder *builder, int32_t line, int32_t column);

/** Opens a node inside the open one: first the machine, then each of its states. A state that is
 *  a machine has states of its own. */
FSMBOT_API void fsmbot_builder_begin(fsmbot_builder *builder, const char *action, const char *name);

/** Sets a parameter of the open node. Text is read as the type that the parameter has. */
FSMBOT_API void fsmbot_builder_set(fsmbot_builder *builder, const char *key, fsmbot_value value);

/** Declares a signal that the host may send to the open state. A passive state needs this only
 *  for signals that no pattern spells out. */
FSMBOT_API void fsmbot_builder_signal(fsmbot_builder *builder, const char *name);

/** Adds a transition from the open state. The first pattern that matches a signal takes it. */
FSMBOT_API void fsmbot_builder_transition(fsmbot_builder *builder, const char *pattern,
                                          const char *target);

/** Appends one RPN token to a program of the open node, or of its latest transition. */
FSMBOT_API void fsmbot_builder_token(fsmbot_builder *builder, int32_t when, const char *token);

/** As fsmbot_builder_token(), for each word of @p program. */
FSMBOT_API void fsmbot_builder_program(fsmbot_builder *builder, int32_t when, const char *program);

/** Closes the open node. */
FSMBOT_API void fsmbot_builder_end(fsmbot_builder *builder);

/** Checks and compiles, and frees the builder whatever the result. Every diagnostic goes to the
 *  log; @p error gets the first error. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_builder_finish(fsmbot_builder *builder,
                                                                fsmbot_behaviour **out,
                                                                fsmbot_diagnostic *error);

/** Abandons a builder that was not finished. */
FSMBOT_API void fsmbot_builder_free(fsmbot_builder *builder);

FSMBOT_END_DECLS
#endif
