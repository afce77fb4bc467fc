// Finds the branches that a higher one keeps from ever starting.
#include "actions/priority/implication.h"

// Enough for lists of hundreds of branches. What lies beyond it goes unreported.
enum { MAX_EFFORT = 1 << 20 };

// Of the behaviour inside the wrappers.
static const char *branch_name(const fsmbot_builder *builder, uint32_t branch) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_node *node = &behaviour->nodes.items[branch];
    while (fsb_is_wrapper(node) &&
           strcmp(fsb_node_name(builder, branch), node->action->name) == 0) {
        branch = behaviour->links.items[node->detail + node->child_count - 1];
        node = &behaviour->nodes.items[branch];
    }
    return fsb_node_name(builder, branch);
}

// A slot of another file's list, filled with what never gives way, disables the rest of that list.
static bool fills_slot(const fsmbot_behaviour *behaviour, const fsb_node *dispatcher,
                       uint32_t branch) {
    const fsb_node *node = &behaviour->nodes.items[branch];
    while (node->file == dispatcher->file && fsb_is_wrapper(node))
        node =
            &behaviour->nodes.items[behaviour->links.items[node->detail + node->child_count - 1]];
    return dispatcher->file != 0 && node->file != dispatcher->file;
}

// Tries each child of the dispatcher that comes before `rank`.
static bool is_shadowed(fsmbot_builder *builder, fsb_prover *prover, const fsb_node *dispatcher,
                        uint32_t rank, uint32_t branch) {
    const uint32_t *children = &builder->behaviour->links.items[dispatcher->detail];
    const bool is_child = branch == children[rank];
    for (uint32_t higher = 0; higher < rank && prover->effort_left > 0; higher++) {
        if (!fsb_implies(prover, (fsb_claim){branch, true, false, is_child},
                         (fsb_claim){children[higher], true, false, is_child}))
            continue;
        fsb_report_in_file_of(builder, branch);
        const bool is_slip =
            is_child && fills_slot(builder->behaviour, dispatcher, children[higher]);
        fsb_report(
            &builder->reporter, fsb_severity_of_doubt(&builder->reporter, is_slip),
            builder->behaviour->nodes.items[branch].location, "shadowed",
            "'%.80s' can never start: whenever it is willing, so is '%.80s', which outranks it",
            branch_name(builder, branch), branch_name(builder, children[higher]));
        return true;
    }
    return false;
}

// A node's descendants follow it. Returns the first node that is none.
static uint32_t end_of(const fsmbot_builder *builder, uint32_t node) {
    while (builder->nodes.items[node].last_child)
        node = builder->nodes.items[node].last_child;
    return node + 1;
}

static void check_dispatcher(fsmbot_builder *builder, fsb_prover *prover,
                             const fsb_node *dispatcher) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    for (uint32_t rank = 1; rank < dispatcher->child_count && prover->effort_left > 0; rank++) {
        const uint32_t child = behaviour->links.items[dispatcher->detail + rank];
        // Further down only a branch's own condition counts: those above it held at another time.
        for (uint32_t node = child, end = end_of(builder, child); node < end;) {
            const bool is_branch = node == child || FSB_IS(&behaviour->nodes.items[node],
                                                           fsb_wrappers, FSB_START_WHEN);
            node = is_branch && is_shadowed(builder, prover, dispatcher, rank, node)
                       ? end_of(builder, node)
                       : node + 1;
        }
    }
}

void fsb_check_shadows(fsmbot_builder *builder) {
    fsb_prover prover = {builder->behaviour, MAX_EFFORT};
    for (uint32_t i = 0; i < builder->behaviour->nodes.count; i++) {
        const fsb_node *node = &builder->behaviour->nodes.items[i];
        if (FSB_IS(node, fsb_dispatchers, FSB_STRICT) ||
            FSB_IS(node, fsb_dispatchers, FSB_STRICT_WITH_COOLDOWN))
            check_dispatcher(builder, &prover, node);
    }
}
