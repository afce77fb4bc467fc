#include "actions/navigation/wall_tracker.h"

// The filter's unknowns are the errors of these.
enum { X, Y, YAW, VEER, OVERTURN, AXIS, UNKNOWNS = FSB_WALL_UNKNOWNS };

enum { DIRECTIONS = 45, MAX_REFUSALS = 12 };
#define QUARTER_TURN (FSB_PI / 2)

#define FARTHEST_ECHO 3.0
#define BATCH_TRAVEL 1.5
// A longer move between two calls was not watched, as when a reflex had the wheels.
#define LONGEST_MOVE 0.5

// Two echoes speak for a wall if they are this near to one line, and this far apart along it.
#define WALL_WIDTH 0.06F
#define LEAST_SPAN 0.3F
// A wall that is met at a flatter angle than this, from the cone's edge, gives no exact range.
#define FLATTEST (50 * FSB_DEGREE)

// A direction is clear if it has this many votes, and this many times the mean. Its deviation is
// the third, divided by what its prominence has above 1.5.
#define LEAST_VOTES 20
#define PROMINENCE 2.8
#define DEVIATION (9 * FSB_DEGREE)
#define UNSURE (5 * FSB_DEGREE)
#define GATE 2.5 // In deviations.

#define LEAST_WALL_VOTES 4.0F
#define SAME_WALL 0.55
#define WALL_DEVIATION 0.06

#define WHEEL_DEVIATION 0.015 // Of a wheel's size, as a share.
// What the position may be off after a metre. It is generous, as the kept walls count as exact.
#define SLIP 0.05

void fsb_walls_add_echo(fsb_wall_tracker *tracker, const fsmbot_beam *beam) {
    if (beam->distance <= 0 || beam->distance > FARTHEST_ECHO || tracker->count == FSB_KEPT_ECHOES)
        return;
    // One that repeats another says nothing new.
    for (uint32_t i = 0; i < tracker->count; i++)
        if (fabs(tracker->echoes[i].x - beam->from.x) + fabs(tracker->echoes[i].y - beam->from.y) <
                0.03 &&
            fabs(fsb_wrap(tracker->echoes[i].yaw - beam->from.yaw)) < 0.1)
            return;
    tracker->echoes[tracker->count++] =
        (fsb_kept_echo){(float)beam->from.x, (float)beam->from.y, (float)beam->from.yaw,
                        (float)beam->half_angle, (float)beam->distance};
}

// Where the echoes would have come from, had they all come from walls that lie across one
// direction.
typedef struct wall_view {
    float across[FSB_KEPT_ECHOES], along[FSB_KEPT_ECHOES];
    uint32_t count;
} wall_view;

// A wall gives its echo from the part of the cone that faces it most squarely.
static void view_walls(const fsb_wall_tracker *tracker, double normal, wall_view *view) {
    const fsmbot_point facing = fsb_direction(normal);
    view->count = 0;
    for (const fsb_kept_echo *echo = tracker->echoes; echo < tracker->echoes + tracker->count;
         echo++) {
        const double off = fsb_wrap(echo->yaw - normal);
        const double slant = off - fsb_clamp(off, -echo->half_angle, echo->half_angle);
        if (fabs(slant) > FLATTEST)
            continue;
        const fsmbot_point from = {echo->x, echo->y}, way = fsb_direction(slant);
        view->across[view->count] = (float)(fsb_dot(facing, from) + echo->range * way.x);
        view->along[view->count++] = (float)(fsb_cross(facing, from) + echo->range * way.y);
    }
}

// The votes of the echoes before `end` for a wall through echo `i`.
static float votes_with(const wall_view *view, uint32_t i, uint32_t end) {
    float votes = 0;
    for (uint32_t j = 0; j < end; j++) {
        const float miss = (view->across[i] - view->across[j]) / WALL_WIDTH,
                    span = fabsf(view->along[i] - view->along[j]);
        if (miss * miss < 1 && span > LEAST_SPAN)
            votes += (1 - miss * miss) * (span < 1 ? span : 1);
    }
    return votes;
}

static double votes_for_walls(const fsb_wall_tracker *tracker, double normal) {
    wall_view view;
    view_walls(tracker, normal, &view);
    double votes = 0;
    for (uint32_t i = 1; i < view.count; i++)
        votes += votes_with(&view, i, i);
    return votes;
}

// The best wall across that direction. False if there is no good one.
static bool find_wall(const fsb_wall_tracker *tracker, double normal, fsb_kept_wall *wall) {
    wall_view view;
    view_walls(tracker, normal, &view);
    float most = LEAST_WALL_VOTES, across = 0, low = HUGE_VALF, high = -HUGE_VALF, sum = 0,
          count = 0;
    for (uint32_t i = 0; i < view.count; i++) {
        const float votes = votes_with(&view, i, view.count);
        across = votes > most ? view.across[i] : across;
        most = votes > most ? votes : most;
    }
    for (uint32_t i = 0; i < view.count && most > LEAST_WALL_VOTES; i++)
        if (fabsf(view.across[i] - across) < WALL_WIDTH) {
            sum += view.across[i];
            count++;
            low = view.along[i] < low ? view.along[i] : low;
            high = view.along[i] > high ? view.along[i] : high;
        }
    if (count == 0)
        return false;
    const fsmbot_point at =
        fsb_rotate((fsmbot_point){sum / count, (low + high) / 2}, fsb_direction(normal));
    *wall = (fsb_kept_wall){(float)at.x, (float)at.y, (high - low) / 2, 0};
    return true;
}

// Of the heading against the building's walls.
static double heading_variance(const fsb_wall_tracker *tracker) {
    return fabs(tracker->covariance[YAW][YAW] + tracker->covariance[AXIS][AXIS] -
                2 * tracker->covariance[YAW][AXIS]);
}

bool fsb_walls_is_unsure(const fsb_wall_tracker *tracker) {
    return !tracker->has_axis || heading_variance(tracker) > UNSURE * UNSURE;
}

void fsb_walls_end_batch(fsb_wall_tracker *tracker) {
    tracker->is_due = true;
}

// False if no direction stands out. Of several, it prefers one that is near to the axis.
static bool find_direction(const fsb_wall_tracker *tracker, double *direction, double *deviation) {
    double votes[DIRECTIONS] = {0}, total = 0, most = 0;
    const double spread = tracker->has_axis ? 8 * heading_variance(tracker) + 0.01 : HUGE_VAL;
    int32_t best = 0;
    for (int32_t i = 0; i < DIRECTIONS; i++) {
        for (int32_t side = 0; side < 4; side++)
            votes[i] += votes_for_walls(tracker, (side + (double)i / DIRECTIONS) * QUARTER_TURN);
        total += votes[i];
        const double off = fsb_wrap(4 * (i * QUARTER_TURN / DIRECTIONS - tracker->axis)) / 4;
        const double merit = votes[i] / (1 + off * off / spread);
        best = merit > most ? i : best;
        most = fsb_max(most, merit);
    }
    // The merit's peak lies a little nearer to the axis than that of the votes.
    for (int32_t way = 1; way < DIRECTIONS; way += DIRECTIONS - 2)
        while (votes[(best + way) % DIRECTIONS] > votes[best])
            best = (best + way) % DIRECTIONS;
    const double before = votes[(best + DIRECTIONS - 1) % DIRECTIONS],
                 after = votes[(best + 1) % DIRECTIONS];
    const double shift = (after - before) / fsb_max(4 * votes[best] - 2 * (before + after), 1e-9);
    *direction = (best + shift) * QUARTER_TURN / DIRECTIONS;
    const double prominence = votes[best] * DIRECTIONS / fsb_max(total, 1);
    *deviation = DEVIATION / fsb_max(prominence - 1.5, 0.1);
    return votes[best] >= LEAST_VOTES && prominence >= PROMINENCE;
}

// The error of `to` grows by `factor` times that of `from`.
static void pass_on(fsb_wall_tracker *tracker, int from, int to, double factor) {
    for (int i = 0; i < UNKNOWNS; i++)
        tracker->covariance[to][i] += factor * tracker->covariance[from][i];
    for (int i = 0; i < UNKNOWNS; i++)
        tracker->covariance[i][to] += factor * tracker->covariance[i][from];
}

static fsmbot_pose predict(fsb_wall_tracker *tracker, const fsmbot_robot *robot, fsmbot_pose pose) {
    const fsmbot_pose move = fsb_relative(tracker->pose, pose);
    const double rolled = fabs(move.x) + fabs(move.yaw) * robot->track / 2,
                 drift = robot->odometry_drift / robot->track;
    pass_on(tracker, YAW, X, tracker->pose.y - pose.y);
    pass_on(tracker, YAW, Y, pose.x - tracker->pose.x);
    pass_on(tracker, VEER, YAW, move.x);
    pass_on(tracker, OVERTURN, YAW, move.yaw);
    tracker->covariance[YAW][YAW] += 2 * drift * drift * rolled;
    tracker->covariance[X][X] += SLIP * SLIP * rolled;
    tracker->covariance[Y][Y] += SLIP * SLIP * rolled;
    tracker->travel += fabs(move.x);
    if (fabs(move.x) + fabs(move.y) > LONGEST_MOVE)
        tracker->travel = tracker->count = 0;
    pose.yaw = fsb_wrap(pose.yaw - tracker->veer * move.x - tracker->overturn * move.yaw);
    return pose;
}

static void forget_axis(fsb_wall_tracker *tracker, double direction) {
    for (int i = 0; i < UNKNOWNS; i++)
        tracker->covariance[i][AXIS] = tracker->covariance[AXIS][i] = i == AXIS;
    tracker->axis = direction;
    tracker->has_axis = true;
    tracker->wall_count = 0;
}

// False, with no change, if the surprise is too great.
static bool update(fsb_wall_tracker *tracker, fsmbot_pose *pose, const double sees[UNKNOWNS],
                   double surprise, double deviation) {
    double shared[UNKNOWNS] = {0}, variance = deviation * deviation;
    for (int i = 0; i < UNKNOWNS; i++) {
        for (int j = 0; j < UNKNOWNS; j++)
            shared[i] += tracker->covariance[i][j] * sees[j];
        variance += sees[i] * shared[i];
    }
    if (!(surprise * surprise <= GATE * GATE * variance && variance > 0))
        return false;
    for (int i = 0; i < UNKNOWNS; i++)
        for (int j = 0; j < UNKNOWNS; j++)
            tracker->covariance[i][j] -= shared[i] * shared[j] / variance;
    const double gain = surprise / variance;
    tracker->veer += gain * shared[VEER];
    tracker->overturn += gain * shared[OVERTURN];
    tracker->axis -= gain * shared[AXIS];
    *pose = (fsmbot_pose){pose->x - gain * shared[X], pose->y - gain * shared[Y],
                          fsb_wrap(pose->yaw - gain * shared[YAW])};
    return true;
}

// The batch was taken around `before`, which has been corrected to `pose` since.
static void meet_wall(fsb_wall_tracker *tracker, fsmbot_pose before, fsmbot_pose *pose,
                      fsb_kept_wall wall) {
    const fsmbot_point at =
        fsb_position(fsb_compose(*pose, fsb_relative(before, (fsmbot_pose){wall.x, wall.y, 0})));
    const fsmbot_point facing = fsb_direction(tracker->axis + wall.side * QUARTER_TURN);
    double least = HUGE_VAL;
    for (const fsb_kept_wall *old = tracker->walls; old < tracker->walls + tracker->wall_count;
         old++) {
        const fsmbot_point off = fsb_sub(at, (fsmbot_point){old->x, old->y});
        if (old->side == wall.side && fabs(fsb_dot(facing, off)) < fabs(least) &&
            fabs(fsb_cross(facing, off)) < old->half_length + wall.half_length / 2)
            least = fsb_dot(facing, off);
    }
    const double sees[UNKNOWNS] = {[X] = facing.x,
                                   [Y] = facing.y,
                                   [YAW] = fsb_cross(fsb_sub(at, fsb_position(*pose)), facing)};
    if (fabs(least) < SAME_WALL)
        update(tracker, pose, sees, least, WALL_DEVIATION);
    else if (tracker->wall_count < FSB_KEPT_WALLS)
        tracker->walls[tracker->wall_count++] =
            (fsb_kept_wall){(float)at.x, (float)at.y, wall.half_length, wall.side};
}

// The direction holds for the middle of the batch.
static fsmbot_pose use_batch(fsb_wall_tracker *tracker, fsmbot_pose before) {
    double direction, deviation;
    if (!find_direction(tracker, &direction, &deviation))
        return before;
    if (!tracker->has_axis || tracker->refusals == MAX_REFUSALS)
        forget_axis(tracker, direction);
    const double sees[UNKNOWNS] = {[YAW] = 1, [VEER] = -tracker->travel / 2, [AXIS] = -1};
    const double surprise = fsb_wrap(4 * (direction - tracker->axis)) / 4,
                 seen = tracker->axis + surprise;
    fsmbot_pose pose = before;
    tracker->refusals =
        update(tracker, &pose, sees, surprise, deviation) ? 0 : tracker->refusals + 1;
    for (int32_t side = 0; side < 4 && tracker->refusals == 0; side++) {
        fsb_kept_wall wall;
        if (find_wall(tracker, seen + side * QUARTER_TURN, &wall)) {
            wall.side = (float)side;
            meet_wall(tracker, before, &pose, wall);
        }
    }
    return pose;
}

fsmbot_pose fsb_walls_correct(fsb_wall_tracker *tracker, const fsmbot_robot *robot,
                              fsmbot_pose pose) {
    if (!tracker->has_begun) {
        tracker->has_begun = true;
        tracker->pose = pose;
        tracker->covariance[VEER][VEER] =
            2 * WHEEL_DEVIATION * WHEEL_DEVIATION / (robot->track * robot->track);
        tracker->covariance[OVERTURN][OVERTURN] = WHEEL_DEVIATION * WHEEL_DEVIATION;
    }
    pose = predict(tracker, robot, pose);
    if (tracker->is_due || tracker->travel >= BATCH_TRAVEL || tracker->count == FSB_KEPT_ECHOES) {
        pose = use_batch(tracker, pose);
        tracker->is_due = false;
        tracker->travel = tracker->count = 0;
    }
    return tracker->pose = pose;
}

void fsb_persist_walls(fsmbot_archive *archive, fsb_wall_tracker *tracker) {
    fsmbot_archive_begin(archive, "tracker");
    fsmbot_archive_flag(archive, "hasBegun", &tracker->has_begun);
    fsmbot_archive_flag(archive, "hasAxis", &tracker->has_axis);
    fsmbot_archive_flag(archive, "isDue", &tracker->is_due);
    fsmbot_archive_pose(archive, "pose", &tracker->pose);
    fsb_archive_measure(archive, "axis", &tracker->axis);
    fsb_archive_measure(archive, "veer", &tracker->veer);
    fsb_archive_measure(archive, "overturn", &tracker->overturn);
    for (int i = 0; i < UNKNOWNS * UNKNOWNS; i++)
        fsb_archive_measure(archive, "covariance",
                            &tracker->covariance[i / UNKNOWNS][i % UNKNOWNS]);
    FSB_ARCHIVE_INTEGER(archive, "refusals", tracker->refusals, 0, MAX_REFUSALS);
    FSB_ARCHIVE_INTEGER(archive, "count", tracker->count, 0, FSB_KEPT_ECHOES);
    fsb_archive_array(archive, "echoes", FSB_FIELD_WORDS32, tracker->echoes,
                      tracker->count * sizeof *tracker->echoes / sizeof(float));
    for (const fsb_kept_echo *echo = tracker->echoes; echo < tracker->echoes + tracker->count;
         echo++)
        fsb_archive_check(archive, "echoes",
                          fsb_is_sane_pose((fsmbot_pose){echo->x, echo->y, echo->yaw}) &&
                              fsb_is_sane_point((fsmbot_point){echo->half_angle, echo->range}));
    fsb_archive_measure(archive, "travel", &tracker->travel);
    FSB_ARCHIVE_INTEGER(archive, "wallCount", tracker->wall_count, 0, FSB_KEPT_WALLS);
    fsb_archive_array(archive, "walls", FSB_FIELD_WORDS32, tracker->walls,
                      tracker->wall_count * sizeof *tracker->walls / sizeof(float));
    fsmbot_archive_end(archive);
}
