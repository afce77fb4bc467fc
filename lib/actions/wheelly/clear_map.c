// ClearMap: forgets what the robot has sensed, and keeps the given map and the labels.
#include "actions/wheelly/wheelly.h"

#include "map/radar_map.h"

enum { COMPLETED = FSB_CONTACT_COUNT };

static const fsmbot_signal signals[] = {FSB_CONTACT_SIGNALS(FSMBOT_SIGNAL_OPTIONAL),
                                        {"completed", 0}};

static void enter(fsmbot_context *context, void *state) {
    (void)state;
    fsb_map_forget_readings(fsmbot_context_map(context));
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    const int32_t contact = fsb_taken_contact_signal(context);
    return contact == FSMBOT_RUNNING ? COMPLETED : contact;
}

const fsmbot_action fsb_clear_map_action = {.size = sizeof(fsmbot_action),
                                            .name = "ClearMap",
                                            .signals = signals,
                                            .signal_count = FSB_COUNT(signals),
                                            .needs = FSMBOT_NEEDS_ROBOT,
                                            .step = step,
                                            .enter = enter};
