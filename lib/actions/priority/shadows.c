// Finds the branches of a priority list that a higher one keeps from ever starting.
//
// A branch is shadowed if its being willing implies that a higher one is. A small prover decides
// that from the literals of the behaviour: it splits each claim by its And, Or and Not, and
// compares the ranges of the comparisons that remain. It may miss an implication, but never finds a
// false one, and its effort is bounded.
#include "actions/priority/nodes.h"

#include <math.h>

// That a condition holds, or that a behaviour is willing; or the opposite.
typedef struct claim {
    uint32_t node;
    bool is_willingness, is_negated;
    bool trusts_variables; // No action can run between its test and that of the other claim.
} claim;

typedef struct prover {
    const fsmbot_behaviour *behaviour;
    uint32_t effort_left;
} prover;

// False also if it cannot tell, or has no effort left.
static bool implies(prover *p, claim premise, claim conclusion);

static const fsb_node *node_of(const prover *p, claim c) {
    return &p->behaviour->nodes.items[c.node];
}

// False for an entry. A port that is not set leaves `*number` alone.
static bool read_literal(const prover *p, const fsb_node *node, size_t port, double *number) {
    const fsb_bytecode *bytecode = &p->behaviour->bytecode;
    const uint32_t slot = fsb_port_slot(p->behaviour, node, port);
    if (bytecode->cells.items[slot].type == FSMBOT_NUMBER)
        *number = bytecode->cells.items[slot].as.number;
    return bytecode->slot_names.items[slot] == FSB_NONE;
}

typedef struct span {
    double low, high; // Both included.
} span;

// A comparison surely holds within `core`, and surely not outside `rim`.
typedef struct region {
    span core, rim;
    bool is_any_but_zero;
} region;

static span open_span(double above, double below) {
    return (span){nextafter(above, HUGE_VAL), nextafter(below, -HUGE_VAL)};
}

static bool read_region(const prover *p, claim c, region *out) {
    const fsb_node *node = node_of(p, c);
    const bool is_variable = FSB_IS(node, fsb_variable_node);
    double above = -HUGE_VAL, below = HUGE_VAL, equals = NAN, slack = NAN;
    if (c.is_willingness || node->hooks || !(is_variable || FSB_IS(node, fsb_signal_node)) ||
        !read_literal(p, node, FSB_ABOVE, &above) || !read_literal(p, node, FSB_BELOW, &below) ||
        !read_literal(p, node, FSB_EQUALS, &equals) ||
        !read_literal(p, node, FSB_HYSTERESIS, &slack))
        return false;
    // A watcher sees a variable as it was when the step began.
    if (is_variable && (!c.trusts_variables || !isnan(slack)))
        return false;
    slack = isnan(slack) ? 0 : slack;
    *out = isnan(equals)
               ? (region){open_span(above, below), open_span(above - slack, below + slack),
                          isinf(above) && isinf(below)}
               : (region){{equals, equals}, {equals, equals}, false};
    return true;
}

static bool has_same_subject(const prover *p, const fsb_node *a, const fsb_node *b) {
    const fsb_bytecode *bytecode = &p->behaviour->bytecode;
    const uint32_t first = fsb_port_slot(p->behaviour, a, FSB_SUBJECT),
                   second = fsb_port_slot(p->behaviour, b, FSB_SUBJECT);
    if (a->action != b->action || FSB_IS(a, fsb_variable_node))
        return a->action == b->action && first == second;
    return bytecode->slot_names.items[first] == FSB_NONE &&
           fsb_bytecode_is_same(bytecode, first, second);
}

static bool is_within(span inner, span outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

static bool lies_in(const region *inner, const region *outer) {
    if (outer->is_any_but_zero)
        return inner->is_any_but_zero || inner->rim.low > 0 || inner->rim.high < 0;
    return is_within(inner->core, outer->core) && is_within(inner->rim, outer->rim);
}

static bool is_zero(const region *r) {
    return r->rim.low == 0 && r->rim.high == 0;
}

static bool are_apart(const region *a, const region *b) {
    return a->rim.high < b->rim.low || b->rim.high < a->rim.low ||
           (a->is_any_but_zero && is_zero(b)) || (b->is_any_but_zero && is_zero(a));
}

static bool comparison_implies(const prover *p, claim premise, claim conclusion) {
    region given, wanted;
    if (!read_region(p, premise, &given) || !read_region(p, conclusion, &wanted) ||
        !has_same_subject(p, node_of(p, premise), node_of(p, conclusion)))
        return false;
    // A comparison also fails where there is no value, so its failure proves no other.
    if (premise.is_negated)
        return conclusion.is_negated && lies_in(&wanted, &given);
    return conclusion.is_negated ? are_apart(&given, &wanted) : lies_in(&given, &wanted);
}

static bool is_held(const prover *p, claim c) {
    const fsb_node *node = node_of(p, c);
    return !c.is_willingness && !node->hooks && FSB_IS(node, fsb_held_node);
}

// The claim about one child that a claim is made of.
static claim part_of(const prover *p, claim whole, uint32_t child) {
    const fsb_node *node = node_of(p, whole);
    const bool cancels = FSB_IS(node, fsb_cancel_when_node);
    const bool is_guard =
        child == FSB_CONDITION_CHILD && (cancels || FSB_IS(node, fsb_start_when_node));
    const bool negates = whole.is_willingness ? is_guard && cancels : FSB_IS(node, fsb_not_node);
    return (claim){p->behaviour->links.items[node->detail + child],
                   whole.is_willingness && !is_guard, whole.is_negated != negates,
                   whole.trusts_variables && !is_held(p, whole)};
}

static bool hold_implies(prover *p, claim premise, claim conclusion) {
    double given = 0, wanted = 0;
    return is_held(p, premise) && is_held(p, conclusion) &&
           premise.is_negated == conclusion.is_negated &&
           read_literal(p, node_of(p, premise), 0, &given) &&
           read_literal(p, node_of(p, conclusion), 0, &wanted) &&
           (premise.is_negated ? given <= wanted : given >= wanted) &&
           implies(p, part_of(p, premise, 0), part_of(p, conclusion, 0));
}

// How a claim is made of its parts. A premise may be given a weaker form than it has, and a
// conclusion a stronger one.
typedef enum form { WHOLE, ALL_PARTS, ANY_PART, CERTAIN } form;

static form willingness_form(const fsb_node *node, bool is_premise) {
    const fsb_node_type *type = fsb_type_of(node);
    if (!type || !type->is_willing)
        return node->action->kind == FSMBOT_KIND_DECORATOR ? ALL_PARTS : CERTAIN;
    if (FSB_IS(node, fsb_cooldown_node))
        return is_premise ? ALL_PARTS : WHOLE;
    if (fsb_is_wrapper(node))
        return ALL_PARTS;
    return type->is_willing == fsb_dispatcher_strict_priority_node.is_willing ? ANY_PART : WHOLE;
}

static form form_of(const prover *p, claim c, bool is_premise) {
    const fsb_node *node = node_of(p, c);
    if (c.is_willingness)
        return willingness_form(node, is_premise);
    if (node->hooks)
        return WHOLE;
    if (FSB_IS(node, fsb_and_node) || FSB_IS(node, fsb_or_node))
        return FSB_IS(node, fsb_and_node) != c.is_negated ? ALL_PARTS : ANY_PART;
    return FSB_IS(node, fsb_not_node) || (is_held(p, c) && is_premise != c.is_negated) ? ALL_PARTS
                                                                                       : WHOLE;
}

// Whether the implication holds for every part of one side, or else for some part.
static bool holds_by_parts(prover *p, claim premise, claim conclusion, bool splits_premise,
                           bool for_every) {
    const claim whole = splits_premise ? premise : conclusion;
    for (uint32_t child = 0; child < node_of(p, whole)->child_count; child++) {
        const claim part = part_of(p, whole, child);
        if (p->effort_left == 0)
            return false;
        if (implies(p, splits_premise ? part : premise, splits_premise ? conclusion : part) !=
            for_every)
            return !for_every;
    }
    return for_every;
}

static bool implies(prover *p, claim premise, claim conclusion) {
    if (p->effort_left == 0)
        return false;
    p->effort_left--;
    const form given = form_of(p, premise, true), wanted = form_of(p, conclusion, false);
    if (wanted == CERTAIN || hold_implies(p, premise, conclusion))
        return true;
    if (wanted == ALL_PARTS || given == ANY_PART)
        return holds_by_parts(p, premise, conclusion, wanted != ALL_PARTS, true);
    return (given == ALL_PARTS && holds_by_parts(p, premise, conclusion, true, false)) ||
           (wanted == ANY_PART && holds_by_parts(p, premise, conclusion, false, false)) ||
           comparison_implies(p, premise, conclusion);
}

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
        node = fsb_child_of(behaviour, node, node->child_count - 1);
    return dispatcher->file != 0 && node->file != dispatcher->file;
}

// Tries each child of the dispatcher that comes before `rank`.
static bool is_shadowed(fsmbot_builder *builder, prover *p, const fsb_node *dispatcher,
                        uint32_t rank, uint32_t branch) {
    const uint32_t *children = &builder->behaviour->links.items[dispatcher->detail];
    const bool is_child = branch == children[rank];
    for (uint32_t higher = 0; higher < rank && p->effort_left > 0; higher++) {
        if (!implies(p, (claim){branch, true, false, is_child},
                     (claim){children[higher], true, false, is_child}))
            continue;
        fsb_report_in_file_of(builder, branch);
        const bool is_slip =
            is_child && fills_slot(builder->behaviour, dispatcher, children[higher]);
        fsb_report(
            &builder->reporter, fsb_slip_severity(&builder->reporter, is_slip),
            builder->behaviour->nodes.items[branch].location, "shadowed",
            "'%.80s' can never start: whenever it is willing, so is '%.80s', which outranks it",
            branch_name(builder, branch), branch_name(builder, children[higher]));
        return true;
    }
    return false;
}

static void check_dispatcher(fsmbot_builder *builder, prover *p, const fsb_node *dispatcher) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    for (uint32_t rank = 1; rank < dispatcher->child_count && p->effort_left > 0; rank++) {
        const uint32_t child = behaviour->links.items[dispatcher->detail + rank];
        // Further down only a branch's own condition counts: those above it held at another time.
        for (uint32_t node = child, end = fsb_end_of_branch(builder, child); node < end;) {
            const bool is_branch =
                node == child || FSB_IS(&behaviour->nodes.items[node], fsb_start_when_node);
            node = is_branch && is_shadowed(builder, p, dispatcher, rank, node)
                       ? fsb_end_of_branch(builder, node)
                       : node + 1;
        }
    }
}

void fsb_check_shadows(fsmbot_builder *builder) {
    prover p = {builder->behaviour, MAX_EFFORT};
    for (uint32_t i = 0; i < builder->behaviour->nodes.count; i++) {
        const fsb_node *node = &builder->behaviour->nodes.items[i];
        if (FSB_IS(node, fsb_dispatcher_strict_priority_node) ||
            FSB_IS(node, fsb_dispatcher_strict_priority_with_cooldown_node))
            check_dispatcher(builder, &p, node);
    }
}
