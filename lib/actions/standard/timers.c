// The nodes that wait. They know only the time that the host passes in.
#include "actions/standard/nodes.h"

typedef struct timer {
    int64_t due_ms;
    bool is_set, is_endless;
} timer;

// The first call starts the timer.
static bool is_due(fsmbot_context *context, timer *t, bool zero_is_endless) {
    if (!t->is_set) {
        const int64_t span = (int64_t)fsmbot_context_number(context, 0);
        *t = (timer){context->now_ms + span, true, zero_is_endless && span == 0};
    }
    return !t->is_endless && context->now_ms >= t->due_ms;
}

static int32_t wait_for(fsmbot_context *context, const timer *t) {
    if (!t->is_endless)
        fsmbot_context_wake_at(context, t->due_ms);
    return FSMBOT_RUNNING;
}

static int32_t step_timeout(fsmbot_context *context, void *state) {
    if (is_due(context, state, true))
        return FSMBOT_FAILURE;
    const int32_t status = fsb_tick_only_child(context);
    return status == FSMBOT_RUNNING ? wait_for(context, state) : status;
}

static int32_t step_delay(fsmbot_context *context, void *state) {
    return is_due(context, state, false) ? fsb_tick_only_child(context) : wait_for(context, state);
}

static int32_t step_sleep(fsmbot_context *context, void *state) {
    return is_due(context, state, false) ? FSMBOT_SUCCESS : wait_for(context, state);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    timer *t = state;
    (void)context;
    fsmbot_archive_time(archive, "dueMs", &t->due_ms);
    fsmbot_archive_flag(archive, "isSet", &t->is_set);
    fsmbot_archive_flag(archive, "isEndless", &t->is_endless);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)context;
    ((timer *)state)->due_ms += away_ms;
}

#define SPAN(name)                                                                                 \
    {                                                                                              \
        name, FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, 0, \
            1e15                                                                                   \
    }

static const fsmbot_port msec_ports[] = {SPAN("msec")};
static const fsmbot_port delay_ports[] = {SPAN("delay_msec")};

#define TIMER(name, kind, step, ports)                                                             \
    {                                                                                              \
        .action = {                                                                                \
            FSB_NODE(name, kind, 0, step),                                                         \
            FSB_PORTS(ports),                                                                      \
            .resume = resume,                                                                      \
            .state_size = sizeof(timer),                                                           \
            .persist = persist                                                                     \
        }                                                                                          \
    }

const fsb_node_type fsb_timers[] = {
    TIMER("Timeout", FSMBOT_KIND_DECORATOR, step_timeout, msec_ports),
    TIMER("Delay", FSMBOT_KIND_DECORATOR, step_delay, delay_ports),
    TIMER("Sleep", FSMBOT_KIND_LEAF, step_sleep, msec_ports), FSB_LAST_NODE};
