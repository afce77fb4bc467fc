// The built-in nodes of a tree, and what they share.
#ifndef FSB_NODES_H
#define FSB_NODES_H

#include "actions/standard/persist.h"
#include "builder/builder.h"
#include "engine/node_type.h"
#include "engine/tick.h"

// Flags of their ports, beside FSMBOT_PORT_*. A port that is neither in nor out is a slot of the
// node's own, which no file can set.
enum {
    FSB_PORT_SCRIPT = 1 << 8, // In place of a slot it has a program.
    FSB_PORT_SCOPE = 1 << 9,  // In place of a slot it has the node's scope.
    FSB_PORT_ENTRY = 1 << 10, // `key` means `{key}`.
    FSB_PORT_TARGET = 1 << 11 // Its text names an entry that the node writes.
};

// NULL unless the node is a built-in one.
static inline const fsb_node_type *fsb_type_of(const fsb_node *node) {
    return node->action->flags & FSB_ACTION_CATALOGUED ? (const fsb_node_type *)node->action : NULL;
}

bool fsb_always_watches(const fsmbot_builder *builder);

// Each list ends with a type that has no name.
extern const fsb_node_type fsb_sequences[], fsb_branches[], fsb_parallels[], fsb_decorators[],
    fsb_loops[], fsb_timers[], fsb_leaves[];
// Those that BehaviorTree.CPP 4 does not have.
extern const fsb_node_type fsb_nav2_controls[], fsb_nav2_decorators[], fsb_each_loops[],
    fsb_legacy_checks[], fsb_parameter_nodes[];
enum { FSB_ROUND_ROBIN = 2 }; // In the first.
// Those of priority lists.
extern const fsb_node_type fsb_dispatchers[], fsb_wrappers[], fsb_conditions[], fsb_comparisons[];
// Those of reflexes and plans.
extern const fsb_node_type fsb_arbiter_nodes[], fsb_reflex_nodes[], fsb_task_nodes[],
    fsb_choice_nodes[], fsb_temperament_nodes[], fsb_trigger_nodes[];

// clang-format off
// Every list, in the order of a search. `fsmbot compile` needs their names too.
#define FSB_NODE_LISTS(X) \
    X(fsb_sequences) X(fsb_leaves) X(fsb_decorators) X(fsb_branches) X(fsb_parallels) \
    X(fsb_loops) X(fsb_timers) X(fsb_nav2_controls) X(fsb_nav2_decorators) X(fsb_each_loops) \
    X(fsb_parameter_nodes) X(fsb_legacy_checks) \
    X(fsb_dispatchers) X(fsb_wrappers) X(fsb_conditions) X(fsb_comparisons) \
    X(fsb_arbiter_nodes) X(fsb_reflex_nodes) X(fsb_task_nodes) X(fsb_choice_nodes) \
    X(fsb_temperament_nodes) X(fsb_trigger_nodes)

#define FSB_NODE(node_name, node_kind, node_flags, node_step)                        \
    .size = sizeof(fsmbot_action), .name = (node_name), .kind = (node_kind),         \
    .flags = FSB_ACTION_CATALOGUED | (node_flags), .step = (node_step),              \
    .signals = fsb_statuses, .signal_count = FSB_COUNT(fsb_statuses)
#define FSB_LEAF(name, step) FSB_NODE(name, FSMBOT_KIND_LEAF, 0, step)
#define FSB_CONDITION(name, step) FSB_NODE(name, FSMBOT_KIND_CONDITION, 0, step)
#define FSB_DECORATOR(name, step) FSB_NODE(name, FSMBOT_KIND_DECORATOR, FSB_ACTION_TIDY, step)
#define FSB_CONTROL(name, step) FSB_NODE(name, FSMBOT_KIND_CONTROL, FSB_ACTION_TIDY, step)
#define FSB_PORTS(list) .ports = (list), .port_count = FSB_COUNT(list)
#define FSB_KEPT(type) .state_size = sizeof(type), .kept_size = sizeof(type)
#define FSB_LAST_NODE {.action = {.name = NULL}}

#define FSB_INPUT(name, type, fallback) {name, type, FSMBOT_PORT_IN, fallback, 0, 0}
#define FSB_OUTPUT(name, type) {name, type, FSMBOT_PORT_OUT, NULL, 0, 0}
#define FSB_NEEDED(name, type, flags) \
    {name, type, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED | (flags), NULL, 0, 0}
#define FSB_COUNTER(name, fallback, min) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_INTEGER, fallback, min, INT32_MAX}
#define FSB_NEEDED_COUNTER(name, min)                                                      \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, \
     min, INT32_MAX}
#define FSB_OWN_SLOT {"", FSMBOT_UNSET, 0, NULL, 0, 0}
// clang-format on

// For the `data` of a node that has a twin with success and failure swapped: the one that lets it
// go on.
extern const int32_t fsb_success, fsb_failure;

static inline int32_t fsb_status_of_type(const fsb_node *node) {
    return *(const int32_t *)node->action->data;
}

static inline uint32_t fsb_slot(const fsmbot_context *context, size_t port) {
    return fsb_port_slot(context->behaviour, context->node, port);
}

// What a standard node returns for its child's status.
static inline int32_t fsb_pass_on(int32_t status) {
    return status == FSMBOT_SKIPPED ? FSB_SKIPPED_RUNNING : status;
}

// Each fails the context unless the port has a value of its type.
bool fsb_need_flag(fsmbot_context *context, size_t port);
int32_t fsb_need_status(fsmbot_context *context, size_t port);

// Whether the entry in port 0 has been written since `*seen_writes`, which it updates.
bool fsb_take_update(fsmbot_context *context, uint32_t *seen_writes);

// Whether the node is a RunOnce whose child has ended.
bool fsb_has_had_its_run(fsmbot_context *context, const fsb_node *node);

// The text or number that the file gave the open node's port, if it gave no entry.
fsmbot_value fsb_literal(const fsmbot_builder *builder, size_t port);
// Reports unless that is absent or names a status.
void fsb_check_status_literal(fsmbot_builder *builder, size_t port);
// Tells the checker that the open node writes the entry of a port that is no output.
void fsb_note_entry_written(fsmbot_builder *builder, size_t port);

// The step of a Sequence, for stubs too. Its state is zero at the start.
typedef struct fsb_cursor {
    uint32_t child, skipped;
} fsb_cursor;

int32_t fsb_step_sequence(fsmbot_context *context, void *state);

// LoadObjectiveParameters. The loader fills the last two.
enum { FSB_CONFIG_NAME_PORT, FSB_PARAMETERS_PORT, FSB_LOADED_NAME_PORT, FSB_LOADED_TEXT_PORT };

#endif
