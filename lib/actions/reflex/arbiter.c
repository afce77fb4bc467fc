// Arbiter: in each tick it runs one of its children: the first reflex by priority, else the task,
// else the plan. One that has to give way is suspended.
#include "actions/reflex/nodes.h"

#include "base/archive.h"
#include "base/maths.h"

enum { TASK, FEEDBACK, FEEDBACK_WINDOW, FEEDBACK_COMFORT, COMFORT };

static const fsmbot_port ports[] = {
    {"task", FSMBOT_TEXT, FSMBOT_PORT_IN | FSMBOT_PORT_OUT, "{task}", 0, 0},
    FSB_CHANGING("feedback", "{feedback}", 0, 0),
    FSB_MILLISECONDS("feedbackWindow_ms", "3000"),
    FSB_QUANTITY("feedbackComfort", "0.1", 0, 1),
    FSB_COMFORT_PORT,
};

// Each of the children is an index or FSB_NONE.
typedef struct arbiter {
    uint32_t running;   // It was ticked last, and has not ended.
    uint32_t task;      // It is wanted.
    uint32_t succeeded; // The task that was last requested, if it went well.
    uint32_t judged;    // The reflex that feedback would be about...
    int64_t judged_ms;  // ...and when it last ran.
    fsb_suspension task_suspension, plan_suspension;
} arbiter;

static void enter(fsmbot_context *context, void *state) {
    (void)context;
    arbiter *a = state;
    a->running = a->task = a->succeeded = a->judged = FSB_NONE;
}

// Halts the child if it has begun, and forgets that it was wanted.
static void dismiss(fsmbot_context *context, arbiter *a, uint32_t child) {
    const fsb_node *self = context->node, *node = fsb_child(context, self, child);
    fsb_abandon_child(context, child);
    if (a->running == child)
        a->running = FSB_NONE;
    if (a->task == child)
        a->task = FSB_NONE;
    if (node->action == FSB_REFLEX) {
        context->node = node;
        fsb_clear_reflex(context);
        context->node = self;
    }
}

static void update_flags(fsmbot_context *context, arbiter *a) {
    const fsb_node *self = context->node;
    for (uint32_t child = 0; child < self->child_count; child++) {
        const fsb_node *node = fsb_child(context, self, child);
        if (node->action != FSB_REFLEX)
            continue;
        context->node = node;
        fsb_test_trigger(context);
        const bool has_expired = fsb_reflex_has_expired(context);
        context->node = self;
        if (has_expired)
            dismiss(context, a, child);
    }
}

static void take_feedback(fsmbot_context *context, const arbiter *a) {
    const fsb_node *self = context->node;
    const double comfort = fsb_bounded(context, COMFORT, 0, 1);
    const double feedback = fsb_bounded(context, FEEDBACK, -1, 1);
    if (feedback == 0)
        return;
    const double gain = feedback * fsmbot_context_number(context, FEEDBACK_COMFORT);
    fsmbot_context_set_number(context, FEEDBACK, 0);
    fsmbot_context_set_number(context, COMFORT, fsb_clamp(comfort + gain, 0, 1));
    if (a->judged == FSB_NONE ||
        (double)(context->now_ms - a->judged_ms) > fsmbot_context_number(context, FEEDBACK_WINDOW))
        return;
    context->node = fsb_child(context, self, a->judged);
    if (context->node->action == FSB_REFLEX)
        fsb_shift_priority(context, feedback);
    context->node = self;
}

static FSB_COLD void fail_for_unknown_task(fsmbot_context *context, const char *name) {
    fsb_suggestion suggestion = {.word = name};
    fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "unknown-task", "it has no task '%.60s'%s",
             name, fsb_nearest_task(context->behaviour, context->node, &suggestion));
}

// FSB_NONE if the entry names none.
static uint32_t requested_task(fsmbot_context *context) {
    const fsmbot_value name = fsmbot_context_get(context, TASK);
    if (name.type != FSMBOT_TEXT || name.as.text[0] == '\0')
        return FSB_NONE;
    const uint32_t task = fsb_find_task(context->behaviour, context->node, name.as.text);
    if (task == FSB_NONE)
        fail_for_unknown_task(context, name.as.text);
    return task;
}

static void update_task(fsmbot_context *context, arbiter *a) {
    const uint32_t task = requested_task(context);
    if (task == a->task)
        return;
    if (a->task != FSB_NONE)
        dismiss(context, a, a->task);
    a->task = task;
    a->succeeded = FSB_NONE;
}

static uint32_t first_reflex(fsmbot_context *context, const arbiter *a) {
    const fsb_node *self = context->node;
    uint32_t first = FSB_NONE;
    double highest = -HUGE_VAL;
    for (uint32_t child = 0; child < self->child_count; child++) {
        const fsb_node *node = fsb_child(context, self, child);
        if (node->action != FSB_REFLEX ||
            !((const fsb_reflex *)fsb_node_state(context, node))->is_flagged)
            continue;
        context->node = node;
        const double priority = fsmbot_context_number(context, FSB_PRIORITY_PORT);
        if (priority > highest || (priority == highest && child == a->running)) {
            first = child;
            highest = priority;
        }
    }
    context->node = self;
    return first;
}

static bool is_plan(const fsb_node *child) {
    return child->action != FSB_REFLEX && child->action != FSB_TASK;
}

static uint32_t choose(fsmbot_context *context, const arbiter *a) {
    const uint32_t reflex = first_reflex(context, a), last = context->node->child_count - 1;
    if (reflex != FSB_NONE)
        return reflex;
    if (a->task != FSB_NONE)
        return a->task;
    return is_plan(fsb_child(context, context->node, last)) ? last : FSB_NONE;
}

static fsb_suspension *suspension_of(const fsmbot_context *context, arbiter *a, uint32_t child) {
    const fsb_node *node = fsb_child(context, context->node, child);
    if (node->action == FSB_REFLEX)
        return &((fsb_reflex *)fsb_node_state(context, node))->suspension;
    return node->action == FSB_TASK ? &a->task_suspension : &a->plan_suspension;
}

static void hand_over(fsmbot_context *context, arbiter *a, uint32_t child) {
    if (a->running != FSB_NONE && a->running != child)
        fsb_suspend_child(context, a->running, suspension_of(context, a, a->running));
    fsb_resume_child(context, child, suspension_of(context, a, child));
    a->running = child;
}

static void note_judged(fsmbot_context *context, arbiter *a, uint32_t child) {
    const fsb_node *self = context->node;
    context->node = fsb_child(context, self, child);
    if (context->node->action == FSB_REFLEX &&
        fsmbot_context_number(context, FSB_FEEDBACK_STEP_PORT) != 0) {
        a->judged = child;
        a->judged_ms = context->now_ms;
    }
    context->node = self;
}

static void end_task(fsmbot_context *context, arbiter *a, int32_t status) {
    a->succeeded = status == FSMBOT_SUCCESS ? a->task : FSB_NONE;
    // It may have asked for another.
    if (requested_task(context) == a->task)
        fsb_request_task(context, "");
}

static int32_t step(fsmbot_context *context, void *state) {
    arbiter *a = state;
    const fsb_node *self = context->node;
    update_flags(context, a);
    take_feedback(context, a);
    update_task(context, a);
    const uint32_t child = choose(context, a);
    if (child == FSB_NONE || context->status != FSMBOT_OK)
        return FSMBOT_RUNNING;
    hand_over(context, a, child);
    note_judged(context, a, child);
    const int32_t status = fsb_tick_child(context, self, child);
    if (status == FSMBOT_RUNNING || is_plan(fsb_child(context, self, child)))
        return status;
    if (child == a->task)
        end_task(context, a, status);
    dismiss(context, a, child);
    return fsb_yield(context);
}

static void halt(fsmbot_context *context, void *state) {
    arbiter *a = state;
    if (a->task != FSB_NONE)
        fsb_request_task(context, "");
    for (uint32_t child = 0; child < context->node->child_count; child++)
        dismiss(context, a, child);
}

void fsb_request_task(fsmbot_context *context, const char *name) {
    fsmbot_context_set(context, TASK, fsmbot_text(name));
    fsb_yield(context);
}

bool fsb_task_has_succeeded(const fsmbot_context *context, const char *name) {
    const arbiter *a = fsb_node_state(context, context->node);
    return a->succeeded != FSB_NONE &&
           a->succeeded == fsb_find_task(context->behaviour, context->node, name);
}

static void persist_child(const fsmbot_context *context, fsmbot_archive *archive, const char *name,
                          uint32_t *child) {
    const int64_t index =
        fsmbot_archive_integer(archive, name, *child == FSB_NONE ? -1 : (int64_t)*child, -1,
                               (int64_t)context->node->child_count - 1);
    *child = index < 0 ? FSB_NONE : (uint32_t)index;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    arbiter *a = state;
    persist_child(context, archive, "running", &a->running);
    persist_child(context, archive, "task", &a->task);
    persist_child(context, archive, "succeeded", &a->succeeded);
    persist_child(context, archive, "judged", &a->judged);
    fsmbot_archive_time(archive, "judgedMs", &a->judged_ms);
    fsb_persist_suspension(context, archive, "taskSuspension", &a->task_suspension);
    fsb_persist_suspension(context, archive, "planSuspension", &a->plan_suspension);
}

static void check(fsmbot_builder *builder) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_node *self = fsb_open_node(builder);
    for (uint32_t child = 0; child + 1 < self->child_count; child++) {
        const fsb_node *node =
            &behaviour->nodes.items[behaviour->links.items[self->detail + child]];
        if (is_plan(node) && node->action != &fsb_unknown_action)
            FSB_ERROR(&builder->reporter, node->location, "bad-children",
                      "only the last child of an Arbiter may be other than a Reflex or a Task");
    }
    fsb_preset_port(builder, TASK, fsmbot_text(""));
    fsb_preset_feeling(builder, FEEDBACK, 0, -1);
    fsb_preset_feeling(builder, COMFORT, FSB_FIRST_COMFORT, 0);
    fsb_check_tasks(builder);
}

const fsb_node_type fsb_arbiter_nodes[] = {
    {.action = {FSB_NODE("Arbiter", FSMBOT_KIND_CONTROL, 0, step), FSB_PORTS(ports),
                .state_size = sizeof(arbiter), .enter = enter, .halt = halt, .persist = persist},
     .check = check},
    FSB_LAST_NODE};
