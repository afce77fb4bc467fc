#include "engine/suspension.h"

#include "base/archive.h"
#include "engine/machine.h"
#include "engine/robot_context.h"

typedef void visitor(fsmbot_context *context, const fsb_node *node, void *data);

// Parents first. What is already suspended further down stays as it is.
static void visit_running(fsmbot_context *context, const fsb_node *node, visitor *visit,
                          void *data) {
    visit(context, node, data);
    if (fsb_is_machine(node)) {
        const fsb_machine_state *m = fsb_node_state(context, node);
        if (m->is_running)
            visit_running(context,
                          &context->nodes[context->behaviour->states.items[m->current].node], visit,
                          data);
        return;
    }
    for (uint32_t link = node->detail; link < node->detail + node->child_count; link++)
        if (fsb_status_at(context, link) == FSMBOT_RUNNING)
            visit_running(context, &context->nodes[context->links[link]], visit, data);
}

static void withdraw_commands(fsmbot_context *context, const fsb_node *node,
                              fsb_suspension *suspension) {
    const uint32_t index = (uint32_t)(node - context->nodes);
    if (context->wheel_owner == node) {
        const double head_angle = suspension->command.head_angle;
        suspension->command = context->robot->motors.wanted;
        suspension->command.head_angle = head_angle;
        suspension->wheel_owner = index;
        context->wheel_owner = NULL;
    }
    if (context->head_owner == node) {
        suspension->command.head_angle = context->robot->motors.wanted.head_angle;
        suspension->head_owner = index;
        context->head_owner = NULL;
    }
    // Its search begins again when it next asks, on the map as that then stands.
    if (context->planner_owner == node)
        context->planner_owner = NULL;
}

static void suspend_node(fsmbot_context *context, const fsb_node *node, void *suspension) {
    fsb_node_call(context, node, node->action->suspend);
    withdraw_commands(context, node, suspension);
}

static void restore_commands(fsmbot_context *context, const fsb_suspension *suspension) {
    if (suspension->wheel_owner) {
        const double head_angle = context->robot->motors.wanted.head_angle;
        context->robot->motors.wanted = suspension->command;
        context->robot->motors.wanted.head_angle = head_angle;
        context->wheel_owner = &context->nodes[suspension->wheel_owner];
    }
    if (suspension->head_owner) {
        context->robot->motors.wanted.head_angle = suspension->command.head_angle;
        context->head_owner = &context->nodes[suspension->head_owner];
    }
}

static void resume_node(fsmbot_context *context, const fsb_node *node, void *away_ms) {
    if (node->action->resume && fsb_node_is_live(context, node)) {
        context->node = node;
        node->action->resume(context, fsb_node_state(context, node), *(int64_t *)away_ms);
    }
}

void fsb_suspend_child(fsmbot_context *context, uint32_t child, fsb_suspension *suspension) {
    const fsb_node *parent = context->node;
    const uint32_t link = parent->detail + child;
    if (fsb_status_at(context, link) != FSMBOT_RUNNING)
        return;
    *suspension = (fsb_suspension){.since_ms = context->now_ms};
    visit_running(context, &context->nodes[context->links[link]], suspend_node, suspension);
    FSB_ASSERT(context->robot || (!suspension->wheel_owner && !suspension->head_owner));
    fsb_set_status(context, link, FSMBOT_SUSPENDED);
    context->node = parent;
}

void fsb_resume_child(fsmbot_context *context, uint32_t child, const fsb_suspension *suspension) {
    const fsb_node *parent = context->node;
    const uint32_t link = parent->detail + child;
    if (fsb_status_at(context, link) != FSMBOT_SUSPENDED)
        return;
    int64_t away_ms = context->now_ms - suspension->since_ms;
    fsb_set_status(context, link, FSMBOT_RUNNING);
    restore_commands(context, suspension);
    visit_running(context, &context->nodes[context->links[link]], resume_node, &away_ms);
    context->node = parent;
}

void fsb_abandon_child(fsmbot_context *context, uint32_t child) {
    const fsb_node *parent = context->node;
    if (fsb_child_status(context, parent, child) == FSMBOT_SUSPENDED)
        fsb_halt_link(context, parent->detail + child);
    fsb_reset_child(context, parent, child);
}

void fsb_persist_suspension(const fsmbot_context *context, fsmbot_archive *archive,
                            const char *name, fsb_suspension *suspension) {
    const int64_t last_owner = context->robot ? context->behaviour->nodes.count - 1 : 0;
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "sinceMs", &suspension->since_ms);
    FSB_ARCHIVE_INTEGER(archive, "wheelOwner", suspension->wheel_owner, 0, last_owner);
    FSB_ARCHIVE_INTEGER(archive, "headOwner", suspension->head_owner, 0, last_owner);
    fsb_archive_command(archive, "command", &suspension->command);
    fsmbot_archive_end(archive);
}
