// The rapidly-exploring random tree (RRT).
//
// Nine samples in ten lie near the guide, and the rest anywhere. With no guide, all lie anywhere.
// Every edge keeps the robot's radius from the obstacles, and is no longer than the growth
// distance. A k-d tree over the nodes finds the one that is nearest to a sample.
#include "planning/planner_state.h"

// Shares of the growth distance. A stride between two jittered samples stays within the whole.
#define STRIDE 0.8
#define JITTER 0.07

// In the unguided search, the share of samples that are the goal itself.
#define GOAL_BIAS 0.05

// A region this deep is a few hundredths of a cell wide at most. A node that would go deeper has
// a twin in the index already.
enum { MAX_INDEX_DEPTH = 36 };

static void index_node(fsb_search_tree *tree, uint32_t added, int64_t *work) {
    const double point[2] = {tree->nodes[added].at.x, tree->nodes[added].at.y};
    double middle[2] = {tree->extent.x / 2, tree->extent.y / 2};
    double quarter[2] = {tree->extent.x / 4, tree->extent.y / 4};
    uint32_t node = 0;
    for (int depth = 0; depth < MAX_INDEX_DEPTH; depth++, (*work)++) {
        const int axis = depth & 1, side = point[axis] >= middle[axis];
        uint32_t *child = &tree->nodes[node].halves[side];
        if (*child == 0) {
            *child = added;
            return;
        }
        node = *child;
        middle[axis] += (2 * side - 1) * quarter[axis];
        quarter[axis] /= 2;
    }
}

// A subtree yet to be searched. `along` is the axis that its root splits, `across` the other.
typedef struct region {
    uint32_t node;
    bool splits_y;
    double middle_along, middle_across, quarter_along, quarter_across;
    double gap_along, gap_across; // From the point sought to the region.
} region;

static region half_of(const region *whole, uint32_t node, int side, double gap) {
    return (region){node,
                    !whole->splits_y,
                    whole->middle_across,
                    whole->middle_along + (2 * side - 1) * whole->quarter_along,
                    whole->quarter_across,
                    whole->quarter_along / 2,
                    whole->gap_across,
                    gap};
}

static uint32_t nearest_node(fsb_search_tree *tree, fsmbot_point to, int64_t *work) {
    for (; tree->indexed < tree->count; tree->indexed++)
        if (tree->indexed > 0)
            index_node(tree, tree->indexed, work);

    region pending[MAX_INDEX_DEPTH + 2];
    pending[0] = (region){
        0, false, tree->extent.x / 2, tree->extent.y / 2, tree->extent.x / 4, tree->extent.y / 4,
        0, 0};
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (int count = 1; count > 0; *work += 2) {
        const region r = pending[--count];
        if (r.gap_along * r.gap_along + r.gap_across * r.gap_across >= least)
            continue;
        const fsb_tree_node *node = &tree->nodes[r.node];
        const double squared = fsb_distance_squared(node->at, to);
        if (squared < least) {
            least = squared;
            nearest = r.node;
        }
        const double beyond = (r.splits_y ? to.y : to.x) - r.middle_along;
        const int side = beyond >= 0;
        if (node->halves[!side])
            pending[count++] = half_of(&r, node->halves[!side], !side, beyond);
        if (node->halves[side])
            pending[count++] = half_of(&r, node->halves[side], side, r.gap_along);
    }
    return nearest;
}

// Writes the points from the root to `node`, and returns their number.
static uint32_t trace_branch(const fsb_search_tree *tree, uint32_t node, fsmbot_point *points) {
    const uint32_t count = tree->nodes[node].depth + 1;
    for (; node != FSB_NONE; node = tree->nodes[node].parent)
        points[tree->nodes[node].depth] = tree->nodes[node].at;
    return count;
}

static bool sees(fsmbot_planner *planner, fsmbot_point a, fsmbot_point b) {
    return fsb_space_sees(&planner->space, a, b, &planner->plan.work);
}

static bool can_join(fsmbot_planner *planner, uint32_t node, fsmbot_point to) {
    const fsmbot_point from = planner->tree.nodes[node].at;
    return fsb_distance_squared(from, to) <= planner->growth * planner->growth &&
           sees(planner, from, to);
}

static fsmbot_point towards(fsmbot_point from, fsmbot_point to, double longest) {
    const double squared = fsb_distance_squared(from, to);
    return squared <= longest * longest ? to : fsb_lerp(from, to, longest / sqrt(squared));
}

static fsmbot_point anywhere(fsmbot_planner *planner) {
    const double x = fsb_uniform(&planner->random) * planner->grid.width;
    return (fsmbot_point){x, fsb_uniform(&planner->random) * planner->grid.height};
}

// The classic extension. Returns the new node, or FSB_NONE.
static uint32_t extend(fsmbot_planner *planner, fsmbot_point sample) {
    const uint32_t nearest = nearest_node(&planner->tree, sample, &planner->plan.work);
    const fsmbot_point from = planner->tree.nodes[nearest].at;
    const fsmbot_point to = towards(from, sample, planner->growth);
    return sees(planner, from, to) ? fsb_tree_add(&planner->tree, to, nearest) : FSB_NONE;
}

static void begin_smoothing(fsmbot_planner *planner) {
    planner->plan.goals++;
    planner->plan.work += planner->smoother.path.count;
    fsb_smooth_begin(&planner->smoother);
    planner->phase = FSB_SMOOTHING;
}

static void arrive(fsmbot_planner *planner, uint32_t node) {
    fsb_polyline *path = &planner->smoother.path;
    path->count = trace_branch(&planner->tree, node, path->points);
    begin_smoothing(planner);
}

// Where the tree has no room to get there, or no need, the guide stands in for the branch.
static void arrive_by_guide(fsmbot_planner *planner) {
    const fsb_polyline *guide = &planner->smoother.spare;
    fsb_polyline *path = &planner->smoother.path;
    path->count = guide->count;
    for (uint32_t i = 0; i < guide->count; i++)
        path->points[i] = guide->points[guide->count - 1 - i];
    begin_smoothing(planner);
}

void fsb_planner_follow(fsmbot_planner *planner, uint32_t guide_points, bool is_direct) {
    fsb_search_tree *tree = &planner->tree;
    const fsmbot_point root = planner->smoother.spare.points[guide_points - 1];
    planner->smoother.spare.count = guide_points;
    if (guide_points == 1 || tree->count == tree->capacity) {
        arrive_by_guide(planner);
        return;
    }
    const bool has_root =
        tree->count > 0 && tree->nodes[0].at.x == root.x && tree->nodes[0].at.y == root.y;
    planner->follower = (fsb_follower){
        guide_points - 2, root, has_root ? 0 : fsb_tree_add(tree, root, FSB_NONE), is_direct};
    planner->phase = FSB_GROWING;
}

static fsmbot_point jittered(fsmbot_planner *planner, fsmbot_point point) {
    const double reach = fsb_min(JITTER * planner->growth, 0.45);
    const double x = point.x + reach * (2 * fsb_uniform(&planner->random) - 1);
    const double y = point.y + reach * (2 * fsb_uniform(&planner->random) - 1);
    return (fsmbot_point){fsb_clamp(x, 0, planner->grid.width),
                          fsb_clamp(y, 0, planner->grid.height)};
}

// Joins `point` to the cheapest node that sees it: the tip's parent, or the tip.
static bool join(fsmbot_planner *planner, fsmbot_point point, bool tip_sees_it) {
    fsb_follower *follower = &planner->follower;
    uint32_t parent = planner->tree.nodes[follower->tip].parent;
    if (parent == FSB_NONE || follower->is_direct || !can_join(planner, parent, point)) {
        parent = follower->tip;
        if (!tip_sees_it && !can_join(planner, parent, point))
            return false;
    }
    follower->tip = fsb_tree_add(&planner->tree, point, parent);
    return true;
}

// Every node near the guide sees its point on it, so the tree can always get back and go on.
static void follow_guide(fsmbot_planner *planner) {
    fsb_follower *follower = &planner->follower;
    const fsmbot_point corner = planner->smoother.spare.points[follower->corner];
    const fsmbot_point next = towards(follower->reached, corner, STRIDE * planner->growth);
    const fsmbot_point tip = planner->tree.nodes[follower->tip].at;
    const bool is_on_guide = tip.x == follower->reached.x && tip.y == follower->reached.y;
    const bool is_corner = next.x == corner.x && next.y == corner.y;
    const bool is_last = is_corner && follower->corner == 0;
    bool joined = false;
    if (!is_last && !follower->is_direct) {
        const fsmbot_point sample = jittered(planner, next);
        joined = sees(planner, sample, next) && join(planner, sample, false);
    }
    if (!joined && !join(planner, next, is_on_guide)) {
        follower->tip = fsb_tree_add(&planner->tree, follower->reached, follower->tip);
        return;
    }
    follower->reached = next;
    if (is_last && follower->is_direct)
        arrive_by_guide(planner);
    else if (is_last)
        arrive(planner, follower->tip);
    else if (is_corner)
        follower->corner--;
}

static void explore(fsmbot_planner *planner) {
    fsb_layer *goals = &planner->grid_search.goals;
    const bool to_point = fsb_has_goal_point(planner);
    const bool biased = to_point && fsb_uniform(&planner->random) < GOAL_BIAS;
    const uint32_t node = extend(planner, biased ? planner->goal : anywhere(planner));
    if (node == FSB_NONE)
        return;
    const fsmbot_point at = planner->tree.nodes[node].at;
    if (to_point && can_join(planner, node, planner->goal)) {
        arrive(planner, fsb_tree_add(&planner->tree, planner->goal, node));
    } else if (!to_point && fsb_bit(&goals->rows, (int32_t)at.x, (int32_t)at.y)) {
        fsb_layer_put(goals, (int32_t)at.x, (int32_t)at.y, false);
        arrive(planner, node);
    }
}

bool fsb_planner_grow(fsmbot_planner *planner) {
    const bool is_guided = !planner->query.unguided || planner->follower.is_direct;
    const bool is_full = planner->tree.count + 2 > planner->tree.capacity;
    if (planner->plan.iterations == planner->query.max_iterations || (is_full && !is_guided))
        return false;
    planner->plan.iterations++;
    planner->plan.work += 8;
    if (is_full)
        arrive_by_guide(planner);
    else if (!is_guided)
        explore(planner);
    else if (!planner->follower.is_direct && fsb_random(&planner->random) % 10 == 0)
        extend(planner, anywhere(planner));
    else
        follow_guide(planner);
    return true;
}
