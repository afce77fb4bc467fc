#include "localization/slam/tracker.h"

// A scan goes onto the map when the robot has moved or turned this far since the last that did.
#define KEYFRAME_TRAVEL 0.2
#define KEYFRAME_TURN 0.15
// A submap ends this far from where it began, or after so many keyframes.
#define SUBMAP_TRAVEL 1.5
#define SUBMAP_KEYFRAMES 24
#define LOCAL_SUBMAPS 4

// A scan with fewer surfels than the first says nothing about where the robot is. With fewer than
// the second it may refine the odometry, but fits too many places to overrule it.
enum { MIN_SURFELS = 8, TELLING_SURFELS = 50 };

// With a full atlas, the robot is on the map if submaps lie this near and a scan fits them so well.
#define MAX_MAP_DISTANCE 8.0
#define MIN_MAP_FIT 0.5

// Guesses that differ by less than this lead to the same match. Others are tried when a scan fits a
// little worse than usual, and must fit better by a margin.
#define SAME_GUESS 0.15
#define DOUBTFUL_LOSS 0.03
#define GUESS_MARGIN 0.04

// A match keeps this share of its information, since its surfels err together. The step between two
// submaps has at least these standard deviations.
#define INDEPENDENCE 0.2
#define MIN_STEP_SHIFT 0.005
#define MIN_STEP_TURN 0.002

// A robot that has hardly moved has been carried off if, for so many turns, its scans lose this
// share of their usual fit, or down to the second share if the match has also leapt. Its pose is
// then in doubt by so much.
#define MISFIT_LOSS 0.55
#define LEAP_LOSS 0.08
#define MISFIT_MOTION 0.4
#define MISFIT_TRAVEL 0.9
enum { MAX_MISFITS = 10 };
#define CARRIED_SHIFT 10.0
#define CARRIED_TURN 3.0

// The search after a jump is made below this share of the usual fit, and must bring it back there.
// The rest are its window, its margin, and the most that it may cost.
#define POOR_SHARE 0.72
#define JUMP_MARGIN 0.15
#define JUMP_TRAVEL 1.2
#define JUMP_TURN 1.75
enum { JUMP_WORK = 150000, JUMP_PROBES = 64 };

// How far odometry may be trusted over one motion, along the axes of the submap.
static fsb_matrix motion_covariance(fsmbot_pose motion, double usual_error) {
    const double travel = sqrt(motion.x * motion.x + motion.y * motion.y), turn = fabs(motion.yaw);
    return fsb_variances(0.01 + usual_error + 0.1 * travel + 0.1 * turn,
                         0.02 + 0.1 * travel + 0.2 * turn);
}

static double size_of(fsmbot_pose motion) {
    return fabs(motion.x) + fabs(motion.y) + 3 * fabs(motion.yaw);
}

static fsb_match match_from(const fsb_tracker *tracker, fsmbot_pose guess, fsb_matrix trust) {
    return fsb_match_surfels(&tracker->local, tracker->scan, tracker->scan_count, guess, trust);
}

// The less a pose has moved on, the more of a scan lies on what is mapped, so along a corridor a
// better fit proves nothing. It takes walls across the way, or a motion that is much smoother.
static bool is_better(const fsb_tracker *tracker, const fsb_match *match, const fsb_match *best) {
    const fsmbot_pose coasting = fsb_compose(tracker->pose, tracker->motion);
    const fsmbot_pose way = fsb_difference(match->pose, best->pose);
    if (2 * size_of(fsb_difference(match->pose, coasting)) + KEYFRAME_TRAVEL <
        size_of(fsb_difference(best->pose, coasting)))
        return match->fit > best->fit + GUESS_MARGIN / 4;
    return match->fit > best->fit + GUESS_MARGIN &&
           (fabs(way.yaw) > 3 * FSB_DEGREE ||
            fsb_support(match, way) > 1.3 * fsb_support(best, way) + 2);
}

static void try_guess(const fsb_tracker *tracker, fsmbot_pose guess, fsb_matrix trust,
                      fsb_match *best) {
    if (size_of(fsb_difference(guess, best->pose)) < SAME_GUESS)
        return;
    const fsb_match match = match_from(tracker, guess, trust);
    if (is_better(tracker, &match, best))
        *best = match;
}

static void search_around(fsb_tracker *tracker, fsb_matrix trust, fsb_match *best) {
    const double reach = FSB_TRACKER_CELLS * FSB_SCORE_CELL / 2;
    const fsmbot_grid grid = {FSB_TRACKER_CELLS,
                              FSB_TRACKER_CELLS,
                              FSB_SCORE_CELL,
                              {tracker->pose.x - reach, tracker->pose.y - reach}};
    fsb_pyramid pyramid;
    int64_t work = JUMP_WORK;
    fsb_pyramid_begin(&pyramid, tracker->scores, grid, FSB_TRACKER_LEVELS);
    fsb_draw_scores(&pyramid, tracker->local.surfels, tracker->local.count, (fsmbot_pose){0});
    fsb_pyramid_build(&pyramid, &work);

    fsb_vector probes[JUMP_PROBES];
    const uint32_t count = fsb_sample_surfels(tracker->scan, tracker->scan_count,
                                              reach - JUMP_TRAVEL, probes, JUMP_PROBES);
    const fsb_search_query query = {.centre = tracker->pose,
                                    .window = {JUMP_TRAVEL, JUMP_TRAVEL, JUMP_TURN},
                                    .min_score = 0.4,
                                    .wanted = 3,
                                    .separation = 0.4,
                                    .rival_share = 0.9};
    fsb_search_begin(&tracker->search, &pyramid, probes, count, &query);
    fsb_search_step(&tracker->search, &pyramid, &work);
    // Among so many poses some fit by chance, as a corridor does another that crosses it.
    fsb_match found = *best;
    for (uint32_t i = 0; i < tracker->search.fit_count; i++)
        try_guess(tracker, tracker->search.fits[i].pose, trust, &found);
    if (found.fit > best->fit + JUMP_MARGIN && found.fit > POOR_SHARE * tracker->usual_fit)
        *best = found;
}

static fsb_match find_pose(fsb_tracker *tracker, const fsmbot_pose *guesses, size_t first,
                           fsb_matrix trust) {
    fsb_match best = match_from(tracker, guesses[first], trust);
    for (size_t i = 0; i < FSB_GUESSES && best.fit < tracker->usual_fit - DOUBTFUL_LOSS; i++)
        if (size_of(fsb_difference(guesses[i], guesses[first])) > SAME_GUESS)
            try_guess(tracker, guesses[i], trust, &best);
    if (best.fit < POOR_SHARE * tracker->usual_fit)
        search_around(tracker, trust, &best);
    return best;
}

// Odometry is preferred unless it has lately been much worse than another way of guessing.
static size_t best_guess(const fsb_tracker *tracker) {
    size_t best = FSB_BY_ODOMETRY;
    double least = (tracker->errors[best] - 0.02) / 2;
    for (size_t i = 0; i < FSB_GUESSES; i++)
        if (tracker->errors[i] < least) {
            least = tracker->errors[i];
            best = i;
        }
    return best;
}

// Only what the walls have shown counts, or in a corridor the chosen guess would confirm itself.
static void judge_guesses(fsb_tracker *tracker, const fsmbot_pose *guesses,
                          const fsb_match *match) {
    const fsb_matrix vague = fsb_inverse(fsb_variances(0.05, 0.05));
    const fsb_matrix shown =
        fsb_product(fsb_inverse(fsb_matrix_add(match->information, vague, 1)), match->information);
    for (size_t i = 0; i < FSB_GUESSES; i++) {
        const double error = size_of(fsb_apply(shown, fsb_difference(match->pose, guesses[i])));
        tracker->errors[i] += 0.4 * (error - tracker->errors[i]);
    }
}

// The local map was drawn from these very poses, so a match only says how far the robot has come
// since they were taken. The errors of the motions add up, each being as small as its match allows.
static void move(fsb_tracker *tracker, fsmbot_pose to, fsb_matrix covariance) {
    const fsmbot_point offset = fsb_sub(fsb_position(to), fsb_position(tracker->pose));
    tracker->motion = fsb_relative(tracker->pose, to);
    const double share = fsb_min(size_of(tracker->motion) / KEYFRAME_TRAVEL, 1);
    tracker->covariance =
        fsb_matrix_add(fsb_propagate(fsb_lever(offset), tracker->covariance), covariance, share);
    tracker->pose = to;
}

// A robot that was carried may fit a look-alike place fairly well, but only after a leap.
static bool is_misfit(const fsb_tracker *tracker, const fsmbot_pose *guesses,
                      const fsb_match *match, double doubt) {
    if (tracker->misfits == 0 && tracker->unmatched >= MISFIT_MOTION)
        return false;
    // A robot that drives briskly on has more likely come through a crowd or a door.
    if (tracker->has_keyframe[0] && fsb_distance(fsb_position(tracker->keyframes[0]),
                                                 fsb_position(tracker->pose)) > MISFIT_TRAVEL)
        return false;
    const double leap = fsb_min(size_of(fsb_difference(match->pose, guesses[FSB_BY_ODOMETRY])),
                                size_of(fsb_difference(match->pose, guesses[FSB_BY_MOMENTUM])));
    // The further it has moved, the more of the loss may be new ground.
    const double loss = MISFIT_LOSS + (tracker->misfits == 0 ? tracker->unmatched : 0);
    return doubt > loss + (LEAP_LOSS - loss) * fsb_min(leap, 1);
}

// motion_covariance() is generous, so that the walls decide. Most odometry is better than that.
static void reckon(fsb_tracker *tracker, fsmbot_pose odometry) {
    move(tracker, fsb_compose(tracker->pose, odometry),
         fsb_matrix_scale(motion_covariance(odometry, 0), 0.25));
}

// A scanner's first scan may show nothing that is on the map yet.
static void follow(fsb_tracker *tracker, fsmbot_pose odometry, bool is_first) {
    const fsmbot_pose motions[FSB_GUESSES] = {
        [FSB_BY_ODOMETRY] = odometry,
        [FSB_BY_REVERSAL] = {-odometry.x, -odometry.y, odometry.yaw},
        [FSB_BY_MOMENTUM] = tracker->motion};
    fsmbot_pose guesses[FSB_GUESSES];
    for (size_t i = 0; i < FSB_GUESSES; i++)
        guesses[i] = fsb_compose(tracker->pose, motions[i]);
    tracker->unmatched = fsb_min(tracker->unmatched + size_of(odometry), 2 * MISFIT_MOTION);
    if (is_first || tracker->scan_count < MIN_SURFELS || tracker->local.count < MIN_SURFELS ||
        tracker->local.count < tracker->scan_count / 2) {
        reckon(tracker, odometry);
        return;
    }
    const size_t first = best_guess(tracker);
    const fsb_matrix trust =
        fsb_inverse(motion_covariance(motions[first], 0.5 * tracker->errors[first]));
    const fsb_match match = find_pose(tracker, guesses, first, trust);
    const double doubt = fsb_clamp(1 - match.fit / fsb_max(tracker->usual_fit, 0.01), 0, 1);
    const bool is_telling = tracker->scan_count >= TELLING_SURFELS;
    const bool overrules =
        size_of(fsb_difference(match.pose, guesses[FSB_BY_ODOMETRY])) > SAME_GUESS;
    if (is_misfit(tracker, guesses, &match, doubt) || (overrules && !is_telling)) {
        tracker->misfits += is_telling;
        reckon(tracker, odometry);
        return;
    }
    tracker->misfits = 0;
    tracker->unmatched = 0;
    tracker->usual_fit += 0.2 * (match.fit - tracker->usual_fit);
    judge_guesses(tracker, guesses, &match);
    // A match that fits badly may be wrong altogether, however sharp it looks.
    const double wrong = doubt * doubt * doubt * doubt *
                         fsb_min(0.1 + size_of(fsb_difference(match.pose, guesses[first])), 1);
    move(tracker, match.pose,
         fsb_matrix_add(fsb_inverse(fsb_matrix_add(trust, match.information, INDEPENDENCE)),
                        fsb_variances(2 * wrong, wrong), 1));
}

// From the submaps before the open one, as the tracker saw them lie.
static void gather_recent(fsb_tracker *tracker, const fsb_atlas *atlas) {
    fsmbot_pose pose = {0};
    const uint32_t open = fsb_open_submap(atlas);
    for (uint32_t i = open; i > fsb_unbroken_start(atlas, open, LOCAL_SUBMAPS); i--) {
        pose = fsb_compose(pose, fsb_inverse_pose(atlas->submaps.items[i].step.pose));
        fsb_surfel_map_merge(&tracker->local, fsb_submap_surfels(atlas, i - 1),
                             atlas->submaps.items[i - 1].surfel_count, pose);
    }
}

// From the submaps that lie nearest to the robot on the map. They hold it to that map, so what it
// has just seen is added only where it has left the map, since that would let it drift.
static void gather_nearest(fsb_tracker *tracker, fsb_atlas *atlas) {
    const uint32_t open = fsb_open_submap(atlas);
    const fsmbot_pose frame = atlas->submaps.items[open].pose;
    const fsmbot_point robot = fsb_position(fsb_compose(frame, tracker->pose));
    double nearer = -1;
    for (int round = 0; round < LOCAL_SUBMAPS; round++) {
        uint32_t best = FSB_NONE;
        double least = MAX_MAP_DISTANCE * MAX_MAP_DISTANCE;
        for (uint32_t i = 0; i < open; i++) {
            const double squared =
                fsb_distance_squared(robot, fsb_position(atlas->submaps.items[i].pose));
            if (squared > nearer && squared < least) {
                least = squared;
                best = i;
            }
        }
        if (best == FSB_NONE)
            break;
        nearer = least;
        fsb_surfel_map_merge(&tracker->local, fsb_submap_surfels(atlas, best),
                             atlas->submaps.items[best].surfel_count,
                             fsb_relative(frame, atlas->submaps.items[best].pose));
    }
    const fsb_matrix trust = fsb_inverse(motion_covariance((fsmbot_pose){SUBMAP_TRAVEL, 0, 0}, 0));
    fsb_match match = match_from(tracker, tracker->pose, trust);
    if (match.fit < MIN_MAP_FIT)
        search_around(tracker, trust, &match);
    if (match.fit >= MIN_MAP_FIT) {
        tracker->pose = match.pose;
        // Submaps that are adrift fit the robot that made them, and only a loop can tie them on.
        if (!fsb_is_adrift(atlas, open))
            atlas->adrift = 0;
    } else {
        fsb_surfel_map_merge(&tracker->local, tracker->open.surfels, tracker->open.count,
                             (fsmbot_pose){0});
    }
}

static void cut(fsb_tracker *tracker, fsb_atlas *atlas, bool is_break) {
    const fsb_matrix least = fsb_variances(MIN_STEP_SHIFT, MIN_STEP_TURN);
    const fsb_constraint step = {tracker->pose,
                                 fsb_inverse(fsb_matrix_add(tracker->covariance, least, 1))};
    fsb_surfel_map_clear(&tracker->local);
    if (fsb_atlas_finish_submap(atlas, &tracker->open, step)) {
        for (size_t i = 0; i < FSMBOT_MAX_SCANNERS; i++)
            tracker->keyframes[i] = fsb_relative(step.pose, tracker->keyframes[i]);
        tracker->pose = (fsmbot_pose){0};
        atlas->submaps.items[fsb_open_submap(atlas)].follows_break = is_break;
        gather_recent(tracker, atlas);
    } else {
        gather_nearest(tracker, atlas);
    }
    tracker->cut_at = fsb_position(tracker->pose);
    tracker->covariance = (fsb_matrix){0};
    tracker->keyframe_count = 0;
    fsb_surfel_map_clear(&tracker->open);
}

void fsb_tracker_cut(fsb_tracker *tracker, fsb_atlas *atlas) {
    if (tracker->keyframe_count > 0)
        cut(tracker, atlas, false);
}

static bool is_keyframe(const fsb_tracker *tracker, uint32_t scanner) {
    const fsmbot_pose moved = fsb_difference(tracker->pose, tracker->keyframes[scanner]);
    // A lidar that was still spinning up has shown too little to match the next scan against.
    const bool is_first_view = tracker->local.count < tracker->scan_count / 2;
    return !tracker->has_keyframe[scanner] || is_first_view || fabs(moved.yaw) >= KEYFRAME_TURN ||
           moved.x * moved.x + moved.y * moved.y >= KEYFRAME_TRAVEL * KEYFRAME_TRAVEL;
}

static void add_keyframe(fsb_tracker *tracker, fsb_atlas *atlas, uint32_t scanner,
                         const fsb_cloud *cloud) {
    tracker->keyframes[scanner] = tracker->pose;
    tracker->has_keyframe[scanner] = true;
    tracker->keyframe_count++;
    fsb_surfel_map_merge(&tracker->open, tracker->scan, tracker->scan_count, tracker->pose);
    fsb_surfel_map_merge(&tracker->local, tracker->scan, tracker->scan_count, tracker->pose);
    fsb_atlas_add_keyframe(atlas, cloud, tracker->pose);
}

// The scan makes a submap of its own, so that the search for its place begins at once.
static void begin_after_break(fsb_tracker *tracker, fsb_atlas *atlas, uint32_t scanner,
                              const fsb_cloud *cloud) {
    const uint32_t next = atlas->submaps.count;
    tracker->covariance = fsb_variances(CARRIED_SHIFT, CARRIED_TURN);
    tracker->misfits = 0;
    for (size_t i = 0; i < FSMBOT_MAX_SCANNERS; i++)
        tracker->has_keyframe[i] = false;
    cut(tracker, atlas, true);
    atlas->adrift = atlas->adrift ? atlas->adrift : next;
    add_keyframe(tracker, atlas, scanner, cloud);
    cut(tracker, atlas, false);
}

void fsb_track(fsb_tracker *tracker, fsb_atlas *atlas, uint32_t scanner, const fsb_cloud *cloud,
               fsmbot_pose odometry) {
    tracker->scan_count = fsb_surfels_of(cloud, tracker->scan);
    if (tracker->has_begun)
        follow(tracker, fsb_relative(tracker->odometry, odometry), !tracker->has_keyframe[scanner]);
    else
        tracker->usual_fit = 0.7;
    tracker->has_begun = true;
    tracker->odometry = odometry;
    if (tracker->misfits >= MAX_MISFITS)
        begin_after_break(tracker, atlas, scanner, cloud);
    if (tracker->misfits > 0 || cloud->hit_count + cloud->miss_count == 0 ||
        !is_keyframe(tracker, scanner))
        return;
    if (fsb_distance(tracker->cut_at, fsb_position(tracker->pose)) >= SUBMAP_TRAVEL ||
        tracker->keyframe_count >= SUBMAP_KEYFRAMES)
        fsb_tracker_cut(tracker, atlas);
    add_keyframe(tracker, atlas, scanner, cloud);
}

void fsb_persist_tracker(fsmbot_archive *archive, fsb_tracker *tracker) {
    fsmbot_archive_begin(archive, "tracker");
    fsmbot_archive_flag(archive, "hasBegun", &tracker->has_begun);
    fsmbot_archive_pose(archive, "pose", &tracker->pose);
    fsmbot_archive_pose(archive, "odometry", &tracker->odometry);
    fsmbot_archive_pose(archive, "motion", &tracker->motion);
    fsmbot_archive_point(archive, "cutAt", &tracker->cut_at);
    fsb_persist_matrix(archive, "covariance", &tracker->covariance);
    for (size_t i = 0; i < FSB_GUESSES; i++)
        fsb_archive_measure(archive, "error", &tracker->errors[i]);
    fsb_archive_measure(archive, "unmatched", &tracker->unmatched);
    fsb_archive_measure(archive, "usualFit", &tracker->usual_fit);
    FSB_ARCHIVE_INTEGER(archive, "misfits", tracker->misfits, 0, MAX_MISFITS);
    FSB_ARCHIVE_INTEGER(archive, "keyframeCount", tracker->keyframe_count, 0, INT32_MAX);
    for (size_t i = 0; i < FSMBOT_MAX_SCANNERS; i++) {
        fsmbot_archive_begin(archive, "keyframe");
        fsmbot_archive_flag(archive, "exists", &tracker->has_keyframe[i]);
        fsmbot_archive_pose(archive, "pose", &tracker->keyframes[i]);
        fsmbot_archive_end(archive);
    }
    fsb_persist_surfel_map(archive, "open", &tracker->open);
    fsb_persist_surfel_map(archive, "local", &tracker->local);
    fsmbot_archive_end(archive);
}
