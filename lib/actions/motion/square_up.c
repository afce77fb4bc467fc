// SquareUp sweeps, fits a wall to the nearest readings, and turns to face it.
//
// For a given direction of the wall, least squares gives its distance and the error of the fit. The
// direction is found by trying angles, first coarsely and then finely. A wall is accepted only if
// the error is about as small as the sensor's noise, which is estimated from the same sweep.
#include "actions/motion/sweep.h"

enum { SWEEP, YAW, DISTANCE };

static const fsmbot_port ports[] = {
    FSB_SWEEP_PORT("180"),
    FSB_OUTPUT("yawDeg", FSMBOT_NUMBER, "deg", "It receives the yaw that faces the wall."),
    FSB_OUTPUT("distance", FSMBOT_NUMBER, "m",
               "It receives the distance from the robot's centre to the wall."),
};

enum { COMPLETED, NOT_FOUND };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0, "The robot faces the wall."),
    FSB_SIGNAL("notFound", FSMBOT_SIGNAL_FAILURE, "The nearest readings do not fit a flat wall."),
};

#define FACING_TOLERANCE (0.3 * FSB_DEGREE)

// A wall may leave this much more error than the sensor's own noise.
#define NOISE_ALLOWANCE 1.4
#define ROUGHNESS 0.01

typedef struct wall {
    double normal; // The heading that faces it.
    double offset; // Along the normal, from the origin.
    double error;  // Root mean square, of the ranges.
} wall;

typedef struct stretch {
    int first, last;
} stretch;

typedef struct square_up_state {
    fsb_sweep sweep;
    bool has_wall;
    double normal;
} square_up_state;

_Static_assert(offsetof(square_up_state, sweep) == 0,
               "fsb_sweep_resume() takes the state for a sweep");

static stretch around(const fsb_sweep *sweep, double yaw, double each_way) {
    stretch s = {0, sweep->count - 1};
    while (s.first < s.last && sweep->samples[s.first].yaw < yaw - each_way)
        s.first++;
    while (s.last > s.first && sweep->samples[s.last].yaw > yaw + each_way)
        s.last--;
    return s;
}

// A cone measures the wall along whichever of its rays is nearest the normal, so the readings are
// not points on a line. The fit is therefore of the ranges that such a wall would give.
static wall wall_facing(const fsb_sweep *sweep, stretch s, double normal) {
    FSB_ASSERT(s.first >= 0 && s.first <= s.last && s.last < sweep->count);
    const fsmbot_point direction = fsb_direction(normal);
    const double base = fsb_dot(sweep->samples[s.first].from, direction);
    double weights = 0, products = 0, squares = 0;
    for (int i = s.first; i <= s.last; i++) {
        const fsb_sweep_sample *sample = &sweep->samples[i];
        const double slant = fsb_clamp(fabs(sample->yaw - normal) - sweep->half_angle, 0, 1.4);
        const double secant = 1 / fsb_direction(slant).x;
        const double range = sample->range + (fsb_dot(sample->from, direction) - base) * secant;
        weights += secant * secant;
        products += secant * range;
        squares += range * range;
    }
    const double left_over = fsb_max(squares - products * products / weights, 0);
    return (wall){normal, base + products / weights, sqrt(left_over / (s.last - s.first + 1))};
}

static wall best_wall(const fsb_sweep *sweep, stretch s, double guess, double step) {
    wall best = wall_facing(sweep, s, guess);
    for (int i = -12; i <= 12; i++) {
        const wall tried = wall_facing(sweep, s, guess + i * step);
        if (tried.error < best.error)
            best = tried;
    }
    return best;
}

// From second differences, which a smooth surface hardly adds to. Edges are left out.
static double noise_of(const fsb_sweep *sweep, stretch s) {
    double squares = 0, count = 1;
    for (int i = s.first + 1; i < s.last; i++) {
        const double back = fsb_sweep_rise(sweep, i, -1), on = fsb_sweep_rise(sweep, i, 1);
        if (fabs(back) < FSB_EDGE_JUMP && fabs(on) < FSB_EDGE_JUMP) {
            squares += (back + on) * (back + on);
            count++;
        }
    }
    return sqrt(squares / count / 6);
}

// It must fit, be heard throughout, and have been seen on both sides of its normal.
static bool is_credible(const fsb_sweep *sweep, stretch s, const wall *w) {
    const double margin = sweep->half_angle + 10 * FSB_DEGREE;
    for (int i = s.first; i <= s.last; i++)
        if (sweep->samples[i].range >= sweep->reach)
            return false;
    return sweep->samples[s.first].yaw < w->normal - margin &&
           sweep->samples[s.last].yaw > w->normal + margin &&
           w->error <= NOISE_ALLOWANCE * noise_of(sweep, s) + ROUGHNESS;
}

// A wide view gives the better angle; a narrower one leaves out a corner or a doorway.
static bool fit_wall(const fsb_sweep *sweep, double guess, wall *found) {
    for (int slant = 45; slant >= 15; slant -= 10) {
        const double each_way = sweep->half_angle + slant * FSB_DEGREE;
        *found = best_wall(sweep, around(sweep, guess, each_way), guess, 2 * FSB_DEGREE);
        const stretch s = around(sweep, found->normal, each_way);
        *found = best_wall(sweep, s, found->normal, 0.25 * FSB_DEGREE);
        if (is_credible(sweep, s, found))
            return true;
    }
    return false;
}

// The middle of the cone's width of readings that are nearest on average. It lies wholly inside the
// sweep, as the normal of a credible wall does.
static double nearest_direction(const fsb_sweep *sweep) {
    const int each_way = (int)((sweep->half_angle + 10 * FSB_DEGREE) / FSB_SWEEP_STEP);
    double least = HUGE_VAL, yaw = sweep->middle;
    for (int i = each_way; i + each_way < sweep->count; i++) {
        double sum = 0;
        for (int j = i - each_way; j <= i + each_way; j++)
            sum += sweep->samples[j].range;
        if (sum < least) {
            least = sum;
            yaw = sweep->samples[i].yaw;
        }
    }
    return yaw;
}

static void enter(fsmbot_context *context, void *state) {
    fsb_sweep_begin_ahead(&((square_up_state *)state)->sweep, context, SWEEP);
    fsmbot_context_set(context, YAW, fsmbot_unset());
    fsmbot_context_set(context, DISTANCE, fsmbot_unset());
}

static int32_t step(fsmbot_context *context, void *state) {
    square_up_state *square = state;
    if (!fsb_sweep_step(&square->sweep, context))
        return FSMBOT_RUNNING;
    if (!square->has_wall) {
        wall found;
        if (!fit_wall(&square->sweep, nearest_direction(&square->sweep), &found))
            return NOT_FOUND;
        square->has_wall = true;
        square->normal = found.normal;
        const double distance =
            found.offset - fsb_dot(fsb_here(context), fsb_direction(found.normal));
        fsmbot_context_set(context, YAW, fsmbot_number(fsb_wrap(found.normal) / FSB_DEGREE));
        fsmbot_context_set(context, DISTANCE, fsmbot_number(distance));
    }
    return fsb_turn_to(context, square->normal, FACING_TOLERANCE) ? COMPLETED : FSMBOT_RUNNING;
}

static void move(void *state, fsmbot_pose motion) {
    square_up_state *square = state;
    fsb_move_sweep(&square->sweep, motion);
    square->normal += motion.yaw;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    square_up_state *square = state;
    (void)context;
    fsb_persist_sweep(archive, "sweep", &square->sweep);
    fsmbot_archive_flag(archive, "hasWall", &square->has_wall);
    fsb_archive_measure(archive, "normal", &square->normal);
}

const fsmbot_action fsb_square_up_action = {
    FSB_NAMED(
        "SquareUp",
        "It sweeps for the nearest wall, and turns to face it squarely.\n"
        "It fits the readings, by least squares, to the ranges that a flat wall would give. The "
        "fit must be as good as the sensor's noise allows. If it is not, the action tries a "
        "narrower part of the sweep, which may leave out a corner or a doorway. The result is less "
        "accurate when the distance to the wall is only a few times the noise."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(square_up_state),
    .needs = FSMBOT_NEEDS_RANGE,
    .step = step,
    .enter = enter,
    .resume = fsb_sweep_resume,
    .persist = persist,
    .move = move,
};
