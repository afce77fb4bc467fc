// Task, which works until its condition holds, and RunTask, with which a plan waits for one.
#include "actions/reflex/nodes.h"

#include "base/value_parsing.h"

static int32_t step_task(fsmbot_context *context, void *state) {
    (void)state;
    const fsb_node *self = context->node;
    if (self->child_count == 1)
        return fsb_tick_child(context, self, 0);
    if (fsb_child_holds(context, context->node, 0))
        return FSMBOT_SUCCESS;
    const int32_t status = fsb_tick_child(context, self, 1);
    if (status != FSMBOT_SUCCESS)
        return status;
    fsb_reset_child(context, self, 1);
    return FSMBOT_RUNNING;
}

const fsb_node_type fsb_task_nodes[] = {
    {.action = {FSB_NODE("Task", FSMBOT_KIND_CONTROL, 0, step_task)},
     .max_children = 2,
     .condition_key = "until"},
    FSB_LAST_NODE};

static const fsb_node *child_of(const fsmbot_behaviour *behaviour, const fsb_node *parent,
                                uint32_t child) {
    return &behaviour->nodes.items[behaviour->links.items[parent->detail + child]];
}

uint32_t fsb_find_task(const fsmbot_behaviour *behaviour, const fsb_node *arbiter,
                       const char *name) {
    for (uint32_t child = 0; child < arbiter->child_count; child++) {
        const fsb_node *node = child_of(behaviour, arbiter, child);
        if (node->action == FSB_TASK &&
            strcmp(fsb_behaviour_name(behaviour, node->name), name) == 0)
            return child;
    }
    return FSB_NONE;
}

const char *fsb_nearest_task(const fsmbot_behaviour *behaviour, const fsb_node *arbiter,
                             fsb_suggestion *suggestion) {
    for (uint32_t child = 0; child < arbiter->child_count; child++) {
        const fsb_node *node = child_of(behaviour, arbiter, child);
        if (node->action == FSB_TASK)
            fsb_suggestion_offer(suggestion, fsb_behaviour_name(behaviour, node->name));
    }
    return fsb_suggestion_hint(suggestion);
}

// The child of the nearest Arbiter that `node` is or lies below, or NULL.
static const fsb_node *branch_of(const fsmbot_behaviour *behaviour, const fsb_node *node) {
    for (; node->parent != FSB_NONE; node = &behaviour->nodes.items[node->parent])
        if (behaviour->nodes.items[node->parent].action == FSB_ARBITER)
            return node;
    return NULL;
}

enum { TASK_NAME };

static const fsmbot_port run_ports[] = {FSB_NEEDED("task", FSMBOT_TEXT, 0)};

// The plan is suspended for as long as there is a task, so the second step comes after its end.
static int32_t step_run(fsmbot_context *context, void *state) {
    bool *has_asked = state;
    const fsb_node *self = context->node, *branch = branch_of(context->behaviour, self);
    const fsmbot_value name = fsb_need(context, TASK_NAME);
    if (!branch)
        return fsmbot_context_fail(context, "there is no Arbiter above it");
    if (name.type != FSMBOT_TEXT)
        return FSMBOT_RUNNING;
    int32_t status = FSMBOT_RUNNING;
    context->node = &context->nodes[branch->parent];
    if (*has_asked)
        status = fsb_task_has_succeeded(context, name.as.text) ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
    else
        fsb_request_task(context, name.as.text);
    context->node = self;
    *has_asked = !*has_asked;
    return status;
}

static void persist_run(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsmbot_archive_flag(archive, "hasAsked", state);
}

static const fsmbot_signal run_signals[] = {{"success", 0}, {"failure", FSMBOT_SIGNAL_FAILURE}};

const fsmbot_action fsb_run_task_action = {.size = sizeof(fsmbot_action),
                                           .name = "RunTask",
                                           FSB_PORTS(run_ports),
                                           .signals = run_signals,
                                           .signal_count = FSB_COUNT(run_signals),
                                           .state_size = sizeof(bool),
                                           .step = step_run,
                                           .persist = persist_run};

static void check_call(fsmbot_builder *builder, const fsb_node *call, const fsb_node *branch) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_node *arbiter = fsb_open_node(builder);
    const uint32_t slot = fsb_port_slot(behaviour, call, TASK_NAME);
    const fsmbot_value name =
        slot == FSB_NONE ? fsmbot_unset() : fsb_bytecode_value(&behaviour->bytecode, slot);
    if (branch->action == FSB_REFLEX || branch->action == FSB_TASK) {
        FSB_ERROR(&builder->reporter, call->location, "bad-parent",
                  "only a plan can wait for a task; a %s starts one by setting 'task'",
                  branch->action->name);
    } else if (name.type == FSMBOT_TEXT && name.as.text[0] && !builder->has_unknowns &&
               fsb_find_task(behaviour, arbiter, name.as.text) == FSB_NONE) {
        fsb_suggestion suggestion = {.word = name.as.text};
        FSB_ERROR(&builder->reporter, call->location, "unknown-task",
                  "the Arbiter has no task '%.60s'%s", name.as.text,
                  fsb_nearest_task(behaviour, arbiter, &suggestion));
    }
}

void fsb_check_tasks(fsmbot_builder *builder) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_node *arbiter = fsb_open_node(builder);
    const char *const file = builder->reporter.file;
    // The nodes after the open one are those below it.
    for (uint32_t i = builder->open + 1; i < behaviour->nodes.count; i++) {
        const fsb_node *node = &behaviour->nodes.items[i];
        const char *name = fsb_node_name(builder, i);
        fsb_report_in_file_of(builder, i);
        if (node->action->step == step_run && branch_of(behaviour, node)->parent == builder->open)
            check_call(builder, node, branch_of(behaviour, node));
        else if (node->action == FSB_TASK && node->parent == builder->open &&
                 !fsb_is_out_of_memory(builder) &&
                 child_of(behaviour, arbiter, fsb_find_task(behaviour, arbiter, name)) != node)
            FSB_ERROR(&builder->reporter, node->location, "duplicate-name",
                      "the Arbiter has another task named '%.60s'", name);
    }
    builder->reporter.file = file;
}
