/** @file
 *  Keeping what plans and reflexes have learned, from one run to the next.
 *
 *  Call these between steps. @p store is that of a run, a tree or a machine of @p behaviour.
 */
#ifndef FSMBOT_LEARNING_H
#define FSMBOT_LEARNING_H

#include <fsmbot/load.h>

FSMBOT_BEGIN_DECLS

/** Writes each plan's `value` and `runs`, and each priority that feedback moves, as JSON.
 *  The file is replaced in one step, or else stays as it was.
 *  @retval FSMBOT_E_INPUT one of them holds what fsmbot_learning_load() would refuse. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_learning_save(const fsmbot_behaviour *behaviour,
                                                               const fsmbot_store *store,
                                                               const char *path,
                                                               fsmbot_diagnostic *error);

/** Sets those variables from a file. One that the behaviour does not learn is a warning. After a
 *  failure the store is as it was. @p options may be NULL.
 *  @retval FSMBOT_E_INPUT the file is damaged, comes from a later release, or holds nothing that
 *  the behaviour learns. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_learning_load(const fsmbot_behaviour *behaviour,
                                                               fsmbot_store *store,
                                                               const char *path,
                                                               const fsmbot_load_options *options,
                                                               fsmbot_diagnostic *error);

FSMBOT_END_DECLS
#endif
