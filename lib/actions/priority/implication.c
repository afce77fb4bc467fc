#include "actions/priority/implication.h"

#include <math.h>

static const fsb_node *node_of(const fsb_prover *prover, fsb_claim claim) {
    return &prover->behaviour->nodes.items[claim.node];
}

// False for an entry. A port that is not set leaves `*number` alone.
static bool read_literal(const fsb_prover *prover, const fsb_node *node, size_t port,
                         double *number) {
    const fsb_bytecode *bytecode = &prover->behaviour->bytecode;
    const uint32_t slot = fsb_port_slot(prover->behaviour, node, port);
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

static bool read_region(const fsb_prover *prover, fsb_claim claim, region *out) {
    const fsb_node *node = node_of(prover, claim);
    const bool is_variable = FSB_IS(node, fsb_comparisons, FSB_VARIABLE);
    double above = -HUGE_VAL, below = HUGE_VAL, equals = NAN, slack = NAN;
    if (claim.is_willingness || node->hooks ||
        !(is_variable || FSB_IS(node, fsb_comparisons, FSB_SIGNAL)) ||
        !read_literal(prover, node, FSB_ABOVE, &above) ||
        !read_literal(prover, node, FSB_BELOW, &below) ||
        !read_literal(prover, node, FSB_EQUALS, &equals) ||
        !read_literal(prover, node, FSB_HYSTERESIS, &slack))
        return false;
    // A watcher sees a variable as it was when the step began.
    if (is_variable && (!claim.trusts_variables || !isnan(slack)))
        return false;
    slack = isnan(slack) ? 0 : slack;
    *out = isnan(equals)
               ? (region){open_span(above, below), open_span(above - slack, below + slack),
                          isinf(above) && isinf(below)}
               : (region){{equals, equals}, {equals, equals}, false};
    return true;
}

static bool has_same_subject(const fsb_prover *prover, const fsb_node *a, const fsb_node *b) {
    const fsb_bytecode *bytecode = &prover->behaviour->bytecode;
    const uint32_t first = fsb_port_slot(prover->behaviour, a, FSB_SUBJECT),
                   second = fsb_port_slot(prover->behaviour, b, FSB_SUBJECT);
    if (a->action != b->action || FSB_IS(a, fsb_comparisons, FSB_VARIABLE))
        return a->action == b->action && first == second;
    return bytecode->slot_names.items[first] == FSB_NONE &&
           fsb_is_same_operand(prover->behaviour, first, second);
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

static bool comparison_implies(const fsb_prover *prover, fsb_claim premise, fsb_claim conclusion) {
    region given, wanted;
    if (!read_region(prover, premise, &given) || !read_region(prover, conclusion, &wanted) ||
        !has_same_subject(prover, node_of(prover, premise), node_of(prover, conclusion)))
        return false;
    // A comparison also fails where there is no value, so its failure proves no other.
    if (premise.is_negated)
        return conclusion.is_negated && lies_in(&wanted, &given);
    return conclusion.is_negated ? are_apart(&given, &wanted) : lies_in(&given, &wanted);
}

static bool is_held(const fsb_prover *prover, fsb_claim claim) {
    const fsb_node *node = node_of(prover, claim);
    return !claim.is_willingness && !node->hooks && FSB_IS(node, fsb_conditions, FSB_HELD);
}

// The claim about one child that a claim is made of.
static fsb_claim part_of(const fsb_prover *prover, fsb_claim whole, uint32_t child) {
    const fsb_node *node = node_of(prover, whole);
    const bool cancels = FSB_IS(node, fsb_wrappers, FSB_CANCEL_WHEN);
    const bool is_guard =
        child == FSB_CONDITION_CHILD && (cancels || FSB_IS(node, fsb_wrappers, FSB_START_WHEN));
    const bool negates =
        whole.is_willingness ? is_guard && cancels : FSB_IS(node, fsb_conditions, FSB_NOT);
    return (fsb_claim){prover->behaviour->links.items[node->detail + child],
                       whole.is_willingness && !is_guard, whole.is_negated != negates,
                       whole.trusts_variables && !is_held(prover, whole)};
}

static bool hold_implies(fsb_prover *prover, fsb_claim premise, fsb_claim conclusion) {
    double given = 0, wanted = 0;
    return is_held(prover, premise) && is_held(prover, conclusion) &&
           premise.is_negated == conclusion.is_negated &&
           read_literal(prover, node_of(prover, premise), 0, &given) &&
           read_literal(prover, node_of(prover, conclusion), 0, &wanted) &&
           (premise.is_negated ? given <= wanted : given >= wanted) &&
           fsb_implies(prover, part_of(prover, premise, 0), part_of(prover, conclusion, 0));
}

// How a claim is made of its parts. A premise may be given a weaker form than it has, and a
// conclusion a stronger one.
typedef enum form { WHOLE, ALL_PARTS, ANY_PART, CERTAIN } form;

static form willingness_form(const fsb_node *node, bool is_premise) {
    const fsb_node_type *type = fsb_type_of(node);
    if (!type || !type->is_willing)
        return node->action->kind == FSMBOT_KIND_DECORATOR ? ALL_PARTS : CERTAIN;
    if (FSB_IS(node, fsb_wrappers, FSB_COOLDOWN))
        return is_premise ? ALL_PARTS : WHOLE;
    if (fsb_is_wrapper(node))
        return ALL_PARTS;
    return type->is_willing == fsb_dispatchers[FSB_STRICT].is_willing ? ANY_PART : WHOLE;
}

static form form_of(const fsb_prover *prover, fsb_claim claim, bool is_premise) {
    const fsb_node *node = node_of(prover, claim);
    if (claim.is_willingness)
        return willingness_form(node, is_premise);
    if (node->hooks)
        return WHOLE;
    if (FSB_IS(node, fsb_conditions, FSB_AND) || FSB_IS(node, fsb_conditions, FSB_OR))
        return FSB_IS(node, fsb_conditions, FSB_AND) != claim.is_negated ? ALL_PARTS : ANY_PART;
    return FSB_IS(node, fsb_conditions, FSB_NOT) ||
                   (is_held(prover, claim) && is_premise != claim.is_negated)
               ? ALL_PARTS
               : WHOLE;
}

// Whether the implication holds for every part of one side, or else for some part.
static bool holds_by_parts(fsb_prover *prover, fsb_claim premise, fsb_claim conclusion,
                           bool splits_premise, bool for_every) {
    const fsb_claim whole = splits_premise ? premise : conclusion;
    for (uint32_t child = 0; child < node_of(prover, whole)->child_count; child++) {
        const fsb_claim part = part_of(prover, whole, child);
        if (prover->effort_left == 0)
            return false;
        if (fsb_implies(prover, splits_premise ? part : premise,
                        splits_premise ? conclusion : part) != for_every)
            return !for_every;
    }
    return for_every;
}

bool fsb_implies(fsb_prover *prover, fsb_claim premise, fsb_claim conclusion) {
    if (prover->effort_left == 0)
        return false;
    prover->effort_left--;
    const form given = form_of(prover, premise, true), wanted = form_of(prover, conclusion, false);
    if (wanted == CERTAIN || hold_implies(prover, premise, conclusion))
        return true;
    if (wanted == ALL_PARTS || given == ANY_PART)
        return holds_by_parts(prover, premise, conclusion, wanted != ALL_PARTS, true);
    return (given == ALL_PARTS && holds_by_parts(prover, premise, conclusion, true, false)) ||
           (wanted == ANY_PART && holds_by_parts(prover, premise, conclusion, false, false)) ||
           comparison_implies(prover, premise, conclusion);
}
