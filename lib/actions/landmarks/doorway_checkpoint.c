// DoorwayCheckpoint sweeps for a doorway, corrects the whole pose if it knows that doorway, and
// faces it.
//
// A doorway is recognised by its place, its width and its direction, with a tolerance that grows
// with the pose's uncertainty. Its centre corrects the position, and its direction the yaw. One
// sweep makes at most one correction.
#include "actions/landmarks/landmark.h"
#include "actions/motion/sweep.h"

enum { SWEEP, MIN_WIDTH, MAX_WIDTH, DOORWAYS, MATCHES };

static const fsmbot_port ports[] = {
    FSB_SWEEP_PORT("150"),
    FSB_DOORWAY_WIDTH_PORTS,
    FSB_PORT("doorways", FSMBOT_PATH, FSMBOT_PORT_IN, NULL, 0, 0, "m",
             "Each pair of points gives the two jambs of a doorway. Without it, the action learns "
             "the doorways."),
    FSB_OUTPUT("matches", FSMBOT_NUMBER, "count",
               "It receives the number of corrections that it has made in this run."),
};

enum { COMPLETED, NOT_FOUND };

static const fsmbot_signal signals[] = {
    FSB_SIGNAL("completed", 0,
               "The robot faces a doorway, whether or not it recognised that doorway."),
    FSB_SIGNAL("notFound", FSMBOT_SIGNAL_FAILURE, "The sweep shows no doorway."),
    FSB_LOST_SIGNAL,
};

static const char bad_doorways[] = "'doorways' needs two different points for each doorway";

#define DEVIATION 0.06
#define YAW_DEVIATION (4 * FSB_DEGREE)

// How far two sightings of one doorway may differ, besides the drift between them.
#define SLACK 0.3
#define YAW_SLACK (20 * FSB_DEGREE)
#define SAME_WIDTH 0.2

typedef struct checkpoint_state {
    fsb_landmarks known; // This and the next are kept.
    double matches;
    fsb_sweep sweep;
    bool has_looked;
    double heading;
} checkpoint_state;

static void prepare(fsmbot_draft *draft) {
    const fsmbot_value doorways = fsmbot_draft_get(draft, DOORWAYS);
    if (doorways.type == FSMBOT_PATH && !fsb_are_lines(doorways))
        fsmbot_draft_report(draft, FSMBOT_SEVERITY_ERROR, DOORWAYS, "bad-value", bad_doorways);
    fsb_check_order(draft, MIN_WIDTH, MAX_WIDTH);
}

static void enter(fsmbot_context *context, void *state) {
    checkpoint_state *checkpoint = state;
    const fsmbot_value doorways = fsmbot_context_get(context, DOORWAYS);
    if (doorways.type == FSMBOT_PATH && !fsb_are_lines(doorways))
        fsmbot_context_fail(context, bad_doorways);
    fsb_sweep_begin_ahead(&checkpoint->sweep, context, SWEEP);
    fsmbot_context_set_number(context, MATCHES, checkpoint->matches);
}

// A doorway is the same from either side.
static double turn_between(double seen_yaw, double known_yaw) {
    return fsb_wrap(2 * (known_yaw - seen_yaw)) / 2;
}

static fsb_landmark between_jambs(fsmbot_point one, fsmbot_point other) {
    const fsmbot_point centre = fsb_lerp(one, other, 0.5);
    return (fsb_landmark){
        {centre.x, centre.y, fsb_bearing(one, other) + FSB_PI / 2}, fsb_distance(one, other), 0};
}

// The nearest doorway, given or else learned, that drift could have put where this one is.
static bool recognise(fsmbot_context *context, const fsb_landmarks *learned,
                      const fsb_opening *seen, fsb_landmark *found) {
    const fsmbot_value given = fsmbot_context_get(context, DOORWAYS);
    const bool is_given = given.type == FSMBOT_PATH;
    const double yaw_drift = 3 * fsb_yaw_deviation(context);
    const double farthest = SLACK + 3 * fsmbot_context_senses(context)->uncertainty +
                            yaw_drift * fsb_distance(fsb_here(context), seen->centre);
    double least = farthest;
    for (size_t i = 0; i < (is_given ? given.count / 2 : learned->count); i++) {
        const fsb_landmark doorway =
            is_given ? between_jambs(given.as.path[2 * i], given.as.path[2 * i + 1])
                     : learned->items[i];
        const double distance = fsb_distance(fsb_position(doorway.pose), seen->centre);
        if (distance < least && fabs(doorway.size - seen->width) <= SAME_WIDTH &&
            fabs(turn_between(seen->yaw, doorway.pose.yaw)) <= YAW_SLACK + yaw_drift) {
            least = distance;
            *found = doorway;
        }
    }
    return least < farthest;
}

static void correct(fsmbot_context *context, const fsb_opening *seen, const fsb_landmark *known) {
    const fsmbot_pose *pose = &fsmbot_context_senses(context)->pose;
    const double yaw_before = pose->yaw;
    fsb_correct_to(context, seen->centre, fsb_position(known->pose), DEVIATION + known->deviation);
    // Indoors, an error of a metre goes with one of about a third of a radian.
    fsmbot_context_correct_pose(context, (fsmbot_pose){0, 0, 1},
                                turn_between(seen->yaw + pose->yaw - yaw_before, known->pose.yaw),
                                YAW_DEVIATION + known->deviation / 3);
}

static bool look(fsmbot_context *context, checkpoint_state *checkpoint) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    fsb_opening seen;
    fsb_landmark known = {0};
    if (!fsb_find_doorway(&checkpoint->sweep,
                          fsmbot_context_number(context, MIN_WIDTH) - FSB_WIDTH_SLACK,
                          fsmbot_context_number(context, MAX_WIDTH) + FSB_WIDTH_SLACK, &seen))
        return false;
    checkpoint->heading = fsb_bearing(fsb_here(context), seen.centre);
    fsb_check_frame(&checkpoint->known, context);
    if (recognise(context, &checkpoint->known, &seen, &known)) {
        correct(context, &seen, &known);
        fsmbot_context_set_number(context, MATCHES, ++checkpoint->matches);
    } else {
        fsb_remember(&checkpoint->known, (fsb_landmark){{seen.centre.x, seen.centre.y, seen.yaw},
                                                        seen.width,
                                                        senses->uncertainty});
    }
    return true;
}

static int32_t step(fsmbot_context *context, void *state) {
    checkpoint_state *checkpoint = state;
    if (!fsb_sweep_step(&checkpoint->sweep, context))
        return FSMBOT_RUNNING;
    if (!checkpoint->has_looked && !look(context, checkpoint))
        return NOT_FOUND;
    checkpoint->has_looked = true;
    return fsb_turn_to(context, checkpoint->heading, FSB_DEGREE) ? COMPLETED : FSMBOT_RUNNING;
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    fsb_sweep_resume(context, &((checkpoint_state *)state)->sweep, away_ms);
}

static void move(void *state, fsmbot_pose motion) {
    checkpoint_state *checkpoint = state;
    fsb_move_sweep(&checkpoint->sweep, motion);
    checkpoint->heading += motion.yaw;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    checkpoint_state *checkpoint = state;
    (void)context;
    fsb_persist_landmarks(&checkpoint->known, archive);
    fsb_archive_measure(archive, "matches", &checkpoint->matches);
    fsb_persist_sweep(archive, "sweep", &checkpoint->sweep);
    fsmbot_archive_flag(archive, "hasLooked", &checkpoint->has_looked);
    fsb_archive_measure(archive, "heading", &checkpoint->heading);
}

const fsmbot_action fsb_doorway_checkpoint_action = {
    FSB_NAMED("DoorwayCheckpoint",
              "It sweeps for a doorway, as [FindDoorway](#finddoorway) does, and turns to face it. "
              "If it recognises the doorway, it corrects the robot's position and yaw by it."),
    FSB_PORTS(ports),
    FSB_SIGNALS(signals),
    .state_size = sizeof(checkpoint_state),
    .kept_size = offsetof(checkpoint_state, sweep),
    .needs = FSMBOT_NEEDS_PLACE | FSMBOT_NEEDS_RANGE,
    .step = step,
    .prepare = prepare,
    .enter = enter,
    .resume = resume,
    .persist = persist,
    .move = move,
};
