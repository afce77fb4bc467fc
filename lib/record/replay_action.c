// Stands in for a host's action: does what the recording says that it did.
#include "map/bits.h"
#include "record/replay.h"

#include <fsmbot/tree.h>

// The numbers of an event.
#define NUMBER(index) fsb_number_of(item->words[1 + (index)])

static void set_port(fsb_replay *replay, fsmbot_context *context, const fsb_item *item) {
    fsb_unpacked_value value;
    const char *name = fsb_named_value(replay, item, &value);
    replay->is_senseless = replay->is_senseless || !name;
    const fsmbot_action *action = context->node->action;
    for (size_t i = 0; name && i < action->port_count; i++)
        if (strcmp(action->ports[i].name, name) == 0)
            fsmbot_context_set(context, i, value.value);
}

// Its goal and its path are the host's own affair. What later searches see of it is who holds the
// planner, and how much of the map has been inflated, and by what radius.
static void plan_slice(fsmbot_context *context, const fsb_item *item) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(context->robot->map);
    const bool did_work = NUMBER(1) != 0;
    const fsmbot_point location = fsb_grid_to_world(grid, fsb_centre(did_work ? 0 : -2, 0));
    const fsmbot_query query = {
        .size = sizeof query, .start = location, .goal = location, .radius = NUMBER(0)};
    if (context->planner_owner && context->planner_owner != context->node)
        return;
    fsmbot_context_plan(context, &query);
    if (context->status == FSMBOT_OK)
        context->planner_owner = item->words[0] ? context->node : NULL;
}

static void fail(fsb_replay *replay, fsmbot_context *context, const fsb_item *item) {
    const fsmbot_status status = (fsmbot_status)item->words[0];
    if (status < 0)
        fsb_fail(context, status, NULL, "action-failed", "%s", fsb_item_text(item));
    else
        replay->is_senseless = true;
}

static void perform(fsb_replay *replay, fsmbot_context *context, fsb_step_item *step_item) {
    const fsb_item *item = &step_item->item;
    switch (item->kind) {
    case FSB_DRIVE: fsmbot_context_drive(context, NUMBER(0), NUMBER(1)); break;
    case FSB_DRIVE_WHEELS: fsmbot_context_drive_wheels(context, NUMBER(0), NUMBER(1)); break;
    case FSB_STOP: fsmbot_context_stop(context); break;
    case FSB_AIM: fsmbot_context_aim(context, NUMBER(0)); break;
    case FSB_LIMIT_SPEED: fsmbot_context_limit_speed(context, NUMBER(0)); break;
    case FSB_CORRECT_POSE:
        fsmbot_context_correct_pose(context, (fsmbot_pose){NUMBER(0), NUMBER(1), NUMBER(2)},
                                    NUMBER(3), NUMBER(4));
        break;
    case FSB_POWER_OFF: fsmbot_context_power_off(context); break;
    case FSB_PLAN_SLICE: plan_slice(context, item); break;
    case FSB_ITEM_CUE: fsmbot_context_cue(context, fsb_item_text(item)); break;
    case FSB_ITEM_SET_PORT: set_port(replay, context, item); break;
    case FSB_ITEM_FAIL: fail(replay, context, item); break;
    default:
        // A signal that the action read is no other's to read.
        if (item->kind >= FSB_ITEM_SIGNAL)
            step_item->is_used = true;
        else
            fsb_replay_change(replay, item);
    }
}

static bool calls_child(const fsb_item *item) {
    return item->kind == FSB_TICK_CHILD || item->kind == FSB_RESET_CHILD;
}

static const char *node_name(const fsmbot_context *context) {
    return fsb_behaviour_name(context->behaviour, context->node->name);
}

// Returns the place of the item that ends the child's call, or else that of the outcome.
static uint32_t call_child(fsb_replay *replay, fsmbot_context *context, uint32_t at) {
    const fsb_item *item = &replay->items.items[at].item;
    const size_t child = item->words[0] < UINT32_MAX ? (size_t)item->words[0] : UINT32_MAX;
    int32_t status = FSMBOT_IDLE;
    if (item->kind == FSB_TICK_CHILD)
        status = fsmbot_context_tick_child(context, child);
    else
        fsmbot_context_reset_child(context, child);
    for (uint32_t depth = 1; depth > 0 && at + 1 < replay->items.count;) {
        item = &replay->items.items[++at].item;
        depth += calls_child(item);
        depth -= item->kind == FSB_ITEM_CHILD_RETURNS;
    }
    if (item->kind != FSB_ITEM_CHILD_RETURNS)
        replay->is_senseless = true;
    else if (item->words[0] != (uint64_t)status + 2 && context->status == FSMBOT_OK)
        fsb_differ(replay, item, "a child of '%s' gives %s", node_name(context),
                   fsb_status_word(status));
    return at;
}

// By names, so that an edit may move a node.
static bool is_this_call(const fsb_replay *replay, const fsb_item *item, const void *hook) {
    const fsmbot_context *context = &replay->hooks.run->context;
    const fsmbot_node_info *node = &replay->manifest->nodes[item->words[0]];
    return item->words[1] == *(const fsb_hook *)hook &&
           strcmp(node->name, node_name(context)) == 0 &&
           strcmp(node->action, context->node->action->name) == 0;
}

int32_t fsb_replay_call(fsb_run_hooks *hooks, fsb_hook hook, int64_t away_ms) {
    (void)away_ms;
    fsb_replay *replay = (fsb_replay *)hooks;
    fsmbot_context *context = &hooks->run->context;
    const fsb_item *call = fsb_use_item(replay, FSB_ITEM_CALL, is_this_call, &hook);
    if (!call) {
        if (hook != FSB_HOOK_INIT)
            fsb_differ(replay, fsb_use_item(replay, FSB_ITEM_CALL, fsb_is_no_init, NULL), "%s '%s'",
                       fsb_hook_verb(hook), node_name(context));
        return FSMBOT_RUNNING;
    }
    if (call->words[2] && call->words[2] != fsb_hash_inputs(context))
        fsb_differ(replay, call, "%s '%s' with other values in its ports", fsb_hook_verb(hook),
                   node_name(context));
    uint32_t at = (uint32_t)((const fsb_step_item *)call - replay->items.items);
    while (!replay->is_senseless && ++at < replay->items.count) {
        fsb_step_item *each = &replay->items.items[at];
        if (each->item.kind == FSB_ITEM_RETURN)
            return (int32_t)(each->item.words[0] - 1);
        if (calls_child(&each->item))
            at = call_child(replay, context, at);
        else
            perform(replay, context, each);
    }
    replay->is_senseless = true;
    return FSMBOT_RUNNING;
}
