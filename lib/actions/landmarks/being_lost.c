// The condition Lost, and the action Localize, which waits until it no longer holds.
//
// The engine does all of Localize's work, as it does for any action that needs the robot's place.
#include "actions/common/driving.h"
#include "actions/common/nodes.h"

static int32_t step_lost(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_status_for(!fsb_is_located(context->robot));
}

const fsb_node_type fsb_lost_node = {
    .action = {FSB_CONDITION(
                   "Lost", step_lost,
                   "It holds while the robot cannot tell where it is on its map, because "
                   "what it senses fits no place or several.\n" FSB_STATUSES_OF_CONDITION),
               .needs = FSMBOT_NEEDS_ROBOT},
    .is_test = true};

enum { COMPLETED };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0,
               "The robot knows where it is. This comes at once if it was not lost."),
    FSB_LOST_SIGNAL,
};

static int32_t step_localize(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    return COMPLETED;
}

const fsmbot_action fsb_localize_action = {
    FSB_NAMED("Localize", "It has a lost robot look around until it has found itself on its map. "
                          "Every action that goes to a place does the same before it sets out."),
    FSB_SIGNALS(signals),
    .needs = FSMBOT_NEEDS_PLACE,
    .step = step_localize,
};
