#include "localization/slam/loops.h"

#include "map/bits.h"

#include <string.h>

enum { WEIGHING, SPREADING, CHOOSING, MATCHING, GATHERING, BUILDING, SEARCHING };

// Submaps further apart than this have too little in common.
#define NEIGHBOURHOOD TUNE(neighbourhood, 5)
#define MAX_DIRECT TUNE(directs, 6)
#define MAX_SEARCHES TUNE(searches, 2)
// Errors of matching are partly systematic, so they grow faster than their variances say.
#define DEVIATIONS TUNE(deviations, 6)
// Within this window a match finds its own way. No search looks beyond the other.
#define DIRECT_WINDOW TUNE(direct_window, 0.6)
#define MAX_WINDOW 20.0

// A search takes in this many submaps on each side, and this much of what they show.
#define CONTEXT ((uint32_t)TUNE(context, 4))
#define SEARCH_REACH TUNE(search_reach, 15)
enum { SCORE_CELLS = 512, SCORE_LEVELS = 6, MAX_SWEEPS = 12, SEARCH_SLICE = 5000 };

// A proposal waits for this many submaps.
enum { PATIENCE = 10 };

bool fsb_loop_finder_init(fsb_loop_finder *finder, const fsb_atlas *atlas, const fsmbot_env *env) {
    const size_t submaps = atlas->submaps.capacity;
    finder->drifts = fsb_reserve(env, submaps, sizeof(fsb_drift));
    finder->edge_drifts = fsb_reserve(env, submaps + atlas->loops.capacity, sizeof(fsb_drift));
    finder->scores = fsb_reserve(env, fsb_pyramid_bytes(SCORE_CELLS, SCORE_CELLS, SCORE_LEVELS), 1);
    return finder->drifts && finder->edge_drifts && finder->scores;
}

void fsb_loop_finder_release(fsb_loop_finder *finder, const fsmbot_env *env) {
    fsb_release(env, finder->drifts);
    fsb_release(env, finder->edge_drifts);
    fsb_release(env, finder->scores);
}

void fsb_loop_finder_begin(fsb_loop_finder *finder, uint32_t subject, bool may_search) {
    finder->subject = subject;
    finder->may_search = may_search;
    finder->closed = FSB_NONE;
    finder->stage = WEIGHING;
    finder->cursor = finder->candidate_count = finder->found_count = 0;
}

static fsmbot_pose pose_of(const fsb_atlas *atlas, uint32_t submap) {
    return atlas->submaps.items[submap].pose;
}

// What an edge that ends at `submap` adds to the error of the subject's pose.
static fsb_drift drift_of(const fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap,
                          const fsb_constraint *edge) {
    const fsb_matrix covariance = fsb_inverse(edge->information);
    const double lever = fsb_distance_squared(fsb_position(pose_of(atlas, submap)),
                                              fsb_position(pose_of(atlas, finder->subject)));
    const double position = covariance.at[0][0] + covariance.at[1][1] + lever * covariance.at[2][2];
    return (fsb_drift){(float)fsb_clamp(position, 0, 1e9),
                       (float)fsb_clamp(covariance.at[2][2], 0, 1e9)};
}

static void weigh_edges(fsb_loop_finder *finder, const fsb_atlas *atlas) {
    for (uint32_t i = 0; i <= finder->subject; i++) {
        finder->edge_drifts[i] = drift_of(finder, atlas, i, &atlas->submaps.items[i].step);
        finder->drifts[i] = (fsb_drift){i == finder->subject ? 0 : HUGE_VALF, 0};
    }
    for (uint32_t i = 0; i < atlas->loops.count; i++) {
        const fsb_loop *loop = &atlas->loops.items[i];
        finder->edge_drifts[finder->subject + 1 + i] =
            drift_of(finder, atlas, loop->to, &loop->constraint);
    }
}

// True if it has found a way that is clearly shorter.
static bool relax(fsb_drift *to, fsb_drift from, fsb_drift edge) {
    const float position = from.position + edge.position;
    const bool is_news = position < 0.8F * to->position;
    if (position < to->position)
        *to = (fsb_drift){position, from.yaw + edge.yaw};
    return is_news;
}

// One sweep of Bellman and Ford's method. It runs the length of the chain, so few are needed.
static bool spread_drifts(fsb_loop_finder *finder, const fsb_atlas *atlas) {
    fsb_drift *drifts = finder->drifts;
    const fsb_drift *edges = finder->edge_drifts;
    bool has_news = false;
    for (uint32_t i = finder->subject; i > 0; i--)
        relax(&drifts[i - 1], drifts[i], edges[i]);
    for (uint32_t i = 1; i < finder->subject; i++)
        relax(&drifts[i], drifts[i - 1], edges[i]);
    for (uint32_t i = atlas->loops.count; i-- > 0;) {
        const fsb_loop *loop = &atlas->loops.items[i];
        if (loop->to > finder->subject)
            continue;
        has_news |= relax(&drifts[loop->from], drifts[loop->to], edges[finder->subject + 1 + i]);
        has_news |= relax(&drifts[loop->to], drifts[loop->from], edges[finder->subject + 1 + i]);
    }
    return has_news;
}

static fsmbot_pose window_of(const fsb_loop_finder *finder, uint32_t submap) {
    const fsb_drift drift = finder->drifts[submap];
    const double shift = fsb_min(DEVIATIONS * sqrt(drift.position), MAX_WINDOW);
    return (fsmbot_pose){shift, shift, fsb_min(DEVIATIONS * sqrt(drift.yaw) + 0.02, FSB_PI)};
}

static bool needs_search(const fsb_loop_finder *finder, uint32_t submap) {
    return finder->drifts[submap].position >
           DIRECT_WINDOW * DIRECT_WINDOW / (DEVIATIONS * DEVIATIONS);
}

// A submap that is next to a chosen one would tell much the same.
static bool is_covered(const fsb_loop_finder *finder, uint32_t submap, uint32_t span) {
    for (uint32_t i = 0; i < finder->candidate_count; i++)
        if (submap + span >= finder->candidates[i] && submap <= finder->candidates[i] + span)
            return true;
    return false;
}

// Adds the nearest of the submaps that need a search, or of the others. False if there is none.
static bool choose(fsb_loop_finder *finder, const fsb_atlas *atlas, bool to_search) {
    const fsmbot_pose subject = pose_of(atlas, finder->subject);
    uint32_t best = FSB_NONE;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < finder->subject; i++) {
        const fsmbot_pose pose = pose_of(atlas, i);
        const double squared = fsb_distance_squared(fsb_position(pose), fsb_position(subject));
        if (squared >= least * least || needs_search(finder, i) != to_search)
            continue;
        // A lidar that does not see all round shows most of the same when it faces the same way.
        const double distance = sqrt(squared),
                     cost =
                         distance + TUNE(turn_cost, 0.7) * fabs(fsb_wrap(pose.yaw - subject.yaw));
        if (cost < least && distance < NEIGHBOURHOOD + (to_search ? window_of(finder, i).x : 0) &&
            !is_covered(finder, i, to_search ? CONTEXT : (uint32_t)TUNE(span, 0))) {
            least = cost;
            best = i;
        }
    }
    if (best != FSB_NONE)
        finder->candidates[finder->candidate_count++] = best;
    return best != FSB_NONE;
}

static bool is_adrift(const fsb_loop_finder *finder, const fsb_atlas *atlas) {
    return atlas->adrift > 0 && finder->subject >= atlas->adrift;
}

static void choose_candidates(fsb_loop_finder *finder, const fsb_atlas *atlas) {
    for (int i = 0; i < MAX_DIRECT && choose(finder, atlas, false); i++)
        ;
    if (finder->may_search && is_adrift(finder, atlas)) {
        finder->candidates[finder->candidate_count++] = atlas->adrift - 1;
        return;
    }
    for (int i = 0; finder->may_search && i < MAX_SEARCHES && choose(finder, atlas, true); i++)
        ;
}

// Lets a match slide where nothing holds it, and yet keeps its equations solvable.
static fsb_matrix weak_trust(void) {
    return fsb_diagonal(4, 4, 25);
}

// The surfels of a submap err together, so their number does not make a match as sure as it seems.
static void add_found(fsb_loop_finder *finder, uint32_t submap, const fsb_match *match,
                      fsb_finding finding) {
    const double least = TUNE(loop_xy, 0.01), least_yaw = TUNE(loop_yaw, 0.002);
    const fsb_matrix covariance =
        fsb_matrix_add(fsb_inverse(fsb_matrix_add(fsb_diagonal(0.1, 0.1, 1), match->information,
                                                  TUNE(loop_info, 0.03))),
                       fsb_diagonal(least * least, least * least, least_yaw * least_yaw), 1);
    finder->findings[finder->found_count] = finding;
    finder->found[finder->found_count++] =
        (fsb_loop){submap, finder->subject, {match->pose, fsb_inverse(covariance)}};
}

static fsmbot_pose expected_pose(const fsb_loop_finder *finder, const fsb_atlas *atlas,
                                 uint32_t submap) {
    return fsb_relative(pose_of(atlas, submap), pose_of(atlas, finder->subject));
}

static void match_directly(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap,
                           int64_t *work) {
    const fsmbot_pose guess = expected_pose(finder, atlas, submap);
    fsb_surfel_map_clear(&finder->target);
    fsb_surfel_map_append(&finder->target, fsb_submap_surfels(atlas, submap),
                          atlas->submaps.items[submap].surfel_count);
    const fsb_match match =
        fsb_match_surfels(&finder->target, fsb_submap_surfels(atlas, finder->subject),
                          atlas->submaps.items[finder->subject].surfel_count, guess, weak_trust());
    *work -= match.work + finder->target.count;
    const fsmbot_pose window = window_of(finder, submap), off = fsb_difference(match.pose, guess);
    if (match.fit >= TUNE(direct_fit, 0.3) && match.weight >= TUNE(direct_weight, 30) &&
        sqrt(off.x * off.x + off.y * off.y) < window.x + 0.2 && fabs(off.yaw) < window.yaw + 0.02)
        add_found(finder, submap, &match, FSB_MATCHED);
}

// Merges a submap into a map that is in the frame of the submap `centre`.
static void merge(fsb_surfel_map *map, const fsb_atlas *atlas, uint32_t submap, uint32_t centre,
                  int64_t *work) {
    const fsmbot_pose pose = fsb_relative(pose_of(atlas, centre), pose_of(atlas, submap));
    const uint32_t count = atlas->submaps.items[submap].surfel_count;
    *work -= 1;
    if (fabs(pose.x) > MAX_WINDOW || fabs(pose.y) > MAX_WINDOW)
        return;
    fsb_surfel_map_merge(map, fsb_submap_surfels(atlas, submap), count, pose);
    *work -= 3 * (int64_t)count;
}

// A robot that has been carried may be anywhere. A saved map's tile is large enough by itself.
static void begin_gathering(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap) {
    finder->gathered = finder->last_gathered = submap;
    if (is_adrift(finder, atlas)) {
        finder->gathered = 0;
    } else if (submap >= atlas->fixed) {
        finder->gathered = fsb_unbroken_start(atlas, submap, CONTEXT);
        while (finder->last_gathered < submap + CONTEXT &&
               finder->last_gathered + 1 < finder->subject &&
               !atlas->submaps.items[finder->last_gathered + 1].follows_break)
            finder->last_gathered++;
    }
    fsb_surfel_map_clear(&finder->target);
}

static void begin_search(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap,
                         int64_t *work) {
    const uint32_t subject = finder->subject;
    fsb_surfel_map_clear(&finder->source);
    for (uint32_t i = fsb_unbroken_start(atlas, subject, CONTEXT); i <= subject; i++)
        if (i > finder->last_gathered)
            merge(&finder->source, atlas, i, subject, work);

    const double half = SCORE_CELLS * FSB_SCORE_CELL / 2;
    const fsmbot_grid grid = {SCORE_CELLS, SCORE_CELLS, FSB_SCORE_CELL, {-half, -half}};
    fsb_pyramid_begin(&finder->pyramid, finder->scores, grid, SCORE_LEVELS);
    fsb_draw_scores(&finder->pyramid, finder->target.surfels, finder->target.count,
                    (fsmbot_pose){0});
    *work -= 2 * (int64_t)finder->target.count;

    fsb_vector probes[FSB_MAX_PROBES];
    const uint32_t count = fsb_sample_surfels(finder->source.surfels, finder->source.count,
                                              SEARCH_REACH, probes, FSB_MAX_PROBES);
    const fsb_search_query query = {expected_pose(finder, atlas, submap),
                                    window_of(finder, submap),
                                    TUNE(min_score, 0.4),
                                    2,
                                    0.7,
                                    TUNE(rival, 0.92)};
    fsb_search_begin(&finder->search, &finder->pyramid, probes, count, &query);
}

static void judge_search(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap,
                         int64_t *work) {
    TRACE("search %u->%u window %.2f %.2f fits %u score %.2f\n", finder->subject, submap,
          finder->search.query.window.x, finder->search.query.window.yaw, finder->search.fit_count,
          finder->search.fits[0].score);
    if (finder->search.fit_count != 1)
        return;
    const fsb_match match =
        fsb_match_surfels(&finder->target, finder->source.surfels, finder->source.count,
                          finder->search.fits[0].pose, weak_trust());
    *work -= match.work;
    TRACE("   fit %.2f weight %.0f off %.2f %.2f %.3f\n", match.fit, match.weight,
          match.pose.x - finder->search.query.centre.x,
          match.pose.y - finder->search.query.centre.y,
          fsb_wrap(match.pose.yaw - finder->search.query.centre.yaw));
    // A search of the whole map has met every rival, so a close fit needs no second opinion.
    const bool is_certain = is_adrift(finder, atlas) && match.fit >= TUNE(certain, 0.7);
    if (match.fit >= TUNE(search_fit, 0.35) &&
        match.weight >= (is_certain ? 40 : TUNE(search_weight, 100)))
        add_found(finder, submap, &match, is_certain ? FSB_CERTAIN : FSB_PROPOSED);
}

// Whether two loops put the later one's submap in the same place.
static bool agree(const fsb_atlas *atlas, const fsb_loop *earlier, const fsb_loop *later) {
    const fsmbot_pose by_earlier =
        fsb_compose(fsb_compose(pose_of(atlas, earlier->from), earlier->constraint.pose),
                    fsb_relative(pose_of(atlas, earlier->to), pose_of(atlas, later->to)));
    const fsmbot_pose by_later = fsb_compose(pose_of(atlas, later->from), later->constraint.pose);
    return fsb_distance(fsb_position(by_earlier), fsb_position(by_later)) < 0.3 &&
           fabs(fsb_wrap(by_earlier.yaw - by_later.yaw)) < 0.04;
}

static void add_loop(fsb_atlas *atlas, fsb_loop loop) {
    if (atlas->loops.count < atlas->loops.capacity)
        atlas->loops.items[atlas->loops.count++] = loop;
}

// The further a loop would move the robot, the more submaps must have proposed it.
static bool is_confirmed(const fsb_loop_finder *finder, const fsb_atlas *atlas,
                         const fsb_loop *loop) {
    const double jump = fsb_distance(fsb_position(expected_pose(finder, atlas, loop->from)),
                                     fsb_position(loop->constraint.pose));
    uint32_t votes = 1, voter = loop->to;
    for (uint32_t i = finder->proposal_count; i-- > 0;) {
        const fsb_loop *proposal = &finder->proposals[i];
        if (proposal->to != voter && agree(atlas, proposal, loop)) {
            voter = proposal->to;
            votes++;
        }
    }
    return votes >= (jump < 0.3 ? 1 : jump < 1 ? 2 : TUNE(votes, 3));
}

static void propose(fsb_loop_finder *finder, fsb_atlas *atlas, const fsb_loop *loop, bool is_true) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < finder->proposal_count; i++) {
        const fsb_loop proposal = finder->proposals[i];
        if (is_true && agree(atlas, &proposal, loop)) {
            add_loop(atlas, proposal);
            finder->closed = proposal.to < finder->closed ? proposal.to : finder->closed;
        } else if (proposal.to + PATIENCE >= loop->to &&
                   i + FSB_MAX_PROPOSALS > finder->proposal_count) {
            finder->proposals[kept++] = proposal;
        }
    }
    finder->proposal_count = kept;
    if (is_true) {
        TRACE("CLOSED %u->%u\n", loop->to, loop->from);
        add_loop(atlas, *loop);
        finder->closed = loop->to < finder->closed ? loop->to : finder->closed;
    } else {
        finder->proposals[finder->proposal_count++] = *loop;
    }
}

// A new match takes the place of an earlier one between the same two submaps.
static void commit(fsb_loop_finder *finder, fsb_atlas *atlas) {
    for (uint32_t i = 0; i < finder->found_count; i++) {
        const fsb_loop *loop = &finder->found[i];
        fsb_loop *old = atlas->loops.items, *end = old + atlas->loops.count;
        while (old < end && (old->to != loop->to || old->from != loop->from))
            old++;
        if (finder->findings[i] != FSB_MATCHED)
            propose(finder, atlas, loop,
                    finder->findings[i] == FSB_CERTAIN || is_confirmed(finder, atlas, loop));
        else if (old < end)
            *old = *loop;
        else
            add_loop(atlas, *loop);
    }
}

static void advance_candidate(fsb_loop_finder *finder, const fsb_atlas *atlas, int64_t *work) {
    const uint32_t submap = finder->candidates[finder->cursor];
    int64_t slice = SEARCH_SLICE;
    if (finder->stage == MATCHING && !needs_search(finder, submap)) {
        match_directly(finder, atlas, submap, work);
        finder->cursor++;
    } else if (finder->stage == MATCHING) {
        begin_gathering(finder, atlas, submap);
        finder->stage = GATHERING;
    } else if (finder->stage == GATHERING && finder->gathered <= finder->last_gathered) {
        merge(&finder->target, atlas, finder->gathered++, submap, work);
    } else if (finder->stage == GATHERING) {
        begin_search(finder, atlas, submap, work);
        finder->stage = BUILDING;
    } else if (finder->stage == BUILDING) {
        finder->stage += fsb_pyramid_build(&finder->pyramid, &slice);
    } else if (fsb_search_step(&finder->search, &finder->pyramid, &slice)) {
        judge_search(finder, atlas, submap, work);
        finder->stage = MATCHING;
        finder->cursor++;
    }
    *work -= SEARCH_SLICE - slice;
}

bool fsb_loop_finder_advance(fsb_loop_finder *finder, fsb_atlas *atlas, int64_t *work) {
    const int64_t edges = (int64_t)finder->subject + atlas->loops.count + 1;
    switch (finder->stage) {
    case WEIGHING:
        weigh_edges(finder, atlas);
        *work -= edges;
        finder->stage = SPREADING;
        return false;
    case SPREADING:
        *work -= edges / 3;
        finder->stage += !spread_drifts(finder, atlas) || ++finder->cursor == MAX_SWEEPS;
        return false;
    case CHOOSING:
        choose_candidates(finder, atlas);
        *work -= finder->subject;
        finder->stage = MATCHING;
        finder->cursor = 0;
        return false;
    default:
        if (finder->cursor < finder->candidate_count) {
            advance_candidate(finder, atlas, work);
            return false;
        }
        commit(finder, atlas);
        *work -= edges;
        return true;
    }
}
