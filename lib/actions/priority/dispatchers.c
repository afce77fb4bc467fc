// The nodes that choose among behaviours. Which child runs is in the children's statuses.
#include "actions/priority/dispatch.h"

#include "base/maths.h"

static bool is_running(const fsmbot_context *context, const fsb_node *node, uint32_t child) {
    return fsb_child_status(context, node, child) == FSMBOT_RUNNING;
}

// These return the number of children if there is none.
static uint32_t running_child(const fsmbot_context *context) {
    uint32_t child = 0;
    while (child < context->node->child_count && !is_running(context, context->node, child))
        child++;
    return child;
}

static uint32_t willing_child(fsmbot_context *context, uint32_t first, uint32_t end) {
    const fsb_node *node = context->node;
    for (uint32_t child = first; child < end; child++)
        if (fsb_is_child_willing(context, node, child))
            return child;
    return node->child_count;
}

static bool has_willing_child(fsmbot_context *context, void *state) {
    const uint32_t count = context->node->child_count;
    (void)state;
    return willing_child(context, 0, count) < count;
}

static bool ends_with(fsmbot_context *context, uint32_t child) {
    return child + 1 == context->node->child_count && fsb_need_flag(context, 0);
}

static int32_t step_strict(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const uint32_t none = node->child_count, running = running_child(context);
    uint32_t chosen = willing_child(context, 0, running);
    int32_t status = FSMBOT_FAILURE;
    if (running != none && chosen != none) {
        fsb_reset_child(context, node, running);
    } else if (running != none) {
        status = fsb_run_child(context, running);
        if (status == FSMBOT_RUNNING || ends_with(context, running))
            return status;
        chosen = willing_child(context, 0, none);
    }
    // One start in a step, so that a child which ends at once cannot make the step endless.
    if (chosen != none) {
        status = fsb_run_child(context, chosen);
        if (status == FSMBOT_RUNNING || ends_with(context, chosen))
            return status;
        if (has_willing_child(context, state))
            return FSMBOT_RUNNING;
    }
    return fsb_give_up(context, status);
}

static int32_t step_queue(fsmbot_context *context, void *state) {
    const uint32_t none = context->node->child_count;
    uint32_t child = running_child(context);
    (void)state;
    if (child == none)
        child = willing_child(context, 0, none);
    if (child == none)
        return fsb_give_up(context, FSMBOT_FAILURE);
    for (;;) {
        const int32_t status = fsb_run_child(context, child);
        if (status == FSMBOT_RUNNING)
            return status;
        child = willing_child(context, child + 1, none);
        if (child == none)
            return status;
    }
}

static double weight_of(fsmbot_context *context, uint32_t child) {
    const fsb_node *parent = context->node, *node = fsb_child(context, parent, child);
    while (!FSB_IS(node, fsb_wrappers, FSB_WEIGHTED) && fsb_is_wrapper(node))
        node = fsb_child(context, node, node->child_count - 1);
    context->node = node;
    const double weight = fsb_is_wrapper(node) ? fsmbot_context_number(context, 0) : 1;
    context->node = parent;
    return weight;
}

static void seed_random(fsmbot_context *context, void *state) {
    *(uint64_t *)state =
        fsb_mix64(fsb_mix64(fsb_mix64(context->seed) + fsmbot_context_node(context)) ^
                  (uint64_t)fsmbot_context_number(context, 0));
}

// In one pass: each willing child takes the place of the choice so far with its share of the
// weight so far.
static uint32_t draw_child(fsmbot_context *context, uint64_t *random) {
    const fsb_node *node = context->node;
    uint32_t chosen = node->child_count;
    double total = 0;
    for (uint32_t child = 0; child < node->child_count; child++) {
        if (!fsb_is_child_willing(context, node, child))
            continue;
        const double weight = weight_of(context, child);
        total += weight;
        if (fsb_uniform(random) * total <= weight)
            chosen = child;
    }
    return chosen;
}

static int32_t step_random(fsmbot_context *context, void *state) {
    const uint32_t none = context->node->child_count;
    uint32_t child = running_child(context);
    if (child == none)
        child = draw_child(context, state);
    return child == none ? fsb_give_up(context, FSMBOT_FAILURE) : fsb_run_child(context, child);
}

static void persist_random(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsb_archive_word(archive, "random", state);
}

static int32_t step_pass_through(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_run_child(context, 0);
}

static const fsmbot_port strict_ports[] = {FSB_INPUT("endsWithLast", FSMBOT_BOOL, "false")};
static const fsmbot_port random_ports[] = {FSB_SPAN("seed", FSMBOT_PORT_INTEGER, "0", 0)};

const fsb_node_type fsb_dispatchers[] = {
    [FSB_STRICT] = {.action = {FSB_CONTROL("DispatcherStrictPriority", step_strict),
                               FSB_PORTS(strict_ports)},
                    .is_willing = has_willing_child},
    // The cooldowns are wrappers of the children.
    [FSB_STRICT_WITH_COOLDOWN] = {.action = {FSB_CONTROL("DispatcherStrictPriorityWithCooldown",
                                                         step_strict),
                                             FSB_PORTS(strict_ports)},
                                  .is_willing = has_willing_child},
    [FSB_QUEUE] = {.action = {FSB_CONTROL("DispatcherQueue", step_queue)},
                   .is_willing = has_willing_child},
    [FSB_RANDOM] = {.action = {FSB_CONTROL("DispatcherRandom", step_random),
                               FSB_PORTS(random_ports), FSB_KEPT(uint64_t), .init = seed_random,
                               .persist = persist_random},
                    .is_willing = has_willing_child},
    [FSB_PASS_THROUGH] = {.action = {FSB_DECORATOR("DispatcherPassThrough", step_pass_through)}},
    FSB_LAST_NODE};
