#include "actions/motion/sweep.h"

// A slow turn must catch up before it is asked for more.
#define MAX_LEAD (4 * FSB_SWEEP_STEP)

// Readings from places that are farther apart than this do not belong in one sweep.
#define SAME_PLACE 0.05

enum { EDGE_SAMPLES = 4 };

void fsb_sweep_begin(fsb_sweep *sweep, double middle, double arc) {
    *sweep = (fsb_sweep){.middle = middle, .arc = arc, .aim = middle - arc / 2};
}

void fsb_sweep_begin_ahead(fsb_sweep *sweep, fsmbot_context *context, size_t port) {
    fsb_sweep_begin(sweep, fsmbot_context_senses(context)->pose.yaw,
                    fsmbot_context_number(context, port) * FSB_DEGREE);
}

static void keep_sample(fsb_sweep *sweep, const fsmbot_beam *beam, double yaw) {
    FSB_ASSERT(sweep->count < FSB_MAX_SAMPLES);
    sweep->samples[sweep->count++] = (fsb_sweep_sample){
        fsb_position(beam->from), yaw, beam->distance > 0 ? beam->distance : beam->reach};
}

static void add_reading(fsb_sweep *sweep, const fsmbot_beam *beam) {
    const double yaw = sweep->aim + fsb_wrap(beam->from.yaw - sweep->aim);
    const double turned = yaw - (sweep->middle - sweep->arc / 2);
    sweep->half_angle = beam->half_angle;
    sweep->reach = beam->reach;
    sweep->aim = fsb_min(sweep->aim + FSB_SWEEP_STEP, yaw + MAX_LEAD);
    // A fast sensor gives more readings than there is room for.
    if (sweep->count == 0 || turned >= (sweep->count - 1) * FSB_SWEEP_STEP)
        keep_sample(sweep, beam, yaw);
    sweep->is_complete = turned >= sweep->arc || sweep->count == FSB_MAX_SAMPLES;
}

// It reads all that the next turn shows, and turns the body only for what lies outside that.
static void read_lidar(fsb_sweep *sweep, fsmbot_context *context) {
    const fsb_robot *robot = context->robot;
    fsmbot_context_stop(context);
    if (!sweep->is_under_way) {
        sweep->is_under_way = true;
        sweep->read_ms = robot->now_ms;
        sweep->place = fsb_here(context);
    }
    if (fsb_lidars_time(robot) <= sweep->read_ms)
        return;
    while (!sweep->is_complete) {
        const double turned = sweep->count * FSB_SWEEP_STEP;
        fsmbot_echo echo;
        sweep->aim = sweep->middle - sweep->arc / 2 + fsb_min(turned, sweep->arc);
        if (!fsb_lidar_echo(robot, NULL, sweep->aim, 0, &echo)) {
            fsb_turn_lidar_to(context, sweep->aim);
            return;
        }
        keep_sample(sweep, &echo.beam, sweep->aim + fsb_wrap(echo.beam.from.yaw - sweep->aim));
        sweep->reach = echo.beam.reach;
        sweep->is_complete = turned >= sweep->arc || sweep->count == FSB_MAX_SAMPLES;
    }
}

bool fsb_sweep_step(fsb_sweep *sweep, fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_echo *echo = fsb_main_echo(senses);
    const bool has_lidar = context->robot->lidars.count > 0;
    if (has_lidar && !sweep->is_complete)
        read_lidar(sweep, context);
    if (has_lidar || sweep->is_complete || !echo)
        return sweep->is_complete;
    if (sweep->is_under_way && echo->time_ms > sweep->read_ms) {
        sweep->read_ms = echo->time_ms;
        add_reading(sweep, &echo->beam);
    }
    const double mount = senses->robot->sensors[echo - senses->echoes].mount.yaw;
    fsmbot_context_aim(context, 0);
    if (fsb_turn_to(context, sweep->aim - mount, FSB_SWEEP_STEP) && !sweep->is_under_way) {
        sweep->is_under_way = true;
        sweep->read_ms = fsmbot_context_now(context);
        sweep->place = fsb_here(context);
    }
    return sweep->is_complete;
}

void fsb_sweep_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)away_ms;
    fsb_sweep *sweep = state;
    if (sweep->is_complete || sweep->count == 0) {
        sweep->is_under_way = false;
    } else if (fsb_distance(fsb_here(context), sweep->place) > SAME_PLACE) {
        fsb_sweep_begin(sweep, sweep->middle, sweep->arc);
    } else {
        // It turns back to its last reading before it listens again.
        sweep->aim = sweep->samples[sweep->count - 1].yaw;
        sweep->is_under_way = false;
    }
}

void fsb_move_sweep(fsb_sweep *sweep, fsmbot_pose motion) {
    sweep->middle += motion.yaw;
    sweep->aim += motion.yaw;
    sweep->place = fsb_compose_point(motion, sweep->place);
    for (int i = 0; i < sweep->count; i++) {
        sweep->samples[i].from = fsb_compose_point(motion, sweep->samples[i].from);
        sweep->samples[i].yaw += motion.yaw;
    }
}

double fsb_sweep_smooth_range(const fsb_sweep *sweep, int index) {
    double sum = 0, count = 0;
    for (int i = index - 2; i <= index + 2; i++)
        if (fsb_sweep_has(sweep, i)) {
            sum += sweep->samples[i].range;
            count++;
        }
    return sum / count;
}

// A cone goes on hearing a thing until its trailing side has passed it.
fsmbot_point fsb_sweep_edge(const fsb_sweep *sweep, int index, int way) {
    FSB_ASSERT(fsb_sweep_has(sweep, index) && fsb_sweep_has(sweep, index + way));
    const fsb_sweep_sample *last = &sweep->samples[index];
    double sum = last->range;
    int count = 1;
    for (int i = index - way; count < EDGE_SAMPLES && fsb_sweep_has(sweep, i) &&
                              fabs(sweep->samples[i].range - last->range) < FSB_EDGE_JUMP;
         i -= way, count++)
        sum += sweep->samples[i].range;
    const double yaw = (last->yaw + sweep->samples[index + way].yaw) / 2 - way * sweep->half_angle;
    return fsb_along(last->from, fsb_direction(yaw), sum / count);
}

static void persist_sample(fsmbot_archive *archive, const char *name, fsb_sweep_sample *sample) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_point(archive, "from", &sample->from);
    fsb_archive_measure(archive, "yaw", &sample->yaw);
    fsb_archive_measure(archive, "range", &sample->range);
    fsmbot_archive_end(archive);
}

void fsb_persist_sweep(fsmbot_archive *archive, const char *name, fsb_sweep *sweep) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "middle", &sweep->middle);
    fsb_archive_measure(archive, "arc", &sweep->arc);
    fsb_archive_measure(archive, "halfAngle", &sweep->half_angle);
    fsb_archive_measure(archive, "reach", &sweep->reach);
    fsb_archive_measure(archive, "aim", &sweep->aim);
    fsmbot_archive_point(archive, "place", &sweep->place);
    fsmbot_archive_flag(archive, "isUnderWay", &sweep->is_under_way);
    fsmbot_archive_flag(archive, "isComplete", &sweep->is_complete);
    fsmbot_archive_time(archive, "heardMs", &sweep->read_ms);
    FSB_ARCHIVE_INTEGER(archive, "count", sweep->count, sweep->is_complete,
                        FSB_MAX_SAMPLES - !sweep->is_complete);
    for (int i = 0; i < sweep->count; i++)
        persist_sample(archive, "sample", &sweep->samples[i]);
    fsmbot_archive_end(archive);
}

// A hallway's walls are followed between these shares of the longest range, which keeps off its end
// wall and its mouth. They must be this straight and parallel.
#define FAR_SHARE 0.92
#define NEAR_SHARE 0.6
#define WALL_ROUGHNESS 0.04
#define WALL_SKEW (15 * FSB_DEGREE)
enum { NARROWEST_SLANT = 10 }; // In samples.

typedef struct side {
    fsmbot_point centre, direction; // Away from the robot.
} side;

static double off_middle(const fsb_sweep *sweep, const fsb_opening *opening) {
    return fabs(fsb_wrap(fsb_bearing(sweep->samples[sweep->count / 2].from, opening->centre) -
                         sweep->middle));
}

typedef struct search {
    const fsb_sweep *sweep;
    double min_width, max_width;
    bool has_found;
    fsb_opening *best;
} search;

static void offer(search *s, fsb_opening opening) {
    if (opening.width < s->min_width || opening.width > s->max_width ||
        (s->has_found && off_middle(s->sweep, s->best) <= off_middle(s->sweep, &opening)))
        return;
    s->has_found = true;
    *s->best = opening;
}

// Whether a thing ends at sample `index`, going `way`. Rays that graze a wall also leap from one to
// the next, but along a line, for which the inverse of the range is about linear in the angle.
static bool is_edge(const fsb_sweep *sweep, int index, int way) {
    if (fsb_sweep_rise(sweep, index, way) < FSB_EDGE_JUMP)
        return false;
    const fsb_sweep_sample *here = &sweep->samples[index], *next = here + way;
    int back = index - way;
    while (fsb_sweep_has(sweep, back) &&
           fabs(sweep->samples[back].yaw - here->yaw) < FSB_SWEEP_STEP)
        back -= way;
    if (sweep->half_angle > 0 || !fsb_sweep_has(sweep, back))
        return true;
    const fsb_sweep_sample *before = &sweep->samples[back];
    const double slope = (1 / here->range - 1 / before->range) / (here->yaw - before->yaw);
    const double expected = 1 / here->range + slope * (next->yaw - here->yaw);
    return fabs(before->range - here->range) > here->range / 2 ||
           expected * (next->range - FSB_EDGE_JUMP) > 1;
}

// Whatever is seen through the doorway may have edges of its own, but all of it is beyond the
// jambs.
static void offer_doorways_from(search *s, int right_jamb) {
    const fsb_sweep *sweep = s->sweep;
    const fsmbot_point right = fsb_sweep_edge(sweep, right_jamb, 1);
    double nearest_beyond = HUGE_VAL;
    for (int i = right_jamb + 2; i < sweep->count; i++) {
        nearest_beyond = fsb_min(nearest_beyond, sweep->samples[i - 1].range);
        const double jambs = fsb_max(sweep->samples[right_jamb].range, sweep->samples[i].range);
        if (!is_edge(sweep, i, -1) || nearest_beyond < jambs + FSB_EDGE_JUMP / 2)
            continue;
        const fsmbot_point left = fsb_sweep_edge(sweep, i, -1);
        offer(s, (fsb_opening){fsb_lerp(right, left, 0.5),
                               fsb_wrap(fsb_bearing(right, left) - FSB_PI / 2),
                               fsb_distance(right, left)});
    }
}

bool fsb_find_doorway(const fsb_sweep *sweep, double min_width, double max_width,
                      fsb_opening *out) {
    search s = {sweep, min_width, max_width, false, out};
    for (int i = 0; i + 1 < sweep->count; i++)
        if (is_edge(sweep, i, 1))
            offer_doorways_from(&s, i);
    return s.has_found;
}

// A wall that slants away is heard by the side of the cone that is nearer to it.
static fsmbot_point grazed_point(const fsb_sweep *sweep, int index, int way) {
    const fsb_sweep_sample *sample = &sweep->samples[index];
    return fsb_along(sample->from, fsb_direction(sample->yaw + way * sweep->half_angle),
                     sample->range);
}

// The principal axis of the points from `first` to `last`. False unless they lie along it.
static bool fit_side(const fsb_sweep *sweep, int first, int last, int way, side *out) {
    const fsmbot_point origin = grazed_point(sweep, last, way);
    const double count = (last - first) * way + 1;
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int i = first; i != last; i += way) {
        const fsmbot_point p = fsb_sub(grazed_point(sweep, i, way), origin);
        x += p.x / count;
        y += p.y / count;
        xx += p.x * p.x / count;
        xy += p.x * p.y / count;
        yy += p.y * p.y / count;
    }
    xx -= x * x;
    xy -= x * y;
    yy -= y * y;
    const fsmbot_point axis = fsb_direction(fsb_atan2(2 * xy, xx - yy) / 2);
    const double sign = fsb_dot(axis, (fsmbot_point){x, y}) < 0 ? -1 : 1;
    *out = (side){{origin.x + x, origin.y + y}, {sign * axis.x, sign * axis.y}};
    const double across = (xx + yy) / 2 - sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
    return count >= 4 && across <= WALL_ROUGHNESS * WALL_ROUGHNESS;
}

static bool follow_side(const fsb_sweep *sweep, int peak, int way, side *out) {
    double top = fsb_sweep_smooth_range(sweep, peak);
    // Rays see far down a hallway, but there too few of them meet its walls.
    if (sweep->half_angle == 0 && fsb_sweep_has(sweep, peak + way * NARROWEST_SLANT))
        top = fsb_min(top, fsb_sweep_smooth_range(sweep, peak + way * NARROWEST_SLANT));
    int first = peak;
    while (fsb_sweep_has(sweep, first) && sweep->samples[first].range > FAR_SHARE * top)
        first += way;
    int last = first;
    while (fsb_sweep_has(sweep, last) && sweep->samples[last].range > NEAR_SHARE * top)
        last += way;
    return fsb_sweep_has(sweep, last) && fit_side(sweep, first, last, way, out);
}

static void offer_hallway_at(search *s, int peak) {
    side right, left;
    if (!follow_side(s->sweep, peak, -1, &right) || !follow_side(s->sweep, peak, 1, &left) ||
        fsb_dot(right.direction, left.direction) < fsb_direction(WALL_SKEW).x)
        return;
    const double yaw =
        fsb_atan2(right.direction.y + left.direction.y, right.direction.x + left.direction.x);
    offer(s, (fsb_opening){fsb_lerp(right.centre, left.centre, 0.5), yaw,
                           fsb_cross(fsb_direction(yaw), fsb_sub(left.centre, right.centre))});
}

bool fsb_find_hallway(const fsb_sweep *sweep, double min_width, double max_width,
                      fsb_opening *out) {
    search s = {sweep, min_width, max_width, false, out};
    for (int i = 1; i + 1 < sweep->count; i++) {
        const double range = fsb_sweep_smooth_range(sweep, i);
        if (range > fsb_sweep_smooth_range(sweep, i - 1) &&
            range >= fsb_sweep_smooth_range(sweep, i + 1))
            offer_hallway_at(&s, i);
    }
    return s.has_found;
}
