// MeasureObstacle finds both edges of the nearest thing ahead, and turns to face its middle.
//
// From the nearest sample of a sweep it walks each way until the range jumps. A jump outwards is an
// edge. A jump inwards means that something nearer hides the edge, and then nothing is measured.
#include "actions/motion/sweep.h"

enum { SWEEP, WIDTH, CENTRE };

static const fsmbot_port ports[] = {
    FSB_SWEEP_PORT("120"),
    FSB_OUTPUT("width", FSMBOT_NUMBER, "m", "It receives the distance between the two edges."),
    FSB_OUTPUT("centre", FSMBOT_POINT, "m", "It receives the point halfway between the two edges."),
};

enum { COMPLETED, NOT_FOUND };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0, "The obstacle is measured, and the robot faces it."),
    FSB_SIGNAL("notFound", FSMBOT_SIGNAL_FAILURE,
               "An edge lies outside the sweep, or is hidden behind something nearer."),
};

typedef struct measure_state {
    fsb_sweep sweep;
    bool is_measured;
    double bearing;
} measure_state;

_Static_assert(offsetof(measure_state, sweep) == 0,
               "fsb_sweep_resume() takes the state for a sweep");

// In the middle third of the sweep, so that a wall at the side is not taken for the obstacle.
static int nearest_ahead(const fsb_sweep *sweep) {
    int nearest = sweep->count / 2;
    for (int i = sweep->count / 3; i < sweep->count - sweep->count / 3; i++)
        if (sweep->samples[i].range < sweep->samples[nearest].range)
            nearest = i;
    return nearest;
}

// False if the thing goes on past the sweep, or behind something nearer.
static bool find_edge(const fsb_sweep *sweep, int index, int way, fsmbot_point *edge) {
    while (fsb_sweep_has(sweep, index + way) &&
           fabs(fsb_sweep_rise(sweep, index, way)) < FSB_EDGE_JUMP)
        index += way;
    if (!fsb_sweep_has(sweep, index + way) || fsb_sweep_rise(sweep, index, way) < 0)
        return false;
    *edge = fsb_sweep_edge(sweep, index, way);
    return true;
}

static void enter(fsmbot_context *context, void *state) {
    fsb_sweep_begin_ahead(&((measure_state *)state)->sweep, context, SWEEP);
    fsmbot_context_set(context, WIDTH, fsmbot_unset());
    fsmbot_context_set(context, CENTRE, fsmbot_unset());
}

static int32_t step(fsmbot_context *context, void *state) {
    measure_state *measure = state;
    const fsb_sweep *sweep = &measure->sweep;
    if (!fsb_sweep_step(&measure->sweep, context))
        return FSMBOT_RUNNING;
    if (!measure->is_measured) {
        const int nearest = nearest_ahead(sweep);
        fsmbot_point right, left;
        if (!find_edge(sweep, nearest, -1, &right) || !find_edge(sweep, nearest, 1, &left))
            return NOT_FOUND;
        const fsmbot_point centre = fsb_lerp(right, left, 0.5);
        measure->is_measured = true;
        measure->bearing = fsb_bearing(fsb_here(context), centre);
        fsmbot_context_set(context, WIDTH, fsmbot_number(fsb_distance(right, left)));
        fsmbot_context_set(context, CENTRE, fsmbot_point_value(centre));
    }
    return fsb_turn_to(context, measure->bearing, FSB_DEGREE) ? COMPLETED : FSMBOT_RUNNING;
}

static void move(void *state, fsmbot_pose motion) {
    measure_state *measure = state;
    fsb_move_sweep(&measure->sweep, motion);
    measure->bearing += motion.yaw;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    measure_state *measure = state;
    (void)context;
    fsb_persist_sweep(archive, "sweep", &measure->sweep);
    fsmbot_archive_flag(archive, "isMeasured", &measure->is_measured);
    fsb_archive_measure(archive, "bearing", &measure->bearing);
}

const fsmbot_action fsb_measure_obstacle_action = {
    FSB_NAMED("MeasureObstacle",
              "It measures the nearest obstacle ahead, and turns to face its middle.\n"
              "It takes the nearest thing in the middle third of the sweep, and finds both its "
              "edges. There must be 0.3 m of free space behind each edge, so a thin thing against "
              "a wall cannot be measured. The width is that of the outline which the robot sees, "
              "so a box that is seen from a corner gives its diagonal."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(measure_state),
    .needs = FSMBOT_NEEDS_RANGE,
    .step = step,
    .enter = enter,
    .resume = fsb_sweep_resume,
    .persist = persist,
    .move = move,
};
