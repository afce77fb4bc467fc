#include "localization/slam/pose_graph.h"

enum { STARTING, LINKING, ORDERING, CLEARING, ADDING, FACTORING, SOLVING, MOVING };

enum { MAX_ITERATIONS = 10, WORK_PER_EDGE = 12 };

// The poses have settled when no wall moves by more than this.
#define SETTLED 0.005

// A loop pulls no harder beyond the first strain, and is dropped beyond the second.
#define ROBUST_STRAIN 4
#define BREAKING_STRAIN 100

bool fsb_pose_graph_init(fsb_pose_graph *graph, uint32_t capacity, const fsmbot_env *env) {
    graph->poses = fsb_reserve(env, capacity, sizeof *graph->poses);
    return graph->poses && fsb_cholesky_init(&graph->system, capacity, env);
}

void fsb_pose_graph_release(fsb_pose_graph *graph, const fsmbot_env *env) {
    fsb_release(env, graph->poses);
    fsb_cholesky_release(&graph->system, env);
}

void fsb_pose_graph_begin(fsb_pose_graph *graph, const fsb_atlas *atlas, uint32_t first,
                          uint32_t end) {
    graph->count = end;
    graph->held = (uint32_t)fsb_max(first, fsb_max(atlas->fixed, 1));
    graph->may_drop = first == 0;
    graph->stage = STARTING;
    graph->iteration = 0;
    graph->cursor = 0;
    graph->has_dropped = false;
    graph->moved = 0;
}

// How far the atlas's poses are from meeting a loop, in its standard deviations, squared.
static double strain_of(const fsb_atlas *atlas, const fsb_loop *loop) {
    const fsb_submap *submaps = atlas->submaps.items;
    return fsb_mahalanobis(
        loop->constraint.information,
        fsb_difference(fsb_relative(submaps[loop->from].pose, submaps[loop->to].pose),
                       loop->constraint.pose));
}

// The edges are the steps of the submaps that move, and then the loops.
static uint32_t step_count(const fsb_pose_graph *graph) {
    return graph->count - graph->held;
}

static fsb_loop edge_at(const fsb_pose_graph *graph, const fsb_atlas *atlas, uint32_t index) {
    if (index >= step_count(graph))
        return atlas->loops.items[index - step_count(graph)];
    const uint32_t to = graph->held + index;
    return (fsb_loop){to - 1, to, atlas->submaps.items[to].step};
}

static bool next_edge(fsb_pose_graph *graph, const fsb_atlas *atlas) {
    const uint32_t steps = step_count(graph), end = steps + atlas->loops.count;
    do
        graph->cursor++;
    while (graph->cursor >= steps && graph->cursor < end &&
           atlas->loops.items[graph->cursor - steps].to < graph->held);
    graph->cursor %= end;
    return graph->cursor == 0;
}

static void pull(fsb_cholesky *system, uint32_t unknown, fsb_matrix weighted, fsmbot_pose error) {
    const fsmbot_pose by = fsb_apply(weighted, error);
    fsmbot_pose *value = &system->values[unknown];
    *value = (fsmbot_pose){value->x + by.x, value->y + by.y, value->yaw + by.yaw};
}

static void add_edge(fsb_pose_graph *graph, fsb_loop edge, bool is_loop) {
    const fsmbot_pose from = graph->poses[edge.from], to = graph->poses[edge.to];
    const fsmbot_pose error = fsb_difference(fsb_relative(from, to), edge.constraint.pose);
    fsb_matrix information = edge.constraint.information;
    const double strain = fsb_mahalanobis(information, error);
    // A new loop is far from met, and must pull with all its weight once to bend the chain.
    if (is_loop && strain > ROBUST_STRAIN && graph->iteration > 0)
        information = fsb_matrix_scale(information, sqrt(ROBUST_STRAIN / strain));

    fsb_cholesky *system = &graph->system;
    const uint32_t a = edge.from - graph->held, b = edge.to - graph->held;
    const fsb_matrix by_to = fsb_turning(-from.yaw);
    const fsb_matrix weighted_to = fsb_product(fsb_transpose(by_to), information);
    fsb_cholesky_add(system, b, b, fsb_product(weighted_to, by_to));
    pull(system, b, weighted_to, error);
    if (edge.from < graph->held)
        return;
    const fsb_matrix by_from = fsb_matrix_scale(
        fsb_product(by_to, fsb_lever(fsb_sub(fsb_position(to), fsb_position(from)))), -1);
    const fsb_matrix weighted_from = fsb_product(fsb_transpose(by_from), information);
    fsb_cholesky_add(system, a, a, fsb_product(weighted_from, by_from));
    fsb_cholesky_add(system, a, b, fsb_product(weighted_from, by_to));
    pull(system, a, weighted_from, error);
}

// True if the poses have settled.
static bool move_poses(fsb_pose_graph *graph) {
    double most = 0;
    for (uint32_t i = graph->held; i < graph->count; i++) {
        const fsmbot_pose step = graph->system.values[i - graph->held];
        const fsmbot_pose moved = fsb_difference(graph->poses[i], step);
        if (fsb_is_sane_pose(moved))
            graph->poses[i] = moved;
        most = fsb_max(most, fsb_wall_shift(step));
    }
    return ++graph->iteration == MAX_ITERATIONS || (most < SETTLED && graph->iteration > 1);
}

static void commit(fsb_pose_graph *graph, fsb_atlas *atlas) {
    fsb_submap *submaps = atlas->submaps.items;
    for (uint32_t i = graph->held; i < atlas->submaps.count; i++) {
        const fsmbot_pose pose = i < graph->count
                                     ? graph->poses[i]
                                     : fsb_compose(submaps[i - 1].pose, submaps[i].step.pose);
        graph->moved = fsb_max(graph->moved, fsb_wall_shift(fsb_difference(pose, submaps[i].pose)));
        submaps[i].pose = pose;
    }
    if (!graph->may_drop)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < atlas->loops.count; i++)
        if (strain_of(atlas, &atlas->loops.items[i]) <= BREAKING_STRAIN)
            atlas->loops.items[kept++] = atlas->loops.items[i];
    graph->has_dropped = kept < atlas->loops.count;
    atlas->loops.count = kept;
}

// True when the stage is done.
static bool advance_stage(fsb_pose_graph *graph, const fsb_atlas *atlas, int64_t *work) {
    fsb_cholesky *system = &graph->system;
    switch (graph->stage) {
    case STARTING:
        for (uint32_t i = 0; i < graph->count; i++)
            graph->poses[i] = atlas->submaps.items[i].pose;
        fsb_cholesky_begin(system, step_count(graph), work);
        return true;
    case LINKING: {
        const fsb_loop edge = edge_at(graph, atlas, graph->cursor);
        if (edge.from >= graph->held)
            fsb_cholesky_link(system, edge.from - graph->held, edge.to - graph->held);
        *work -= 1;
        return next_edge(graph, atlas);
    }
    case ORDERING: return fsb_cholesky_order(system, work);
    case CLEARING: return fsb_cholesky_clear(system, work);
    case ADDING:
        add_edge(graph, edge_at(graph, atlas, graph->cursor), graph->cursor >= step_count(graph));
        *work -= WORK_PER_EDGE;
        return next_edge(graph, atlas);
    case FACTORING: return fsb_cholesky_factor(system, work);
    default: return fsb_cholesky_solve(system, work);
    }
}

bool fsb_pose_graph_advance(fsb_pose_graph *graph, fsb_atlas *atlas, int64_t *work) {
    if (graph->count <= graph->held)
        return true;
    if (graph->stage != MOVING) {
        graph->stage += advance_stage(graph, atlas, work);
        atlas->is_full = atlas->is_full || graph->system.has_overflowed;
        return graph->system.has_overflowed;
    }
    *work -= graph->count;
    graph->stage = CLEARING;
    if (!move_poses(graph))
        return false;
    commit(graph, atlas);
    *work -= 2 * (int64_t)(atlas->submaps.count + atlas->loops.count);
    return true;
}
