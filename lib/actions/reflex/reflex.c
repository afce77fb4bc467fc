// Reflex: a trigger, a response, and the flag between them. Its Arbiter decides when it runs.
#include "actions/reflex/nodes.h"

#include "base/archive.h"
#include "base/maths.h"

enum { TIMEOUT = FSB_MAX_PRIORITY_PORT + 1, KEEP, ON_TRIGGER, TIME, YAW, POSITION, DATA };
enum { TRIGGER_CHILD, RESPONSE_CHILD };

static const fsmbot_port ports[] = {
    FSB_CHANGING("priority", "0", -1e9, 1e9),
    FSB_QUANTITY("feedbackStep", "0", -1e9, 1e9),
    FSB_QUANTITY("minPriority", "-1e9", -1e9, 1e9),
    FSB_QUANTITY("maxPriority", "1e9", -1e9, 1e9),
    FSB_MILLISECONDS("timeout_ms", "0"),
    {"keep", FSMBOT_UNSET, FSMBOT_PORT_IN | FSB_PORT_ENTRY, NULL, 0, 0},
    {"onTrigger", FSMBOT_TEXT, FSMBOT_PORT_IN | FSB_PORT_SCRIPT, "0", 0, 0},
    FSB_OUTPUT("time", FSMBOT_NUMBER),
    FSB_OUTPUT("yawDeg", FSMBOT_NUMBER),
    FSB_OUTPUT("position", FSMBOT_POINT),
    FSB_OUTPUT("data", FSMBOT_UNSET),
};

static fsb_reflex *reflex_of(const fsmbot_context *context) {
    return fsb_node_state(context, context->node);
}

static void store_trigger_data(fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    fsmbot_context_set_number(context, TIME, (double)context->now_ms);
    if (senses) {
        fsmbot_context_set_number(context, YAW, fsb_wrap(senses->pose.yaw) / FSB_DEGREE);
        fsmbot_context_set(context, POSITION, fsmbot_point_value(fsb_position(senses->pose)));
    }
    fsb_cell *data = &context->store.cells[fsb_slot(context, DATA)];
    fsb_cell_copy(data, &context->store.cells[fsb_slot(context, KEEP)]);
    data->writes++;
}

// A flagged reflex is tested too, so that a trigger which watches for changes misses none.
void fsb_test_trigger(fsmbot_context *context) {
    fsb_reflex *reflex = reflex_of(context);
    if (!fsb_child_holds(context, context->node, TRIGGER_CHILD) || reflex->is_flagged)
        return;
    reflex->is_flagged = true;
    reflex->triggered_ms = context->now_ms;
    store_trigger_data(context);
    fsb_run_script(context, context->node, fsb_slot(context, ON_TRIGGER), NULL);
}

bool fsb_reflex_has_expired(fsmbot_context *context) {
    const fsb_reflex *reflex = reflex_of(context);
    const int64_t timeout_ms =
        reflex->is_flagged ? (int64_t)fsmbot_context_number(context, TIMEOUT) : 0;
    if (timeout_ms == 0)
        return false;
    if (context->now_ms - reflex->triggered_ms > timeout_ms)
        return true;
    fsmbot_context_wake_at(context, reflex->triggered_ms + timeout_ms + 1);
    return false;
}

void fsb_clear_reflex(fsmbot_context *context) {
    if (!reflex_of(context)->is_flagged)
        return;
    *reflex_of(context) = (fsb_reflex){0};
    for (size_t port = TIME; port <= DATA; port++)
        fsmbot_context_set(context, port, fsmbot_unset());
}

void fsb_shift_priority(fsmbot_context *context, double feedback) {
    const double priority = fsmbot_context_number(context, FSB_PRIORITY_PORT);
    const double shift = feedback * fsmbot_context_number(context, FSB_FEEDBACK_STEP_PORT);
    // One that the host has put beyond a bound is not dragged back by a push the other way.
    const double min = fsb_min(fsmbot_context_number(context, FSB_MIN_PRIORITY_PORT), priority),
                 max = fsb_max(fsmbot_context_number(context, FSB_MAX_PRIORITY_PORT), priority);
    fsmbot_context_set_number(context, FSB_PRIORITY_PORT, fsb_clamp(priority + shift, min, max));
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_tick_child(context, context->node, RESPONSE_CHILD);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    fsb_reflex *reflex = state;
    fsmbot_archive_flag(archive, "isFlagged", &reflex->is_flagged);
    fsmbot_archive_time(archive, "triggeredMs", &reflex->triggered_ms);
    fsb_persist_suspension(context, archive, "suspension", &reflex->suspension);
}

static void check_bounds(fsmbot_builder *builder) {
    const fsmbot_value priority = fsb_literal(builder, FSB_PRIORITY_PORT),
                       min = fsb_literal(builder, FSB_MIN_PRIORITY_PORT),
                       max = fsb_literal(builder, FSB_MAX_PRIORITY_PORT);
    if (priority.type == FSMBOT_NUMBER &&
        ((min.type == FSMBOT_NUMBER && priority.as.number < min.as.number) ||
         (max.type == FSMBOT_NUMBER && priority.as.number > max.as.number)))
        FSB_ERROR(&builder->reporter, builder->location, "out-of-range",
                  "'priority' must lie between 'minPriority' and 'maxPriority'");
    else if (min.type == FSMBOT_NUMBER && max.type == FSMBOT_NUMBER &&
             min.as.number > max.as.number)
        FSB_SLIP(&builder->reporter, builder->location, "reversed-range",
                 "'minPriority' is greater than 'maxPriority'");
}

static void check(fsmbot_builder *builder) {
    fsb_require_parent(builder, FSB_ARBITER);
    check_bounds(builder);
    fsb_publish_port(builder, FSB_PRIORITY_PORT);
    for (size_t port = TIME; port <= DATA; port++)
        fsb_publish_port(builder, port);
}

const fsb_node_type fsb_reflex_nodes[] = {
    {.action = {FSB_NODE("Reflex", FSMBOT_KIND_CONTROL, 0, step), FSB_PORTS(ports),
                FSB_KEPT(fsb_reflex), .persist = persist},
     .least_children = 2,
     .max_children = 2,
     .check = check,
     .condition_key = "trigger"},
    FSB_LAST_NODE};
