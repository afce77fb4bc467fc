#include "localization/slam/tracker.h"

// A scan goes onto the map when the robot has moved or turned this far since the last that did.
#define KEYFRAME_TRAVEL TUNE(key_travel, 0.2)
#define KEYFRAME_TURN TUNE(key_turn, 0.15)
// A submap ends this far from where it began, or after so many keyframes.
#define SUBMAP_TRAVEL TUNE(submap, 1.5)
#define SUBMAP_KEYFRAMES TUNE(submap_keys, 24)
#define LOCAL_SUBMAPS TUNE(locals, 4)

// A scan with fewer surfels says nothing about where the robot is.
enum { MIN_SURFELS = 8 };

// With a full atlas, the robot is on the map if submaps lie this near and a scan fits them so well.
#define MAX_MAP_DISTANCE 8.0
#define MIN_MAP_FIT 0.5

// The search after a jump: its window, and the most that it may cost.
#define JUMP_TRAVEL 1.2
#define JUMP_TURN 1.75
enum { JUMP_WORK = 150000, JUMP_PROBES = 64 };

// How far odometry may be trusted over one motion, along the axes of the submap.
static fsb_matrix motion_covariance(fsmbot_pose motion) {
    const double travel = sqrt(motion.x * motion.x + motion.y * motion.y), turn = fabs(motion.yaw);
    const double shift =
                     TUNE(o_base, 0.01) + TUNE(o_travel, 0.1) * travel + TUNE(o_turn, 0.1) * turn,
                 yaw = TUNE(o_yaw, 0.02) + 0.1 * travel + 0.2 * turn;
    return fsb_diagonal(shift * shift, shift * shift, yaw * yaw);
}

static double size_of(fsmbot_pose motion) {
    return fabs(motion.x) + fabs(motion.y) + 3 * fabs(motion.yaw);
}

static fsb_match match_from(const fsb_tracker *tracker, fsmbot_pose guess, fsb_matrix trust) {
    return fsb_match_surfels(&tracker->local, tracker->scan, tracker->scan_count, guess, trust);
}

// Another guess must do clearly better, or noise would decide where the walls do not.
static void try_guess(const fsb_tracker *tracker, fsmbot_pose guess, fsb_matrix trust,
                      double margin, fsb_match *best) {
    if (size_of(fsb_difference(guess, best->pose)) < TUNE(same_guess, 0.15))
        return;
    const fsb_match match = match_from(tracker, guess, trust);
    if (match.fit > best->fit + margin)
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
    const fsb_search_query query = {
        tracker->pose, {JUMP_TRAVEL, JUMP_TRAVEL, JUMP_TURN}, 0.4, 3, 0.4, 0.9};
    fsb_search_begin(&tracker->search, &pyramid, probes, count, &query);
    fsb_search_step(&tracker->search, &pyramid, &work);
    for (uint32_t i = 0; i < tracker->search.fit_count; i++)
        try_guess(tracker, tracker->search.fits[i].pose, trust, TUNE(search_margin, 0.12), best);
}

static fsb_match find_pose(fsb_tracker *tracker, fsmbot_pose motion, fsb_matrix trust) {
    const fsmbot_pose last = tracker->pose;
    fsb_match best = match_from(tracker, fsb_compose(last, motion), trust);
    const double margin = TUNE(margin, 0.04);
    if (best.fit < tracker->usual_fit - TUNE(doubt, 0.03)) {
        try_guess(tracker, fsb_compose(last, tracker->motion), trust, margin, &best);
        try_guess(tracker, fsb_compose(last, (fsmbot_pose){-motion.x, -motion.y, motion.yaw}),
                  trust, margin, &best);
    }
    if (best.fit < TUNE(poor, 0.75) * tracker->usual_fit)
        search_around(tracker, trust, &best);
    return best;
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

static void follow(fsb_tracker *tracker, fsmbot_pose motion) {
    const fsb_matrix covariance = motion_covariance(motion), trust = fsb_inverse(covariance);
    if (tracker->scan_count < MIN_SURFELS || tracker->local.count < MIN_SURFELS) {
        move(tracker, fsb_compose(tracker->pose, motion), covariance);
        return;
    }
    const fsb_match match = find_pose(tracker, motion, trust);
    tracker->usual_fit += 0.2 * (match.fit - tracker->usual_fit);
    move(tracker, match.pose,
         fsb_inverse(fsb_matrix_add(trust, match.information, TUNE(step_info, 0.2))));
}

// From the submaps before the open one, as the tracker saw them lie.
static void gather_recent(fsb_tracker *tracker, const fsb_atlas *atlas) {
    fsmbot_pose pose = {0};
    const uint32_t open = fsb_open_submap(atlas);
    for (uint32_t i = open; i > atlas->fixed && open - i < LOCAL_SUBMAPS; i--) {
        pose = fsb_compose(pose, fsb_relative(atlas->submaps.items[i].step.pose, (fsmbot_pose){0}));
        fsb_surfel_map_merge(&tracker->local, fsb_submap_surfels(atlas, i - 1),
                             atlas->submaps.items[i - 1].surfel_count, pose);
    }
}

// From the submaps that lie nearest to the robot on the map. They hold it to that map, so what it
// has just seen is added only where it has left the map, since that would let it drift.
static void gather_nearest(fsb_tracker *tracker, const fsb_atlas *atlas) {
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
    const fsb_matrix trust = fsb_inverse(motion_covariance((fsmbot_pose){SUBMAP_TRAVEL, 0, 0}));
    fsb_match match = match_from(tracker, tracker->pose, trust);
    if (match.fit < MIN_MAP_FIT)
        search_around(tracker, trust, &match);
    if (match.fit >= MIN_MAP_FIT)
        tracker->pose = match.pose;
    else
        fsb_surfel_map_merge(&tracker->local, tracker->open.surfels, tracker->open.count,
                             (fsmbot_pose){0});
}

void fsb_tracker_cut(fsb_tracker *tracker, fsb_atlas *atlas) {
    const double least = TUNE(step_xy, 0.005), least_yaw = TUNE(step_yaw, 0.002);
    const fsb_matrix floor = fsb_diagonal(least * least, least * least, least_yaw * least_yaw);
    const fsb_constraint step = {tracker->pose,
                                 fsb_inverse(fsb_matrix_add(tracker->covariance, floor, 1))};
    if (tracker->keyframe_count == 0)
        return;
    fsb_surfel_map_clear(&tracker->local);
    if (fsb_atlas_finish_submap(atlas, &tracker->open, step)) {
        for (size_t i = 0; i < FSMBOT_MAX_SCANNERS; i++)
            tracker->keyframes[i] = fsb_relative(step.pose, tracker->keyframes[i]);
        tracker->pose = (fsmbot_pose){0};
        gather_recent(tracker, atlas);
    } else {
        gather_nearest(tracker, atlas);
    }
    tracker->cut_at = fsb_position(tracker->pose);
    tracker->covariance = (fsb_matrix){0};
    tracker->keyframe_count = 0;
    fsb_surfel_map_clear(&tracker->open);
}

static bool is_keyframe(const fsb_tracker *tracker, uint32_t scanner) {
    const fsmbot_pose moved = fsb_difference(tracker->pose, tracker->keyframes[scanner]);
    return !tracker->has_keyframe[scanner] || fabs(moved.yaw) >= KEYFRAME_TURN ||
           moved.x * moved.x + moved.y * moved.y >= KEYFRAME_TRAVEL * KEYFRAME_TRAVEL;
}

void fsb_track(fsb_tracker *tracker, fsb_atlas *atlas, uint32_t scanner, const fsb_cloud *cloud,
               fsmbot_pose odometry) {
    tracker->scan_count = fsb_surfels_of(cloud, tracker->scan);
    if (tracker->has_begun)
        follow(tracker, fsb_relative(tracker->odometry, odometry));
    else
        tracker->usual_fit = 0.8;
    tracker->has_begun = true;
    tracker->odometry = odometry;
    if (!is_keyframe(tracker, scanner))
        return;
    if (fsb_distance(tracker->cut_at, fsb_position(tracker->pose)) >= SUBMAP_TRAVEL ||
        tracker->keyframe_count >= SUBMAP_KEYFRAMES)
        fsb_tracker_cut(tracker, atlas);
    tracker->keyframes[scanner] = tracker->pose;
    tracker->has_keyframe[scanner] = true;
    tracker->keyframe_count++;
    fsb_surfel_map_merge(&tracker->open, tracker->scan, tracker->scan_count, tracker->pose);
    fsb_surfel_map_merge(&tracker->local, tracker->scan, tracker->scan_count, tracker->pose);
    fsb_atlas_add_keyframe(atlas, cloud, tracker->pose);
}

void fsb_persist_tracker(fsmbot_archive *archive, fsb_tracker *tracker) {
    fsmbot_archive_begin(archive, "tracker");
    fsmbot_archive_flag(archive, "hasBegun", &tracker->has_begun);
    fsmbot_archive_pose(archive, "pose", &tracker->pose);
    fsmbot_archive_pose(archive, "odometry", &tracker->odometry);
    fsmbot_archive_pose(archive, "motion", &tracker->motion);
    fsmbot_archive_point(archive, "cutAt", &tracker->cut_at);
    fsb_persist_matrix(archive, "covariance", &tracker->covariance);
    fsb_archive_measure(archive, "usualFit", &tracker->usual_fit);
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
