#include "actions/catalogue.h"

#include "actions/priority/nodes.h"
#include "actions/standard/nodes.h"
#include "builder/tree_builder.h"

// clang-format off
// X(name) stands for the fsmbot_action `fsb_name_action`.
#define ACTIONS(X) \
    X(halt) X(avoiding) X(clear_map) X(exploring_point) X(cautious_point) X(move_to) \
    X(move_path) X(label_stuck) X(mapping) X(search_label) X(search_unknown) X(search_refresh) \
    X(find_label) X(find_unknown) X(find_refresh) X(compute_path_to_pose) X(follow_path) X(spin) \
    X(back_up) X(wait) X(follow_line) X(explore_maze) X(drive_route) X(turn_to) X(square_up) \
    X(find_doorway) X(pass_doorway) X(measure_obstacle) X(go_to_dock) X(leave_dock) X(back_off) \
    X(slow_when_unsure) X(beacon_checkpoint) X(level_checkpoint) X(doorway_checkpoint) \
    X(anim_sequence) X(idle) X(power_off) X(run_task) X(turn_away) X(roam) X(seek_signal) \
    X(localize) X(navigate_to_pose) X(explore) X(cover) NAV2_ACTIONS(X)

#define NAV2_ACTIONS(X) \
    X(compute_path_through_poses) X(compute_route) X(is_within_path_tracking_bounds) \
    X(drive_on_heading) X(truncate_path) X(truncate_path_local) X(concatenate_paths) \
    X(get_pose_from_path) X(smooth_path) X(remove_passed_goals) X(get_next_few_goals) \
    X(append_goal_pose_to_goals) X(extract_route_nodes_as_goals) X(get_current_pose) \
    X(clear_entire_costmap) X(clear_costmap_except_region) X(clear_costmap_around_robot) \
    X(clear_costmap_around_pose) X(validate_path) X(is_path_valid) X(remove_in_collision_goals) \
    X(goal_updated) X(global_updated_goal) X(time_expired) X(path_expiring_timer) \
    X(distance_traveled) X(goal_reached) X(are_poses_near) X(is_goal_nearby) \
    X(initial_pose_received) X(are_error_codes_present) X(would_a_controller_recovery_help) \
    X(would_a_planner_recovery_help) X(would_a_route_recovery_help) \
    X(would_a_smoother_recovery_help) X(cancel_control) X(cancel_spin) X(cancel_back_up) \
    X(cancel_drive_on_heading) X(cancel_wait) X(planner_selector) X(controller_selector) \
    X(smoother_selector) X(goal_checker_selector) X(progress_checker_selector) \
    X(path_handler_selector)

// Those that every builder knows.
#define ENGINE_ACTIONS(X) \
    X(machine) X(passive) X(success) X(failure) X(tree)

// In the rest, X(name) stands for the fsb_node_type `fsb_name_node`.
// Those of BehaviorTree.CPP 4.
#define STANDARD_NODES(X) \
    X(sequence) X(fallback) X(async_sequence) X(async_fallback) X(sequence_with_memory) \
    X(reactive_sequence) X(reactive_fallback) X(try_catch) X(always_success) X(always_failure) \
    X(script) X(script_condition) X(was_entry_updated) X(set_blackboard) X(unset_blackboard) \
    X(sub_tree) X(inverter) X(force_success) X(force_failure) X(keep_running_until_failure) \
    X(run_once) X(precondition) X(skip_unless_updated) X(wait_value_update) X(if_then_else) \
    X(while_do_else) X(switch2) X(switch3) X(switch4) X(switch5) X(switch6) X(parallel) \
    X(parallel_all) X(repeat) X(retry_until_successful) X(loop_int) X(loop_double) X(loop_bool) \
    X(loop_string) X(timeout) X(delay) X(sleep)

// Those of Nav2, of MoveIt Pro and of BehaviorTree.CPP 3.
#define BORROWED_NODES(X) \
    X(pipeline_sequence) X(recovery_node) X(round_robin) X(nonblocking_sequence) \
    X(persistent_sequence) X(pause_resume_controller) X(rate_controller) X(distance_controller) \
    X(speed_controller) X(goal_updated_controller) X(single_trigger) X(goal_updater) \
    X(path_longer_on_approach) X(for_each) X(for_each_until_success) \
    X(repeat_unless_failure_each_tick) X(load_objective_parameters) X(blackboard_check_int) \
    X(blackboard_check_double) X(blackboard_check_bool) X(blackboard_check_string)

// Those of priority lists, reflexes and plans.
#define OWN_NODES(X) \
    X(dispatcher_strict_priority) X(dispatcher_strict_priority_with_cooldown) \
    X(dispatcher_queue) X(dispatcher_random) X(dispatcher_pass_through) X(weighted) X(cooldown) \
    X(start_when) X(cancel_when) X(while_running) X(and) X(or) X(not) X(held) X(becomes) \
    X(decision_list) X(sleep_debt) X(signal) X(variable) X(arbiter) X(reflex) X(task) \
    X(choose_plan) X(plan) X(temperament) X(bumped) X(object_near) X(stuck) X(signal_changed) \
    X(value_changed) X(lost)

#define DECLARE_ACTION(name) extern const fsmbot_action fsb_##name##_action;
#define DECLARE_NODE(name) extern const fsb_node_type fsb_##name##_node;
ACTIONS(DECLARE_ACTION) ENGINE_ACTIONS(DECLARE_ACTION)
STANDARD_NODES(DECLARE_NODE) BORROWED_NODES(DECLARE_NODE) OWN_NODES(DECLARE_NODE)

#define NODE_ENTRY(name, group) {&fsb_##name##_node.action, "fsb_" #name "_node", group},
#define ACTION_ENTRY(name, group) {&fsb_##name##_action, "fsb_" #name "_action", group},
#define STANDARD(name) NODE_ENTRY(name, FSB_STANDARD_NODE)
#define BORROWED(name) NODE_ENTRY(name, FSB_BORROWED_NODE)
#define OWN(name) NODE_ENTRY(name, FSB_OWN_NODE)
#define ACTION(name) ACTION_ENTRY(name, FSB_BUILTIN_ACTION)
#define ENGINE(name) ACTION_ENTRY(name, FSB_ENGINE_ACTION)

const fsb_builtin fsb_catalogue[] = {
    STANDARD_NODES(STANDARD) BORROWED_NODES(BORROWED) OWN_NODES(OWN)
    ACTIONS(ACTION) ENGINE_ACTIONS(ENGINE)
    {.action = NULL}};
// clang-format on

const fsmbot_action *const *fsmbot_builtin_actions(void) {
#define ADDRESS(name) &fsb_##name##_action,
    static const fsmbot_action *const actions[] = {ACTIONS(ADDRESS) NULL};
    return actions;
}

bool fsb_is_node_of_another_project(const fsmbot_action *action) {
    for (const fsb_builtin *each = fsb_catalogue; each->group < FSB_OWN_NODE; each++)
        if (each->action == action)
            return true;
    return false;
}

static bool is_named(const fsmbot_action *action, const char *name) {
    return action->name[0] == name[0] && strcmp(action->name, name) == 0;
}

static const fsmbot_action *lookup_exactly(const fsmbot_builder *builder, const char *name) {
    for (uint32_t i = 0; builder && i < builder->behaviour->actions.count; i++)
        if (is_named(builder->behaviour->actions.items[i], name))
            return fsb_use_action(builder, i);
    for (const fsb_builtin *each = fsb_catalogue; fsb_is_node(each); each++)
        if (is_named(each->action, name))
            return each->action;
    if (strcmp(name, FSB_LIST_NODE) == 0)
        return &fsb_tree_action;
    return is_named(&fsb_machine_action, name) ? &fsb_machine_action : NULL;
}

const fsmbot_action *fsb_lookup_node(const fsmbot_builder *builder, const char *name) {
    static const char *const version_3[][2] = {{"SequenceStar", "SequenceWithMemory"},
                                               {"RetryUntilSuccesful", "RetryUntilSuccessful"},
                                               {"SubTreePlus", "SubTree"}};
    const fsmbot_action *action = lookup_exactly(builder, name);
    for (size_t i = 0; i < FSB_COUNT(version_3) && !action; i++)
        if (strcmp(name, version_3[i][0]) == 0)
            action = lookup_exactly(builder, version_3[i][1]);
    // MoveIt Pro has one for each type of item.
    return !action && strncmp(name, "ForEach", strlen("ForEach")) == 0
               ? lookup_exactly(builder, "ForEach")
               : action;
}

const fsmbot_action *fsb_find_node(fsmbot_builder *builder, const char *name) {
    const fsmbot_action *action = fsb_lookup_node(builder, name);
    if (action)
        return action;
    fsb_suggestion suggestion = {.word = name};
    for (uint32_t i = 0;
         i < builder->behaviour->actions.count && fsb_wants_hints(&builder->reporter); i++)
        fsb_suggestion_offer(&suggestion, builder->behaviour->actions.items[i]->name);
    for (const fsb_builtin *each = fsb_catalogue;
         fsb_is_node(each) && fsb_wants_hints(&builder->reporter); each++)
        fsb_suggestion_offer(&suggestion, each->action->name);
    FSB_ERROR(&builder->reporter, builder->location, "unknown-node", "unknown node '%.80s'%s", name,
              fsb_suggestion_hint(&suggestion));
    return &fsb_unknown_action;
}

static int32_t step_absent(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_fail(context,
                               "it was taken as the host's own, but the host has no such action");
}

const fsmbot_action *fsb_stub(fsmbot_builder *builder, const char *name, bool has_children) {
    const fsmbot_action *wildcard = lookup_exactly(builder, "*");
    fsmbot_action *action = fsb_own_block(builder, sizeof *action);
    if (!action)
        return &fsb_unknown_action;
    if (has_children)
        *action = fsb_sequence_node.action;
    else
        *action = wildcard ? *wildcard : (fsmbot_action){FSB_LEAF("", step_absent, "")};
    // Only a dry run, which has a wildcard, may take an unknown parent for a Sequence.
    if (!wildcard)
        action->step = step_absent;
    action->name = fsb_own_text(builder, name);
    action->flags = (action->flags & ~(uint32_t)FSB_ACTION_CATALOGUED) | FSMBOT_ACTION_ANY_PORTS;
    return action;
}

fsmbot_status fsmbot_tree_builder_new(const fsmbot_builder_config *config, const fsmbot_env *env,
                                      fsmbot_builder **out, fsmbot_diagnostic *error) {
    static const fsb_node_library library = {fsb_find_node, fsb_check_shadows};
    const fsmbot_status status = fsmbot_builder_new(config, env, out, error);
    if (status == FSMBOT_OK)
        fsb_enable_trees(*out, &library);
    return status;
}
