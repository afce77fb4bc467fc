// What the nodes of reflexes and plans share.
//
// They keep their feelings, and what they have learned, in variables and not in their states. So a
// script or the host can read and change those, and a file of learned values can restore them. The
// functions here give such a port its variable and its first value.
#ifndef FSB_REFLEX_NODES_H
#define FSB_REFLEX_NODES_H

#include "actions/common/nodes.h"
#include "engine/tick.h"

// These two have no range, because a script may overshoot. Their readers bring them within bounds.
#define FSB_COMFORT_PORT                                                                           \
    FSB_QUANTITY("comfort", FSMBOT_PORT_OUT, "{comfort}", 0, 0, "score",                           \
                 "It holds the robot's comfort, from 0 to 1, and starts at 0.5.")
#define FSB_MOOD_PORT                                                                              \
    FSB_QUANTITY(                                                                                  \
        "mood", FSMBOT_PORT_OUT, "{mood}", 0, 0, "score",                                          \
        "It holds the robot's mood, from -1 for gloomy to 1 for playful, and starts at 0.")

#define FSB_FIRST_COMFORT 0.5

// Unless the file gave the open node's port an entry, makes it the variable `<node>.<port>`.
void fsb_publish_port(fsmbot_builder *builder, size_t port);

// Gives the entry of the open node's port a first value, if it has none.
void fsb_preset_port(fsmbot_builder *builder, size_t port, fsmbot_value value);

// The same for a comfort, a mood or a feedback. A number in the file must be from `min` to 1.
void fsb_preset_feeling(fsmbot_builder *builder, size_t port, double first, double min);

// Reports unless the open node's parent is the built-in node so named.
void fsb_require_parent(fsmbot_builder *builder, const char *parent);

// Brings the calling node's port within bounds, and returns it.
double fsb_bounded(fsmbot_context *context, size_t port, double min, double max);

// reflex.c
extern const fsb_node_type fsb_reflex_node;

enum { FSB_PRIORITY_PORT, FSB_FEEDBACK_STEP_PORT, FSB_MIN_PRIORITY_PORT, FSB_MAX_PRIORITY_PORT };

typedef struct fsb_reflex {
    bool is_flagged;
    int64_t triggered_ms;
    fsb_suspension suspension;
} fsb_reflex;

// For each of these a Reflex must be the calling node.
void fsb_test_trigger(fsmbot_context *context);
bool fsb_reflex_has_expired(fsmbot_context *context);
void fsb_clear_reflex(fsmbot_context *context);
void fsb_shift_priority(fsmbot_context *context, double feedback);

// plans.c
extern const fsb_node_type fsb_plan_node;

enum { FSB_PLAN_VALUE_PORT, FSB_PLAN_RUNS_PORT };

#endif
