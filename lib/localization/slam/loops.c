#include "localization/slam/loops.h"

enum { CHOOSING, MATCHING, GATHERING, BUILDING, SEARCHING };

// What a match must reach to count: the share of the subject's surfels that fit, and their weight.
typedef struct standard {
    double fit, weight;
} standard;
static const standard for_direct = {0.3, 30}, for_search = {0.35, 100}, for_certainty = {0.7, 40};

// A search that would move the map must reach this in every direction too.
#define MIN_WORST_FIT 0.36

// A search uses the walls within this reach, and has no answer if a place this far from the best
// scores nearly as well.
#define SEARCH_REACH 15.0
#define MIN_SCORE 0.4
#define RIVAL_DISTANCE 0.7
#define RIVAL_SHARE 0.92
enum { SCORE_CELLS = 512, SCORE_LEVELS = 6, SEARCH_SLICE = 5000 };

// The surfels of a submap err together, so their number does not make a match as sure as it seems.
// It keeps this share of its information, and has at least these standard deviations.
#define INDEPENDENCE 0.03
#define MIN_SHIFT 0.01
#define MIN_TURN 0.002

// Two loops agree within this much. A proposal waits for one that agrees for this many submaps.
#define AGREED_SHIFT 0.3
#define AGREED_TURN 0.04
enum { PATIENCE = 10 };
#define MIN_NEWS 0.15

bool fsb_loop_finder_init(fsb_loop_finder *finder, const fsb_atlas *atlas, const fsmbot_env *env) {
    finder->scores = fsb_reserve(env, fsb_pyramid_bytes(SCORE_CELLS, SCORE_CELLS, SCORE_LEVELS), 1);
    return finder->scores && fsb_candidates_init(&finder->candidates, atlas, env);
}

void fsb_loop_finder_release(fsb_loop_finder *finder, const fsmbot_env *env) {
    fsb_candidates_release(&finder->candidates, env);
    fsb_release(env, finder->scores);
}

void fsb_loop_finder_begin(fsb_loop_finder *finder, uint32_t subject, bool may_search) {
    finder->subject = subject;
    finder->closed = FSB_NONE;
    finder->stage = CHOOSING;
    finder->cursor = finder->found_count = 0;
    fsb_candidates_begin(&finder->candidates, subject, may_search);
}

static fsmbot_pose pose_of(const fsb_atlas *atlas, uint32_t submap) {
    return atlas->submaps.items[submap].pose;
}

static bool reaches(const fsb_match *match, standard wanted) {
    return match->fit >= wanted.fit && match->weight >= wanted.weight;
}

// Lets a match slide where nothing holds it, and yet keeps its equations solvable.
static fsb_matrix weak_trust(void) {
    return fsb_inverse(fsb_variances(0.5, 0.2));
}

static void add_found(fsb_loop_finder *finder, uint32_t submap, const fsb_match *match,
                      fsb_finding finding) {
    // Even along a corridor the submaps are known to be within a few metres.
    const fsb_matrix information =
        fsb_matrix_add(fsb_diagonal(0.1, 0.1, 1), match->information, INDEPENDENCE);
    const fsb_matrix covariance =
        fsb_matrix_add(fsb_inverse(information), fsb_variances(MIN_SHIFT, MIN_TURN), 1);
    finder->findings[finder->found_count] = finding;
    finder->found[finder->found_count++] =
        (fsb_loop){submap, finder->subject, {match->pose, fsb_inverse(covariance)}};
}

static fsmbot_pose expected_pose(const fsb_loop_finder *finder, const fsb_atlas *atlas,
                                 uint32_t submap) {
    return fsb_relative(pose_of(atlas, submap), pose_of(atlas, finder->subject));
}

static void match_directly(fsb_loop_finder *finder, const fsb_atlas *atlas, fsb_candidate candidate,
                           int64_t *work) {
    const uint32_t submap = candidate.submap;
    const fsmbot_pose guess = expected_pose(finder, atlas, submap);
    fsb_surfel_map_clear(&finder->target);
    fsb_surfel_map_append(&finder->target, fsb_submap_surfels(atlas, submap),
                          atlas->submaps.items[submap].surfel_count);
    const fsb_match match =
        fsb_match_surfels(&finder->target, fsb_submap_surfels(atlas, finder->subject),
                          atlas->submaps.items[finder->subject].surfel_count, guess, weak_trust());
    *work -= match.work + finder->target.count;
    const fsmbot_pose off = fsb_difference(match.pose, guess);
    if (reaches(&match, for_direct) && fabs(off.yaw) < candidate.window.yaw + FSB_DEGREE &&
        sqrt(off.x * off.x + off.y * off.y) < candidate.window.x + 0.2)
        add_found(finder, submap, &match, FSB_MATCHED);
}

// Merges a submap into a map that is in the frame of the submap `centre`.
static void merge(fsb_surfel_map *map, const fsb_atlas *atlas, uint32_t submap, uint32_t centre,
                  int64_t *work) {
    const fsmbot_pose pose = fsb_relative(pose_of(atlas, centre), pose_of(atlas, submap));
    const uint32_t count = atlas->submaps.items[submap].surfel_count;
    *work -= 1;
    if (fabs(pose.x) > FSB_MAX_WINDOW || fabs(pose.y) > FSB_MAX_WINDOW)
        return;
    fsb_surfel_map_merge(map, fsb_submap_surfels(atlas, submap), count, pose);
    *work -= 3 * (int64_t)count;
}

// A robot that has been carried may be anywhere. A saved map's tile is large enough by itself.
static void begin_gathering(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap) {
    finder->gathered = finder->last_gathered = submap;
    if (fsb_is_adrift(atlas, finder->subject)) {
        finder->gathered = 0;
    } else if (submap >= atlas->fixed) {
        finder->gathered = fsb_unbroken_start(atlas, submap, FSB_CONTEXT);
        while (finder->last_gathered < submap + FSB_CONTEXT &&
               finder->last_gathered + 1 < finder->subject &&
               !atlas->submaps.items[finder->last_gathered + 1].follows_break)
            finder->last_gathered++;
    }
    fsb_surfel_map_clear(&finder->target);
}

static void begin_search(fsb_loop_finder *finder, const fsb_atlas *atlas, fsb_candidate candidate,
                         int64_t *work) {
    const uint32_t subject = finder->subject;
    fsb_surfel_map_clear(&finder->source);
    for (uint32_t i = fsb_unbroken_start(atlas, subject, FSB_CONTEXT); i <= subject; i++)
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
    const fsb_search_query query = {.centre = expected_pose(finder, atlas, candidate.submap),
                                    .window = candidate.window,
                                    .min_score = MIN_SCORE,
                                    .wanted = 2,
                                    .separation = RIVAL_DISTANCE,
                                    .rival_share = RIVAL_SHARE};
    fsb_search_begin(&finder->search, &finder->pyramid, probes, count, &query);
}

static void judge_search(fsb_loop_finder *finder, const fsb_atlas *atlas, uint32_t submap,
                         int64_t *work) {
    if (finder->search.fit_count != 1)
        return;
    const fsb_match match =
        fsb_match_surfels(&finder->target, finder->source.surfels, finder->source.count,
                          finder->search.fits[0].pose, weak_trust());
    *work -= match.work + 4 * (int64_t)finder->source.count;
    const fsmbot_pose off = fsb_difference(match.pose, finder->search.query.centre);
    if (fsb_wall_shift(off) > AGREED_SHIFT &&
        fsb_worst_fit(&finder->target, finder->source.surfels, finder->source.count, match.pose) <
            MIN_WORST_FIT)
        return;
    // A search of the whole map has met every rival, so a close fit needs no second opinion.
    if (fsb_is_adrift(atlas, finder->subject) && reaches(&match, for_certainty))
        add_found(finder, submap, &match, FSB_CERTAIN);
    else if (reaches(&match, for_search))
        add_found(finder, submap, &match, FSB_PROPOSED);
}

// Whether two loops put the later one's submap in the same place.
static bool agree(const fsb_atlas *atlas, const fsb_loop *earlier, const fsb_loop *later) {
    const fsmbot_pose by_earlier =
        fsb_compose(fsb_compose(pose_of(atlas, earlier->from), earlier->constraint.pose),
                    fsb_relative(pose_of(atlas, earlier->to), pose_of(atlas, later->to)));
    const fsmbot_pose by_later = fsb_compose(pose_of(atlas, later->from), later->constraint.pose);
    return fsb_distance(fsb_position(by_earlier), fsb_position(by_later)) < AGREED_SHIFT &&
           fabs(fsb_wrap(by_earlier.yaw - by_later.yaw)) < AGREED_TURN;
}

static void add_loop(fsb_atlas *atlas, fsb_loop loop) {
    if (atlas->loops.count < atlas->loops.capacity)
        atlas->loops.items[atlas->loops.count++] = loop;
}

static double jump_of(const fsb_atlas *atlas, const fsb_loop *loop) {
    return fsb_wall_shift(fsb_difference(
        fsb_relative(pose_of(atlas, loop->from), pose_of(atlas, loop->to)), loop->constraint.pose));
}

// The further a loop would move the map, the more submaps must have proposed it.
static bool is_confirmed(const fsb_loop_finder *finder, const fsb_atlas *atlas,
                         const fsb_loop *loop) {
    uint32_t votes = 1, voter = loop->to;
    for (uint32_t i = finder->proposal_count; i-- > 0;) {
        const fsb_loop *proposal = &finder->proposals[i];
        if (proposal->to != voter && agree(atlas, proposal, loop)) {
            voter = proposal->to;
            votes++;
        }
    }
    const double jump = jump_of(atlas, loop);
    return votes >= (jump < AGREED_SHIFT ? 1U : jump < 1 ? 2U : 3U);
}

// One that the map all but meets already is no more news than a direct match.
static void accept(fsb_loop_finder *finder, fsb_atlas *atlas, const fsb_loop *loop) {
    add_loop(atlas, *loop);
    if (loop->to < finder->closed && jump_of(atlas, loop) > MIN_NEWS)
        finder->closed = loop->to;
}

static void propose(fsb_loop_finder *finder, fsb_atlas *atlas, const fsb_loop *loop, bool is_true) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < finder->proposal_count; i++) {
        const fsb_loop proposal = finder->proposals[i];
        const bool has_room = finder->proposal_count - i < FSB_MAX_PROPOSALS;
        if (is_true && agree(atlas, &proposal, loop))
            accept(finder, atlas, &proposal);
        else if (has_room && proposal.to + PATIENCE >= loop->to)
            finder->proposals[kept++] = proposal;
    }
    finder->proposal_count = kept;
    if (is_true)
        accept(finder, atlas, loop);
    else
        finder->proposals[finder->proposal_count++] = *loop;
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
    const fsb_candidate candidate = finder->candidates.chosen[finder->cursor];
    const uint32_t submap = candidate.submap;
    int64_t slice = SEARCH_SLICE;
    if (finder->stage == MATCHING && !candidate.needs_search) {
        match_directly(finder, atlas, candidate, work);
        finder->cursor++;
    } else if (finder->stage == MATCHING) {
        begin_gathering(finder, atlas, submap);
        finder->stage = GATHERING;
    } else if (finder->stage == GATHERING && finder->gathered <= finder->last_gathered) {
        merge(&finder->target, atlas, finder->gathered++, submap, work);
    } else if (finder->stage == GATHERING) {
        begin_search(finder, atlas, candidate, work);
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
    if (finder->stage == CHOOSING) {
        finder->stage += fsb_candidates_advance(&finder->candidates, atlas, work);
    } else if (finder->cursor < finder->candidates.count) {
        advance_candidate(finder, atlas, work);
    } else {
        commit(finder, atlas);
        *work -= atlas->loops.count;
        return true;
    }
    return false;
}
