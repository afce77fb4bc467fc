// Nav2's controls. The engine resets their children when they end.
#include "actions/standard/nodes.h"

#include <math.h>

// Its state is the furthest child that has run.
static int32_t step_pipeline(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    uint32_t *furthest = state, skipped = 0;
    for (uint32_t child = 0; child < node->child_count; child++) {
        const int32_t status = fsb_tick_child(context, node, child);
        skipped += status == FSMBOT_SKIPPED;
        if (status == FSMBOT_FAILURE)
            return status;
        if (status == FSMBOT_RUNNING && child >= *furthest) {
            *furthest = child;
            return status;
        }
    }
    return skipped == node->child_count ? FSMBOT_SKIPPED : FSMBOT_SUCCESS;
}

typedef struct recovery_state {
    uint32_t retries;
    bool is_recovering;
} recovery_state;

static int32_t step_recovery(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    // Nav2 reads the count as unsigned.
    const double given = fsmbot_context_number(context, 0),
                 max_retries = given < 0 ? HUGE_VAL : given;
    for (recovery_state *recovery = state;; recovery->is_recovering = !recovery->is_recovering) {
        fsb_spend_work(context, recovery->is_recovering);
        const int32_t status = fsb_tick_child(context, node, recovery->is_recovering);
        if (status == FSMBOT_RUNNING)
            return status;
        if (recovery->is_recovering && status != FSMBOT_SUCCESS)
            return FSMBOT_FAILURE;
        if (!recovery->is_recovering &&
            (status != FSMBOT_FAILURE || recovery->retries >= max_retries))
            return status;
        fsb_reset_child(context, node, recovery->is_recovering);
        recovery->retries += recovery->is_recovering;
    }
}

static void persist_recovery(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    recovery_state *recovery = state;
    (void)context;
    FSB_ARCHIVE_INTEGER(archive, "retries", recovery->retries, 0, UINT32_MAX);
    fsmbot_archive_flag(archive, "isRecovering", &recovery->is_recovering);
}

typedef struct round_robin_state {
    uint32_t child; // Kept.
    uint32_t tried, skipped;
} round_robin_state;

static int32_t step_round_robin(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const bool wraps = fsb_need_flag(context, 0);
    round_robin_state *turn = state;
    for (; turn->tried < node->child_count; turn->tried++) {
        const int32_t status = fsb_tick_child(context, node, turn->child);
        if (status == FSMBOT_RUNNING)
            return status;
        turn->skipped += status == FSMBOT_SKIPPED;
        turn->child = (turn->child + 1) % node->child_count;
        if (turn->child == 0 && !wraps)
            break;
        if (status == FSMBOT_SUCCESS)
            return status;
    }
    turn->child = 0;
    return turn->skipped == node->child_count ? FSMBOT_SKIPPED : FSMBOT_FAILURE;
}

static void halt_round_robin(fsmbot_context *context, void *state) {
    (void)context;
    ((round_robin_state *)state)->child = 0;
}

static void persist_round_robin(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    round_robin_state *turn = state;
    FSB_ARCHIVE_INTEGER(archive, "child", turn->child, 0, context->node->child_count - 1);
    FSB_ARCHIVE_INTEGER(archive, "tried", turn->tried, 0, context->node->child_count);
    FSB_ARCHIVE_INTEGER(archive, "skipped", turn->skipped, 0, context->node->child_count);
}

static int32_t step_nonblocking(fsmbot_context *context, void *state) {
    (void)state;
    const fsb_node *node = context->node;
    int32_t result = FSMBOT_SKIPPED;
    for (uint32_t child = 0; child < node->child_count; child++) {
        const int32_t status = fsb_tick_child(context, node, child);
        if (status == FSMBOT_FAILURE)
            return status;
        if (status != FSMBOT_SKIPPED && result != FSMBOT_RUNNING)
            result = status;
    }
    return result;
}

static int32_t step_persistent(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const fsmbot_value index = fsmbot_context_get(context, 0);
    fsb_cursor *cursor = state;
    const uint32_t child = index.type == FSMBOT_NUMBER ? (uint32_t)index.as.number : 0;
    // Whoever moved the cursor has left that child behind.
    if (child != cursor->child)
        fsb_reset_children(context, node);
    cursor->child = child;
    const int32_t status = fsb_step_sequence(context, cursor);
    fsmbot_context_set(context, 0, fsmbot_number(cursor->child));
    return status == FSB_SKIPPED_RUNNING ? FSMBOT_SKIPPED : status;
}

// Each phase is the index of its child.
enum { RESUMED, PAUSED, ON_PAUSE, ON_RESUME };

static int32_t step_pause_resume(fsmbot_context *context, void *state) {
    const fsb_node *node = context->node;
    const fsmbot_value request = fsmbot_context_get(context, 0);
    const bool wants_pause = request.type == FSMBOT_BOOL && request.as.flag;
    uint32_t *phase = state;
    if (*phase == (wants_pause ? RESUMED : PAUSED)) {
        fsb_reset_children(context, node);
        *phase = wants_pause ? ON_PAUSE : ON_RESUME;
    }
    const int32_t status =
        *phase < node->child_count ? fsb_tick_child(context, node, *phase) : FSMBOT_SUCCESS;
    if (status == FSMBOT_RUNNING || status == FSMBOT_FAILURE)
        return status;
    if (*phase == RESUMED)
        return FSMBOT_SUCCESS;
    fsb_reset_children(context, node);
    *phase = *phase == ON_RESUME ? RESUMED : PAUSED;
    return FSMBOT_RUNNING;
}

static const fsmbot_port recovery_ports[] = {
    {"number_of_retries", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_INTEGER, "1", 0, 0}};
static const fsmbot_port round_robin_ports[] = {FSB_INPUT("wrap_around", FSMBOT_BOOL, "false")};
static const fsmbot_port persistent_ports[] = {
    {"current_child_idx", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER,
     NULL, 0, INT32_MAX}};
static const fsmbot_port pause_ports[] = {FSB_INPUT("paused", FSMBOT_BOOL, "{@paused}"),
                                          FSB_INPUT("pause_service_name", FSMBOT_TEXT, NULL),
                                          FSB_INPUT("resume_service_name", FSMBOT_TEXT, NULL)};

#define CONTROL(name, step) FSB_NODE(name, FSMBOT_KIND_CONTROL, 0, step)

const fsb_node_type fsb_nav2_controls[] = {
    {.action = {CONTROL("PipelineSequence", step_pipeline), .state_size = sizeof(uint32_t),
                .persist = fsb_persist_count}},
    {.action = {CONTROL("RecoveryNode", step_recovery), FSB_PORTS(recovery_ports),
                .state_size = sizeof(recovery_state), .persist = persist_recovery},
     .least_children = 2,
     .max_children = 2},
    [FSB_ROUND_ROBIN] = {.action = {CONTROL("RoundRobin", step_round_robin),
                                    FSB_PORTS(round_robin_ports),
                                    .state_size = sizeof(round_robin_state),
                                    .persist = persist_round_robin, .kept_size = sizeof(uint32_t),
                                    .halt = halt_round_robin}},
    {.action = {CONTROL("NonblockingSequence", step_nonblocking)}},
    {.action = {CONTROL("PersistentSequence", step_persistent), FSB_PORTS(persistent_ports),
                .state_size = sizeof(fsb_cursor), .persist = fsb_persist_cursor}},
    {.action = {CONTROL("PauseResumeController", step_pause_resume), FSB_PORTS(pause_ports),
                .state_size = sizeof(uint32_t), .persist = fsb_persist_count},
     .max_children = 4},
    FSB_LAST_NODE};
