#include "engine/machine.h"

#include "engine/declare.h"

#include <math.h>

static const fsb_machine *machine_of(const fsmbot_context *context, const fsb_node *node) {
    return &context->behaviour->machines.items[node->detail];
}

static const fsb_state *current_state(const fsmbot_context *context, const fsb_machine_state *m) {
    return &context->behaviour->states.items[m->current];
}

static const fsb_node *node_of(const fsmbot_context *context, const fsb_state *state) {
    return &context->behaviour->nodes.items[state->node];
}

// False if the action failed as it was halted.
static inline bool halt_current(fsmbot_context *context, fsb_machine_state *m,
                                const fsb_state *state) {
    const bool was_running = m->is_running;
    m->is_running = false;
    if (was_running)
        fsb_node_halt(context, node_of(context, state));
    return context->status == FSMBOT_OK;
}

static inline void enter_state(fsmbot_context *context, fsb_machine_state *m, uint32_t index) {
    FSB_ASSERT(index < context->behaviour->states.count);
    const fsb_state *state = &context->behaviour->states.items[index];
    m->current = index;
    m->held = FSB_NONE;
    fsb_cell_set_number(&context->store.cells[state->entry_time], (double)context->now_ms);
    fsb_store_notify(&context->store, &context->store.cells[state->entry_time]);
    if (!fsb_context_run(context, state->on_entry))
        return;
    m->is_running = true;
    fsb_node_enter(context, node_of(context, state));
}

static FSB_OUT_OF_LINE bool leave(fsmbot_context *context, const fsb_node *node, uint32_t on_exit,
                                  uint32_t on_transition) {
    const bool exit_first = machine_of(context, node)->exit_first;
    return fsb_context_run(context, exit_first ? on_exit : on_transition) &&
           fsb_context_run(context, exit_first ? on_transition : on_exit);
}

static inline void take(fsmbot_context *context, const fsb_node *node, fsb_machine_state *m,
                        const fsb_state *from, const fsb_compiled_transition *route) {
    FSB_ASSERT(context->behaviour->transitions.items[route->source].from == from->node);
    if ((from->on_exit == FSB_EMPTY_PROGRAM && route->program == FSB_EMPTY_PROGRAM) ||
        leave(context, node, from->on_exit, route->program))
        enter_state(context, m, route->target);
}

static void init_machine(fsmbot_context *context, void *self) {
    const fsb_machine *machine = machine_of(context, context->node);
    fsb_machine_state *m = self;
    bool is_well = fsb_context_run(context, machine->on_init);
    for (uint32_t i = 0; i < machine->state_count && is_well; i++) {
        m->current = machine->first_state + i;
        const fsb_state *state = current_state(context, m);
        fsb_node_call(context, node_of(context, state), node_of(context, state)->action->init);
        is_well = context->status == FSMBOT_OK && fsb_context_run(context, state->on_init);
    }
}

static void enter_machine(fsmbot_context *context, void *self) {
    enter_state(context, self, machine_of(context, context->node)->entry);
}

static bool has_timed_out(fsmbot_context *context, const fsb_state *state) {
    const fsb_cell *timeout = &context->store.cells[state->timeout];
    const fsb_cell *entry_time = &context->store.cells[state->entry_time];
    if (timeout->type == FSMBOT_UNSET)
        return false;
    double since, span;
    const bool has_since = fsb_cell_number(entry_time, &since);
    const bool has_span = fsb_cell_number(timeout, &span);
    const double deadline = since + span;
    if (!has_since || !has_span || isnan(deadline))
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, node_of(context, state), "bad-value",
                 "'timeout' and 'entryTime' must be numbers");
    return context->status == FSMBOT_OK && (double)context->now_ms >= deadline;
}

// The route of the current state's signal in this step, or NULL if it gives none.
static const fsb_compiled_transition *step_current(fsmbot_context *context, fsb_machine_state *m) {
    const fsb_state *state = current_state(context, m);
    if (has_timed_out(context, state)) {
        halt_current(context, m, state);
        return fsb_timeout_route(context->behaviour, state);
    }
    if (context->status != FSMBOT_OK)
        return NULL;
    const int32_t signal = fsb_node_step(context, node_of(context, state));
    m->is_running = signal == FSMBOT_RUNNING;
    return m->is_running ? NULL
                         : &context->behaviour->routes.items[state->first_route + (uint32_t)signal];
}

static void decide(fsmbot_context *context, const fsb_node *node, fsb_machine_state *m) {
    const fsb_compiled_transition *routes = context->behaviour->routes.items;
    const fsb_compiled_transition *route =
        m->held == FSB_NONE ? step_current(context, m) : &routes[m->held];
    if (!route || context->status != FSMBOT_OK)
        return;
    if (route->target != FSB_NONE && context->now_ms < m->next_decision_ms) {
        m->held = (uint32_t)(route - routes);
        return;
    }
    const bool is_root = node->parent == FSB_NONE;
    if (is_root)
        context->signal = route->signal;
    if (route->target != FSB_NONE) {
        m->next_decision_ms = context->now_ms + context->reaction_ms;
        FSB_NOTIFY(context->observer, FSB_TAKE_ROUTE, .whole = route - routes);
        take(context, node, m, current_state(context, m), route);
        if (is_root)
            context->has_entered = context->status == FSMBOT_OK;
    }
}

static int32_t step_machine(fsmbot_context *context, void *self) {
    if (current_state(context, self)->outcome == FSMBOT_RUNNING)
        decide(context, context->node, self);
    return context->status == FSMBOT_OK ? current_state(context, self)->outcome : FSMBOT_RUNNING;
}

static void halt_machine(fsmbot_context *context, void *self) {
    const bool is_nested = context->node->parent != FSB_NONE;
    const fsb_state *state = current_state(context, self);
    halt_current(context, self, state);
    if (is_nested && context->status == FSMBOT_OK)
        fsb_context_run(context, state->on_exit);
}

// A state's timeout counts only the time for which it has run.
static void resume_machine(fsmbot_context *context, void *self, int64_t away_ms) {
    fsb_cell *entry_time = &context->store.cells[current_state(context, self)->entry_time];
    if (entry_time->type == FSMBOT_NUMBER)
        entry_time->as.number += (double)away_ms;
    fsb_store_notify(&context->store, entry_time);
}

uint32_t fsb_machine_current(const fsmbot_context *context) {
    const fsb_node *root = context->behaviour->nodes.items;
    if (!fsb_is_machine(root))
        return context->leaf;
    const fsb_machine_state *m = fsb_node_state(context, root);
    return context->behaviour->states
        .items[context->is_started ? m->current : machine_of(context, root)->entry]
        .node;
}

static bool is_chosen(const fsmbot_context *context, uint32_t node) {
    if (context->nodes[node].in_tree)
        return fsb_status_at(context, fsb_link_to(context, node)) == FSMBOT_RUNNING;
    const fsb_machine_state *m =
        fsb_node_state(context, &context->nodes[context->nodes[node].parent]);
    return context->behaviour->states.items[m->current].node == node;
}

bool fsb_node_is_active(const fsmbot_context *context, uint32_t node) {
    for (; context->nodes[node].parent != FSB_NONE; node = context->nodes[node].parent)
        if (!is_chosen(context, node))
            return false;
    return context->is_started;
}

fsmbot_status fsb_machine_send(fsmbot_context *context, uint32_t signal, int64_t now_ms) {
    if (!fsb_context_open(context, now_ms))
        return fsb_context_refuse(context);
    if (!context->is_started) {
        fsb_context_start(context);
        if (context->status != FSMBOT_OK)
            return fsb_context_close(context, context->status);
    }
    const fsmbot_behaviour *behaviour = context->behaviour;
    // The root's state comes first.
    fsb_machine_state *m = (fsb_machine_state *)(void *)context->states;
    const fsb_state *state = current_state(context, m);
    // The signals that only the host sends come last, so the search goes backwards.
    const fsb_compiled_transition *first = &behaviour->routes.items[state->first_route];
    for (const fsb_compiled_transition *route = first + state->route_count; route != first;) {
        route--;
        if (route->signal != signal || route->target == FSB_NONE)
            continue;
        if (halt_current(context, m, state))
            take(context, behaviour->nodes.items, m, state, route);
        return fsb_context_close(context, FSMBOT_OK);
    }
    return fsb_context_close(context, FSMBOT_NOT_FOUND);
}

bool fsmbot_context_is_taken(const fsmbot_context *context, int32_t signal) {
    if (!context)
        return false;
    const fsmbot_behaviour *behaviour = context->behaviour;
    const fsb_node *node = context->node;
    if (node->parent == FSB_NONE || (size_t)signal >= node->action->signal_count)
        return false;
    if (node->in_tree)
        return true;
    const fsb_machine_state *m = fsb_node_state(context, &behaviour->nodes.items[node->parent]);
    return behaviour->routes.items[current_state(context, m)->first_route + (uint32_t)signal]
               .target != FSB_NONE;
}

static const fsmbot_port machine_ports[] = {
    [FSB_ENTRY_PORT] = FSB_INPUT(
        "entry", FSMBOT_TEXT, FSMBOT_PORT_REQUIRED, NULL,
        "It names the first state. A machine with a `file` has its own, and needs none here."),
    [FSB_EXIT_FIRST_PORT] =
        FSB_INPUT("exitFirst", FSMBOT_BOOL, 0, "false",
                  "If it is true, a transition runs `onExit` before `onTransition`."),
};

// A machine need never end, and the linker knows whether this one can.
static const fsmbot_signal machine_signals[] = {
    [FSMBOT_SUCCESS] = FSB_SIGNAL("success", FSMBOT_SIGNAL_OPTIONAL,
                                  "The machine has entered a state of the class Success."),
    [FSMBOT_FAILURE] = FSB_SIGNAL("failure", FSMBOT_SIGNAL_FAILURE | FSMBOT_SIGNAL_OPTIONAL,
                                  "The machine has entered a state of the class Failure."),
};

const fsmbot_action fsb_machine_action = {
    FSB_NAMED("StateMachine", "It runs a state machine. Give either `file`, or `entry` and "
                              "`states`. In XML the machine must be in a file."),
    FSB_PORTS(machine_ports),
    FSB_SIGNALS(machine_signals),
    .state_size = sizeof(fsb_machine_state),
    .step = step_machine,
    .init = init_machine,
    .enter = enter_machine,
    .halt = halt_machine,
    .resume = resume_machine,
    .flags = FSB_ACTION_MACHINE};

int32_t fsb_stay(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    return FSMBOT_RUNNING;
}

const fsmbot_action fsb_passive_action = {
    FSB_NAMED(
        "Passive",
        "It does nothing, and waits for its `timeout` or for a signal that the host sends. Its "
        "signals are those that its transitions spell out, and those in its list `signals`."),
    .step = fsb_stay};
const fsmbot_action fsb_success_action = {
    FSB_NAMED("Success", "It ends its machine as soon as it is entered. The "
                         "[machine](#statemachine) then gives the signal `success`."),
    .step = fsb_stay};
const fsmbot_action fsb_failure_action = {
    FSB_NAMED("Failure", "It ends its machine as soon as it is entered. The "
                         "[machine](#statemachine) then gives the signal `failure`."),
    .step = fsb_stay};
