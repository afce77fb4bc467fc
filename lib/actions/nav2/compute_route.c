// ComputeRoute finds the cheapest way through a route graph, by Dijkstra's method.
//
// A pose joins the graph at the nearest node that can be seen from it. An edge that the map shows
// to be blocked is left out, as with Nav2's costmap scorer. The search works in the store's free
// memory, and ends within its tick.
#include "actions/nav2/paths.h"
#include "actions/nav2/route_graph.h"

enum {
    USE_POSES = FSB_GRAPH_PORT + 1,
    GOAL,
    START,
    USE_START,
    GOAL_ID,
    START_ID,
    ROUTE,
    PATH,
    TIME
};
_Static_assert((int)FSB_GRAPH_FILE_PORT == (int)FSB_NAV2_PORT_COUNT, "it follows the common ports");

static const fsmbot_port ports[] = {
    FSB_NAV2_PORTS,
    FSB_INPUT("graph_filepath", FSMBOT_TEXT, 0, "route_graph.geojson",
              "It names the graph's file, which is read when a tree in XML is loaded. The file is "
              "looked for in the libraries, and then beside the tree."),
    FSB_OWN_SLOT(0),
    FSB_INPUT("use_poses", FSMBOT_BOOL, 0, "false",
              "If it is true, the route joins two poses, and otherwise two nodes."),
    FSB_PORT("goal", FSMBOT_POSE, FSMBOT_PORT_IN, "{goal}", 0, 0, "m",
             "With `use_poses`, the route ends near this pose."),
    FSB_POSE_INPUT("start", 0, "With `use_start` too, it begins near this, and not the robot."),
    FSB_INPUT("use_start", FSMBOT_BOOL, 0, "false", "If it is false, `start` is ignored."),
    FSB_QUANTITY("goal_id", FSMBOT_PORT_INTEGER, NULL, 0, 0, "code", "It is the last node's id."),
    FSB_QUANTITY("start_id", FSMBOT_PORT_INTEGER, NULL, 0, 0, "code", "It is the first node's id."),
    FSB_OUTPUT("route", FSMBOT_POSES, "m", "It receives the positions of the route's nodes."),
    FSB_OUTPUT("path", FSMBOT_POSES, "m", "It receives a path along the route."),
    FSB_OUTPUT("planning_time", FSMBOT_NUMBER, "s",
               "It receives 0, since no time passes within a step."),
};

enum { NO_GOAL = 400, LOST = 401, NO_GRAPH = 402, NO_SUCH_NODE = 403, NO_ROUTE = 405 };
enum { NONE = UINT16_MAX, NODES_TRIED = 5 };

// Nav2's own tree plans the first and the last piece in free space, and fails if either is not
// longer than 0.3 m and 0.1 m. So the path leaves that much to it.
#define FIRST_PIECE 0.4
#define LAST_PIECE 0.11

typedef struct graph {
    const fsb_route_node *nodes;
    const fsb_route_edge *edges;
    uint32_t count, edge_count;
} graph;

// A snapshot may have written anything to the slot.
static graph graph_of(fsmbot_context *context) {
    const fsmbot_value value = fsmbot_context_get(context, FSB_GRAPH_PORT);
    if (value.type != FSMBOT_PATH || value.count == 0)
        return (graph){0};
    const fsb_route_sizes *sizes = value.as.bytes;
    if (!(sizes->nodes >= 1 && sizes->nodes <= FSB_MAX_ROUTE_NODES && sizes->edges >= 0 &&
          1 + 2 * sizes->nodes + sizes->edges == value.count))
        return (graph){0};
    const fsb_route_node *nodes = (const void *)(sizes + 1);
    return (graph){nodes, (const void *)(nodes + (uint32_t)sizes->nodes), (uint32_t)sizes->nodes,
                   (uint32_t)sizes->edges};
}

static uint32_t node_with_id(fsmbot_context *context, const graph *g, size_t port) {
    const fsmbot_value id = fsmbot_context_get(context, port);
    for (uint32_t i = 0; id.type == FSMBOT_NUMBER && i < g->count; i++)
        if (g->nodes[i].id == id.as.number)
            return i;
    return NONE;
}

// Of the few nearest nodes, the first that no wall hides, or else the nearest.
static uint32_t node_near(fsmbot_context *context, const graph *g, fsmbot_point point) {
    uint32_t nearest = NONE;
    double beyond = -1;
    for (int tried = 0; tried < NODES_TRIED; tried++) {
        uint32_t next = NONE;
        double least = HUGE_VAL;
        for (uint32_t i = 0; i < g->count; i++) {
            const double squared = fsb_distance_squared(point, g->nodes[i].position);
            if (squared > beyond && squared < least) {
                least = squared;
                next = i;
            }
        }
        if (next == NONE)
            break;
        if (fsmbot_radar_map_line_is_free(fsmbot_context_map(context), point,
                                          g->nodes[next].position, 0))
            return next;
        nearest = tried == 0 ? next : nearest;
        beyond = least;
    }
    return nearest;
}

// The nodes of the route are written over the costs and the open list, once those are done with.
typedef struct search {
    double *costs;
    uint16_t *open, *parents;
    uint32_t open_count;
} search;

enum { BYTES_PER_NODE = sizeof(fsmbot_point) + sizeof(uint16_t) };

// Roads are sparse, so the open list stays short.
static uint32_t take_cheapest(search *s) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < s->open_count; i++)
        best = s->costs[s->open[i]] < s->costs[s->open[best]] ? i : best;
    const uint32_t node = s->open[best];
    s->open[best] = s->open[--s->open_count];
    return node;
}

// The controller steers round what leaves an edge half the robot's room.
static void relax(fsmbot_context *context, const graph *g, search *s, uint32_t from) {
    const double clearance = fsmbot_context_senses(context)->robot->radius / 2;
    const double first = from > 0 ? g->nodes[from - 1].edges_end : 0;
    for (uint32_t i = (uint32_t)fsb_clamp(first, 0, g->edge_count);
         i < g->nodes[from].edges_end && i < g->edge_count; i++) {
        const uint32_t to = (uint32_t)fsb_clamp(g->edges[i].to, 0, g->count - 1);
        const double cost = s->costs[from] + fsb_max(g->edges[i].cost, 0);
        if (!(cost < s->costs[to]) ||
            !fsmbot_radar_map_line_is_free(fsmbot_context_map(context), g->nodes[from].position,
                                           g->nodes[to].position, clearance))
            continue;
        if (s->costs[to] == HUGE_VAL)
            s->open[s->open_count++] = (uint16_t)to;
        s->costs[to] = cost;
        s->parents[to] = (uint16_t)from;
    }
}

// The positions of the route's nodes, in `room`. They are none if there is no route.
static fsmbot_value find_route(fsmbot_context *context, const graph *g, void *room, uint32_t first,
                               uint32_t last) {
    fsmbot_point *points = room;
    search s = {room, (void *)((double *)room + g->count), (void *)(points + g->count), 1};
    for (uint32_t i = 0; i < g->count; i++)
        s.costs[i] = i == first ? 0 : HUGE_VAL;
    s.open[0] = (uint16_t)first;
    s.parents[first] = NONE;
    for (uint32_t node = take_cheapest(&s); node != last; node = take_cheapest(&s)) {
        relax(context, g, &s, node);
        if (s.open_count == 0)
            return fsmbot_path(NULL, 0);
    }
    uint32_t count = 0;
    for (uint32_t node = last; node != NONE; node = s.parents[node])
        memcpy(&points[g->count - ++count], &g->nodes[node].position, sizeof *points);
    return fsmbot_path(points + g->count - count, count);
}

// Whether a robot at `point` is already on its way from `node` to `next`.
static bool is_past(fsmbot_point point, fsmbot_point node, fsmbot_point next) {
    return fsb_distance(point, node) > 0.15 &&
           fsb_dot(fsb_sub(point, node), fsb_sub(next, node)) > 0;
}

// Drops an end that the robot would only drive to and come back from.
static fsmbot_value pruned(fsmbot_value route, fsmbot_point start, fsmbot_point goal) {
    if (route.count > 1 && is_past(start, route.as.path[0], route.as.path[1]))
        route = fsmbot_path(route.as.path + 1, route.count - 1);
    if (route.count > 1 &&
        is_past(goal, route.as.path[route.count - 1], route.as.path[route.count - 2]))
        route.count--;
    return route;
}

// The first of a few places, from `along` in steps of `stride`, that is `distance` from `point`.
static double clear_of(fsmbot_value route, double along, double stride, fsmbot_point point,
                       double distance) {
    for (int i = 0; i < 100 && fsb_distance(fsb_point_along(route, along), point) < distance; i++)
        along += stride;
    return along;
}

static void write_path_between(fsmbot_context *context, fsmbot_point start, fsmbot_pose goal) {
    fsb_new_poses path = fsb_begin_poses(context, PATH, fsb_read_poses(context, ROUTE).count + 2);
    const fsmbot_value route = fsb_read_poses(context, ROUTE);
    if (route.count == 0)
        return;
    const fsmbot_point end = fsb_position(goal);
    const double from = clear_of(route, 0, 0.01, start, FIRST_PIECE),
                 to = clear_of(route, fsb_path_length(route), -0.01, end, LAST_PIECE);
    // Where the graph has nothing to add, only a point just short of the goal is left.
    if (from <= to)
        fsb_add_stretch(&path, route, from, to);
    else
        fsb_add_pose(
            &path, fsb_lerp(end, start, LAST_PIECE / fsb_max(fsb_distance(end, start), LAST_PIECE)),
            NAN);
    fsb_set_final_yaw(&path, goal.yaw);
    fsb_write_poses(context, PATH, &path);
}

static int32_t give_up(fsmbot_context *context, int code, const char *message) {
    fsmbot_context_set(context, ROUTE, fsmbot_path(NULL, 0));
    fsmbot_context_set(context, PATH, fsmbot_path(NULL, 0));
    return fsb_nav2_result(context, code, message);
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    const bool uses_poses = fsb_is_true(context, USE_POSES);
    fsmbot_pose start = fsmbot_context_senses(context)->pose, goal = start;
    if (graph_of(context).count == 0)
        return give_up(context, NO_GRAPH, "there is no route graph");
    if (uses_poses && !fsb_read_pose(context, GOAL, &goal))
        return give_up(context, NO_GOAL, fsb_why_no_goal(context, GOAL));
    if (uses_poses && fsb_is_true(context, USE_START) && !fsb_read_pose(context, START, &start))
        return give_up(context, NO_GOAL, "there is no start");
    void *room = fsb_store_draft(&context->store, graph_of(context).count * BYTES_PER_NODE);
    if (!room) {
        fsb_fail_full(context, "route");
        return FSMBOT_RUNNING;
    }
    const graph g = graph_of(context);
    const uint32_t first = uses_poses ? node_near(context, &g, fsb_position(start))
                                      : node_with_id(context, &g, START_ID),
                   last = uses_poses ? node_near(context, &g, fsb_position(goal))
                                     : node_with_id(context, &g, GOAL_ID);
    if (first == NONE || last == NONE)
        return give_up(context, NO_SUCH_NODE, "the graph has no node with that id");
    const fsmbot_value route = find_route(context, &g, room, first, last);
    if (route.count == 0)
        return give_up(context, NO_ROUTE, "no open route leads to the goal");
    fsmbot_context_set(context, ROUTE,
                       uses_poses ? pruned(route, fsb_position(start), fsb_position(goal)) : route);
    if (uses_poses)
        write_path_between(context, fsb_position(start), goal);
    else
        fsmbot_context_set(context, PATH, fsmbot_context_get(context, ROUTE));
    fsmbot_context_set_number(context, TIME, 0);
    return fsb_nav2_result(context, 0, "");
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    if (context->wait.has_given_up)
        give_up(context, LOST, FSB_NAV2_LOST);
}

const fsmbot_action fsb_compute_route_action = {
    FSB_NAV2_ACTION(
        "ComputeRoute", ports, step,
        "It finds the cheapest way through a [route graph](../start/from-nav2.md#route-graphs), "
        "and leaves out the edges that the map shows to be blocked.\n"
        "Between two poses, the path begins at least 0.4 m from the start and ends at least 0.11 m "
        "from the goal, unlike Nav2's. Nav2's own tree plans those two pieces, and fails if it "
        "has none to plan.\n"
        "success: It has found a route.\n"
        "failure: There is no graph, no goal, no such node or no route, or the robot stays lost."),
    .halt = halt, .needs = FSMBOT_NEEDS_PLACE};
