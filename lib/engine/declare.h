// The macros with which the library declares its own actions, their ports and their signals.
//
// Each takes a description in whole sentences, and a port also takes its unit. The library is
// compiled without them, so they cost it no memory. The program that lists the actions for the
// schemas and the manual compiles the same sources with FSB_DESCRIBE, which appends both to the
// name, after tabs. So a name, a unit and a description must each be a string literal.
//
// An action's description is Markdown, in which a newline ends a paragraph. Editors show the first
// paragraph. A node has no table of signals, so its description ends with a paragraph for each
// status that it gives, which begins "success: ", "failure: " or "skipped: ".
#ifndef FSB_DECLARE_H
#define FSB_DECLARE_H

#include "engine/behaviour.h"

#ifdef FSB_DESCRIBE
#define FSB_DESCRIBED(name, unit, about) name "\t" unit "\t" about
#else
#define FSB_DESCRIBED(name, unit, about) name
#endif

// clang-format off
// Ports. `flags` is 0, or more of FSMBOT_PORT_* and FSB_PORT_*. `fallback` is the default as a file
// would spell it, or NULL. Equal limits mean any finite number. A number, a point, a path and poses must
// have a `unit`, which is one of those in scripts/schemas/actions.py. Any other port has "".
#define FSB_PORT(name, type, flags, fallback, min, max, unit, about) \
    {FSB_DESCRIBED(name, unit, about), type, flags, fallback, min, max}
// An input that is a number.
#define FSB_QUANTITY(name, flags, fallback, min, max, unit, about) \
    FSB_PORT(name, FSMBOT_NUMBER, FSMBOT_PORT_IN | (flags), fallback, min, max, unit, about)
// An input in milliseconds, whose fraction is dropped.
#define FSB_DURATION(name, flags, fallback, min, about) \
    FSB_QUANTITY(name, FSMBOT_PORT_TRUNCATED | (flags), fallback, min, 1e15, "ms", about)
// Any other input.
#define FSB_INPUT(name, type, flags, fallback, about) \
    FSB_PORT(name, type, FSMBOT_PORT_IN | (flags), fallback, 0, 0, "", about)
#define FSB_OUTPUT(name, type, unit, about) \
    FSB_PORT(name, type, FSMBOT_PORT_OUT, NULL, 0, 0, unit, about)
// An input that another project's files give, and that means nothing here.
#define FSB_IGNORED(name, type) FSB_INPUT(name, type, 0, NULL, "It is accepted, and has no effect.")
// A slot of the node's own, which no file can set.
#define FSB_OWN_SLOT(flags) {"", FSMBOT_UNSET, flags, NULL, 0, 0}

// `flags` is 0, or more of FSMBOT_SIGNAL_*. `about` says when the action gives the signal.
#define FSB_SIGNAL(name, flags, about) {FSB_DESCRIBED(name, "", about), flags}

// The end of the description of a node that passes on its child's status, and of a condition.
#define FSB_STATUSES_OF_CHILD \
    "success: The child has succeeded.\nfailure: The child has failed.\n" \
    "skipped: The child was skipped."
#define FSB_STATUSES_OF_CONDITION \
    "success: The condition holds.\nfailure: The condition does not hold."

// Members of an fsmbot_action. Each action begins with FSB_NAMED(), or with one of the next group.
// In place of a unit an action has its source file, which gives it its section of the manual.
#define FSB_NAMED(action_name, about) \
    .size = sizeof(fsmbot_action), .name = FSB_DESCRIBED(action_name, __FILE__, about)
#define FSB_PORTS(list) .ports = (list), .port_count = FSB_COUNT(list)
#define FSB_SIGNALS(list) .signals = (list), .signal_count = FSB_COUNT(list)
// A state that is not zeroed when the action is entered.
#define FSB_KEPT(type) .state_size = sizeof(type), .kept_size = sizeof(type)

// The start of the action in an fsb_node_type. A decorator or a control that is declared with the
// last two resets its children itself as it ends. With FSB_NODE() and no flags, the engine does.
#define FSB_NODE(node_name, node_kind, node_flags, node_step, about)                \
    FSB_NAMED(node_name, about), FSB_SIGNALS(fsb_statuses), .kind = (node_kind), \
    .flags = FSB_ACTION_CATALOGUED | (node_flags), .step = (node_step)
#define FSB_LEAF(name, step, about) FSB_NODE(name, FSMBOT_KIND_LEAF, 0, step, about)
#define FSB_CONDITION(name, step, about) FSB_NODE(name, FSMBOT_KIND_CONDITION, 0, step, about)
#define FSB_DECORATOR(name, step, about) \
    FSB_NODE(name, FSMBOT_KIND_DECORATOR, FSB_ACTION_TIDY, step, about)
#define FSB_CONTROL(name, step, about) \
    FSB_NODE(name, FSMBOT_KIND_CONTROL, FSB_ACTION_TIDY, step, about)
// clang-format on

#endif
