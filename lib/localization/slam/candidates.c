#include "localization/slam/candidates.h"

// Submaps further apart than this have too little in common.
#define NEIGHBOURHOOD 5.0
// Errors of matching are partly systematic, so they grow faster than their variances say.
#define DEVIATIONS 6.0
// Within this window a match finds its own way.
#define DIRECT_WINDOW 0.6
// Buildings look much the same after a quarter turn, so a window stays well short of one.
#define MAX_TURN 0.7
// A lidar that does not see all round shows most of the same when it faces the same way. So a
// radian between two submaps counts as this many metres.
#define TURN_COST 0.7

enum { MAX_SWEEPS = 12 };

// Variances, of a position and of a yaw.
typedef struct fsb_drift {
    float position, yaw;
} drift;

typedef struct fsb_graph_edge {
    uint32_t from, to;
    drift adds;
} edge;

bool fsb_candidates_init(fsb_candidates *candidates, const fsb_atlas *atlas,
                         const fsmbot_env *env) {
    const size_t submaps = atlas->submaps.capacity;
    candidates->drifts = fsb_reserve(env, submaps, sizeof(drift));
    candidates->edges = fsb_reserve(env, submaps + atlas->loops.capacity, sizeof(edge));
    return candidates->drifts && candidates->edges;
}

void fsb_candidates_release(fsb_candidates *candidates, const fsmbot_env *env) {
    fsb_release(env, candidates->drifts);
    fsb_release(env, candidates->edges);
}

void fsb_candidates_begin(fsb_candidates *candidates, uint32_t subject, bool may_search) {
    candidates->subject = subject;
    candidates->may_search = may_search;
    candidates->count = candidates->sweeps = candidates->edge_count = 0;
}

static double squared_distance(const fsb_atlas *atlas, uint32_t a, uint32_t b) {
    return fsb_distance_squared(fsb_position(atlas->submaps.items[a].pose),
                                fsb_position(atlas->submaps.items[b].pose));
}

// An error in an edge's yaw moves the subject the more, the further away that is.
static void add_edge(fsb_candidates *c, const fsb_atlas *atlas, uint32_t from, uint32_t to,
                     const fsb_constraint *constraint) {
    const fsb_matrix covariance = fsb_inverse(constraint->information);
    const double yaw = fsb_clamp(covariance.at[2][2], 0, 1e9);
    const double position =
        covariance.at[0][0] + covariance.at[1][1] + yaw * squared_distance(atlas, to, c->subject);
    c->edges[c->edge_count++] = (edge){from, to, {(float)fsb_clamp(position, 0, 1e9), (float)yaw}};
}

static void list_edges(fsb_candidates *c, const fsb_atlas *atlas) {
    for (uint32_t i = 0; i < c->subject; i++) {
        add_edge(c, atlas, i, i + 1, &atlas->submaps.items[i + 1].step);
        c->drifts[i] = (drift){HUGE_VALF, 0};
    }
    c->drifts[c->subject] = (drift){0, 0};
    for (uint32_t i = 0; i < atlas->loops.count; i++) {
        const fsb_loop *loop = &atlas->loops.items[i];
        if (loop->to <= c->subject)
            add_edge(c, atlas, loop->from, loop->to, &loop->constraint);
    }
}

// True if it has found a way that is clearly shorter.
static bool relax(drift *to, drift from, drift adds) {
    const float position = from.position + adds.position;
    if (!(position < to->position))
        return false;
    const bool is_news = position < 0.7F * to->position;
    *to = (drift){position, from.yaw + adds.yaw};
    return is_news;
}

// One sweep of Bellman and Ford's method. It runs the length of the chain, so few are needed.
static bool sweep(fsb_candidates *c) {
    drift *drifts = c->drifts;
    bool has_news = false;
    for (uint32_t i = c->subject; i-- > 0;)
        relax(&drifts[i], drifts[i + 1], c->edges[i].adds);
    for (uint32_t i = 0; i < c->subject; i++)
        relax(&drifts[i + 1], drifts[i], c->edges[i].adds);
    for (uint32_t i = c->edge_count; i-- > c->subject;) {
        const edge *loop = &c->edges[i];
        has_news |= relax(&drifts[loop->from], drifts[loop->to], loop->adds);
        has_news |= relax(&drifts[loop->to], drifts[loop->from], loop->adds);
    }
    return has_news;
}

static fsb_candidate candidate_of(const fsb_candidates *c, uint32_t submap) {
    const double shift =
        fsb_min(DEVIATIONS * sqrt((double)c->drifts[submap].position), FSB_MAX_WINDOW);
    const double turn =
        fsb_min(DEVIATIONS * sqrt((double)c->drifts[submap].yaw) + FSB_DEGREE, MAX_TURN);
    return (fsb_candidate){submap, {shift, shift, turn}, shift > DIRECT_WINDOW};
}

static bool is_near_chosen(const fsb_candidates *c, uint32_t submap, uint32_t span) {
    for (uint32_t i = 0; i < c->count; i++)
        if (submap + span >= c->chosen[i].submap && submap <= c->chosen[i].submap + span)
            return true;
    return false;
}

// Adds the nearest of the submaps that need a search, or of the others. False if there is none.
static bool choose_one(fsb_candidates *c, const fsb_atlas *atlas, bool to_search) {
    const fsb_submap *submaps = atlas->submaps.items;
    const double limit = NEIGHBOURHOOD + (to_search ? FSB_MAX_WINDOW : 0) + FSB_PI * TURN_COST;
    double least = limit;
    for (uint32_t i = 0; i < c->subject; i++) {
        const double squared = squared_distance(atlas, i, c->subject);
        if (squared >= least * least)
            continue;
        const fsb_candidate candidate = candidate_of(c, i);
        const double turn = fabs(fsb_wrap(submaps[i].pose.yaw - submaps[c->subject].pose.yaw));
        const double distance = sqrt(squared), cost = distance + TURN_COST * turn;
        if (cost < least && candidate.needs_search == to_search &&
            distance < NEIGHBOURHOOD + (to_search ? candidate.window.x : 0) &&
            !is_near_chosen(c, i, to_search ? FSB_CONTEXT : 0)) {
            least = cost;
            c->chosen[c->count] = candidate;
        }
    }
    c->count += least < limit;
    return least < limit;
}

static void choose(fsb_candidates *c, const fsb_atlas *atlas) {
    while (c->count < FSB_MAX_DIRECT && choose_one(c, atlas, false))
        continue;
    const uint32_t most = c->count + FSB_MAX_SEARCHES;
    if (c->may_search && fsb_is_adrift(atlas, c->subject))
        c->chosen[c->count++] =
            (fsb_candidate){atlas->adrift - 1, {FSB_MAX_WINDOW, FSB_MAX_WINDOW, FSB_PI}, true};
    else
        while (c->may_search && c->count < most && choose_one(c, atlas, true))
            continue;
}

bool fsb_candidates_advance(fsb_candidates *candidates, const fsb_atlas *atlas, int64_t *work) {
    if (candidates->sweeps++ == 0) {
        list_edges(candidates, atlas);
        *work -= candidates->edge_count + 1;
        return false;
    }
    *work -= candidates->edge_count / 3;
    if (sweep(candidates) && candidates->sweeps <= MAX_SWEEPS)
        return false;
    choose(candidates, atlas);
    *work -= candidates->subject;
    return true;
}
