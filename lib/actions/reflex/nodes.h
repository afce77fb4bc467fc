// The arbiter's nodes, and what they ask of one another.
#ifndef FSB_ARBITER_NODES_H
#define FSB_ARBITER_NODES_H

#include "actions/reflex/variables.h"
#include "engine/suspension.h"

#define FSB_ARBITER (&fsb_arbiter_nodes[0].action)
#define FSB_REFLEX (&fsb_reflex_nodes[0].action)
#define FSB_TASK (&fsb_task_nodes[0].action)
#define FSB_CHOOSE_PLAN (&fsb_choice_nodes[0].action)
#define FSB_PLAN (&fsb_choice_nodes[1].action)

// reflex.c. A Reflex must be the calling node.
enum { FSB_PRIORITY_PORT, FSB_FEEDBACK_STEP_PORT, FSB_MIN_PRIORITY_PORT, FSB_MAX_PRIORITY_PORT };

typedef struct fsb_reflex {
    bool is_flagged;
    int64_t triggered_ms;
    fsb_suspension suspension;
} fsb_reflex;

void fsb_test_trigger(fsmbot_context *context);
bool fsb_reflex_has_expired(fsmbot_context *context);
void fsb_clear_reflex(fsmbot_context *context);
void fsb_shift_priority(fsmbot_context *context, double feedback);

// arbiter.c. An Arbiter must be the calling node.
void fsb_request_task(fsmbot_context *context, const char *name);
// Whether the task that was last requested is `name`, and has succeeded.
bool fsb_task_has_succeeded(const fsmbot_context *context, const char *name);

// task.c. Checks the open Arbiter's tasks, and each RunTask below it.
void fsb_check_tasks(fsmbot_builder *builder);
// The arbiter's child that is the Task so named, or FSB_NONE.
uint32_t fsb_find_task(const fsmbot_behaviour *behaviour, const fsb_node *arbiter,
                       const char *name);
// A suggestion, from among the arbiter's tasks.
const char *fsb_nearest_task(const fsmbot_behaviour *behaviour, const fsb_node *arbiter,
                             fsb_suggestion *suggestion);

// choice.c
enum { FSB_PLAN_VALUE_PORT, FSB_PLAN_RUNS_PORT };

#endif
