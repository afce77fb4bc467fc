// The variables in which the arbiter's nodes show their feelings and what they have learned.
#ifndef FSB_ARBITER_VARIABLES_H
#define FSB_ARBITER_VARIABLES_H

#include "actions/priority/dispatch.h"

// clang-format off
#define FSB_QUANTITY(name, fallback, min, max) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN, fallback, min, max}
#define FSB_CHANGING(name, fallback, min, max) \
    {name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_OUT, fallback, min, max}
#define FSB_MILLISECONDS(name, fallback) FSB_DURATION(name, 0, fallback, 0)

// These two have no range: a script may overshoot, and readers clamp.
#define FSB_COMFORT_PORT FSB_CHANGING("comfort", "{comfort}", 0, 0)
#define FSB_MOOD_PORT FSB_CHANGING("mood", "{mood}", 0, 0)
// clang-format on

#define FSB_FIRST_COMFORT 0.5

// Unless the file gave the open node's port an entry, makes it the variable `<node>.<port>`.
void fsb_publish_port(fsmbot_builder *builder, size_t port);

// Gives the entry of the open node's port a first value, if it has none.
void fsb_preset_port(fsmbot_builder *builder, size_t port, fsmbot_value value);

// The same for a comfort, a mood or a feedback. A number in the file must be from `min` to 1.
void fsb_preset_feeling(fsmbot_builder *builder, size_t port, double first, double min);

// Reports unless the open node's parent is a `parent`.
void fsb_require_parent(fsmbot_builder *builder, const fsmbot_action *parent);

// Brings the calling node's port within bounds, and returns it.
double fsb_bounded(fsmbot_context *context, size_t port, double min, double max);

// The calling node's own generator, which the run's seed decides.
uint64_t fsb_first_random(const fsmbot_context *context);

#endif
