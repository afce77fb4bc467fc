#include "engine/shortcuts.h"

// A build for size does without them: each takes 32 bytes of RAM.
#ifdef __OPTIMIZE_SIZE__
enum { ARE_WANTED = 0 };
#else
enum { ARE_WANTED = 1 };
#endif

static const fsb_machine *root_machine(const fsmbot_behaviour *behaviour) {
    return &behaviour->machines.items[behaviour->nodes.items->detail];
}

static bool is_short(const fsmbot_behaviour *behaviour, const fsb_state *from,
                     const fsb_compiled_transition *route) {
    if (!ARE_WANTED || route->target == FSB_NONE || route->program != FSB_EMPTY_PROGRAM ||
        from->on_exit != FSB_EMPTY_PROGRAM || !from->is_inert)
        return false;
    const fsb_state *to = &behaviour->states.items[route->target];
    if (!to->is_inert || to->on_entry == FSB_EMPTY_PROGRAM)
        return to->is_inert;
    const fsb_op *op = &behaviour->bytecode.ops.items[to->on_entry];
    return op->code == FSB_OP_ADD && op[1].code == FSB_OP_END && op->result == op->left &&
           behaviour->bytecode.slot_names.items[op->right] == FSB_NONE &&
           behaviour->bytecode.cells.items[op->right].type == FSMBOT_NUMBER;
}

static fsb_shortcut shortcut_for(const fsb_shortcuts *shortcuts, fsmbot_context *context,
                                 const fsb_compiled_transition *route) {
    const fsmbot_behaviour *behaviour = context->behaviour;
    const fsb_state *to = &behaviour->states.items[route->target];
    fsb_cell *cells = context->store.cells;
    fsb_shortcut way = {
        .signal = route->signal,
        .target = route->target,
        .next =
            &shortcuts->all[shortcuts->first[route->target - root_machine(behaviour)->first_state]],
        .entry_time = &cells[to->entry_time]};
    if (to->on_entry != FSB_EMPTY_PROGRAM) {
        const fsb_op *op = &behaviour->bytecode.ops.items[to->on_entry];
        way.counter = &cells[op->result];
        way.increment = cells[op->right].as.number;
    }
    return way;
}

// Lays out the lists and returns their total length. It fills them once they are allocated.
static uint32_t lay_out(fsb_shortcuts *shortcuts, fsmbot_context *context) {
    const fsmbot_behaviour *behaviour = context->behaviour;
    const fsb_machine *machine = root_machine(behaviour);
    uint32_t count = 1;
    for (uint32_t i = 0; i < machine->state_count; i++) {
        const fsb_state *state = &behaviour->states.items[machine->first_state + i];
        const uint32_t first = count;
        for (uint32_t r = 0; r < state->route_count; r++) {
            const fsb_compiled_transition *route = &behaviour->routes.items[state->first_route + r];
            if (!is_short(behaviour, state, route))
                continue;
            if (shortcuts->all)
                shortcuts->all[count] = shortcut_for(shortcuts, context, route);
            count++;
        }
        shortcuts->first[i] = count > first ? first : 0;
        count += count > first;
    }
    return count;
}

bool fsb_shortcuts_init(fsb_shortcuts *shortcuts, fsmbot_context *context) {
    fsb_machine_state *root = fsb_node_state(context, context->behaviour->nodes.items);
    *shortcuts = (fsb_shortcuts){.current = &root->current};
    shortcuts->first = fsb_allocate(&context->env, root_machine(context->behaviour)->state_count,
                                    sizeof *shortcuts->first);
    if (!shortcuts->first)
        return false;
    const uint32_t count = lay_out(shortcuts, context);
    shortcuts->all = fsb_reserve(&context->env, count, sizeof *shortcuts->all);
    if (!shortcuts->all)
        return false;
    for (uint32_t i = 0; i < count; i++)
        shortcuts->all[i] = (fsb_shortcut){.signal = UINT64_MAX};
    lay_out(shortcuts, context);
    fsb_shortcuts_close(shortcuts);
    return true;
}

void fsb_shortcuts_release(fsb_shortcuts *shortcuts, const fsmbot_env *env) {
    fsb_release(env, shortcuts->all);
    fsb_release(env, shortcuts->first);
}

void fsb_shortcuts_reopen(fsb_shortcuts *shortcuts, const fsmbot_context *context) {
    if (context->status == FSMBOT_OK && context->is_started && !context->is_busy)
        shortcuts->open =
            &shortcuts->all[shortcuts->first[*shortcuts->current -
                                             root_machine(context->behaviour)->first_state]];
}
