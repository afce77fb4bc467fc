// Nav2's nodes that make and shorten lists of goals, and the one that gives the robot's pose.
//
// Each ends in the tick in which it begins, and may write to the entry that it reads. A goal keeps
// its heading, or its lack of one.
#include "actions/nav2/paths.h"

enum { INPUT, OUTPUT, THIRD };

#define GOAL_PORTS                                                                                 \
    FSB_POSES_INPUT("input_goals", "It is the list of goals."),                                    \
        FSB_OUTPUT("output_goals", FSMBOT_POSES, "m", "It receives the new list.")

static void keep_goals(fsmbot_context *context, uint32_t first, uint32_t end) {
    fsb_new_poses kept = fsb_begin_poses(context, OUTPUT, end - first);
    fsb_add_poses(&kept, fsb_read_poses(context, INPUT), first, end);
    fsb_write_poses(context, OUTPUT, &kept);
}

enum { RADIUS = THIRD, PASSED_BEFORE, PASSED };

static const fsmbot_port passed_ports[] = {
    GOAL_PORTS,
    FSB_QUANTITY("radius", 0, "0.5", 0, 0, "m", "A goal is passed when the robot is this near."),
    FSB_INPUT("input_waypoint_statuses", FSMBOT_UNSET, 0, NULL,
              "It is the number of goals that were passed before."),
    FSB_OUTPUT("output_waypoint_statuses", FSMBOT_UNSET, "count",
               "It receives that number, with the goals that are now removed. Nav2 has a list of "
               "messages here."),
    FSB_FRAME_PORTS,
};

static int32_t step_remove_passed(fsmbot_context *context, void *state) {
    (void)state;
    const double radius = fsmbot_context_number(context, RADIUS);
    const fsmbot_value goals = fsb_read_poses(context, INPUT);
    uint32_t passed = 0;
    while (passed + 1 < goals.count &&
           fsb_distance(goals.as.path[passed], fsb_here(context)) <= radius)
        passed++;
    keep_goals(context, passed, goals.count);
    const fsmbot_value before = fsmbot_context_get(context, PASSED_BEFORE);
    fsmbot_context_set_number(context, PASSED,
                              passed + (before.type == FSMBOT_NUMBER ? before.as.number : 0));
    return FSMBOT_SUCCESS;
}

enum { COUNT = THIRD };

static const fsmbot_port next_ports[] = {
    GOAL_PORTS,
    FSB_QUANTITY("num_goals", FSMBOT_PORT_INTEGER | FSMBOT_PORT_REQUIRED, NULL, 0, 1e9, "count",
                 "At most this many goals are taken."),
};

static int32_t step_next_few(fsmbot_context *context, void *state) {
    (void)state;
    const uint32_t count = fsb_read_poses(context, INPUT).count;
    if (count == 0)
        return FSMBOT_FAILURE;
    keep_goals(context, 0, (uint32_t)fsb_min(count, fsmbot_context_number(context, COUNT)));
    return FSMBOT_SUCCESS;
}

enum { GOAL = THIRD };

static const fsmbot_port append_ports[] = {
    GOAL_PORTS,
    FSB_POSE_INPUT("goal_pose", FSMBOT_PORT_REQUIRED, "It becomes the last goal."),
};

static int32_t step_append(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_pose goal;
    if (!fsb_read_pose(context, GOAL, &goal))
        return FSMBOT_FAILURE;
    const uint32_t count = fsb_read_poses(context, INPUT).count;
    fsb_new_poses goals = fsb_begin_poses(context, OUTPUT, count + 1);
    fsb_add_poses(&goals, fsb_read_poses(context, INPUT), 0, count);
    fsb_add_pose(&goals, fsb_position(goal), goal.yaw);
    fsb_write_poses(context, OUTPUT, &goals);
    return FSMBOT_SUCCESS;
}

static const fsmbot_port extract_ports[] = {
    FSB_POSES_INPUT("route", "It is a route from [ComputeRoute](#computeroute)."),
    FSB_OUTPUT("goals", FSMBOT_POSES, "m", "It receives the route's nodes."),
};

static int32_t step_extract(fsmbot_context *context, void *state) {
    (void)state;
    const uint32_t count = fsb_read_poses(context, INPUT).count;
    if (count == 0)
        return FSMBOT_FAILURE;
    keep_goals(context, 0, count);
    return FSMBOT_SUCCESS;
}

static const fsmbot_port pose_ports[] = {
    FSB_OUTPUT("current_pose", FSMBOT_POSE, "m", "It receives the pose."),
    FSB_FRAME_PORTS,
};

static int32_t step_current_pose(fsmbot_context *context, void *state) {
    (void)state;
    fsb_write_pose(context, 0, fsmbot_context_senses(context)->pose);
    return FSMBOT_SUCCESS;
}

const fsmbot_action fsb_remove_passed_goals_action = {
    FSB_NAV2_ACTION("RemovePassedGoals", passed_ports, step_remove_passed,
                    "It drops goals from the start of a list for as long as the robot is near "
                    "them. The last goal always stays.\n"
                    "success: It has written the list.\n"
                    "failure: The robot stays lost."),
    .needs = FSMBOT_NEEDS_PLACE};

const fsmbot_action fsb_get_next_few_goals_action = {
    FSB_NAV2_ACTION("GetNextFewGoals", next_ports, step_next_few,
                    "It takes the first few goals of a list.\n"
                    "success: It has written them.\n"
                    "failure: The list is empty.")};

const fsmbot_action fsb_append_goal_pose_to_goals_action = {
    FSB_NAV2_ACTION("AppendGoalPoseToGoals", append_ports, step_append,
                    "It adds a goal to the end of a list. The goal may be the name of a place.\n"
                    "success: It has written the list.\n"
                    "failure: There is no such goal.")};

const fsmbot_action fsb_extract_route_nodes_as_goals_action = {
    FSB_NAV2_ACTION("ExtractRouteNodesAsGoals", extract_ports, step_extract,
                    "It makes a goal of each node of a route. The goals have no headings.\n"
                    "success: It has written the list.\n"
                    "failure: The route is empty.")};

const fsmbot_action fsb_get_current_pose_action = {
    FSB_NAV2_ACTION("GetCurrentPose", pose_ports, step_current_pose,
                    "It gives the pose at which the robot believes itself to be.\n"
                    "success: It has written the pose.\n"
                    "failure: The robot stays lost."),
    .needs = FSMBOT_NEEDS_PLACE};
