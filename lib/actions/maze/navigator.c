#include "actions/maze/navigator.h"

#define ARRIVED 0.001

// Standard deviations of the place of a line, as shares of its width.
#define EDGE_DEVIATION 0.15
#define CROSSING_DEVIATION 0.1

// How far each way from where it should be a line is sought.
#define SEARCH_ANGLE (70 * FSB_DEGREE)

// A scan goes a little past a full turn, to finish the line that it began on.
#define SCAN_ANGLE (385 * FSB_DEGREE)

enum { MAX_RETRIES = 3 };

void fsb_navigator_begin(fsb_navigator *navigator) {
    *navigator = (fsb_navigator){.way = FSB_NORTH};
    fsb_locator_begin(&navigator->locator, FSB_ODOMETRY_SCALE);
}

// `point` from the centre of the cell, with x along `way` and y to its left.
static fsmbot_point seen_along(const fsb_navigator *navigator, fsb_way way, fsmbot_point point) {
    const fsmbot_point ahead = fsb_way_vector(way), offset = fsb_sub(point, navigator->centre);
    return (fsmbot_point){fsb_dot(ahead, offset), fsb_cross(ahead, offset)};
}

static fsmbot_point axle_along(const fsb_navigator *navigator, fsb_way way) {
    return seen_along(navigator, way, fsb_position(navigator->locator.pose));
}

static double angle_to(const fsb_navigator *navigator, fsb_way way, double beyond) {
    return fsb_wrap(fsb_way_angle(way) + beyond - navigator->locator.pose.yaw);
}

static void begin_sweep(fsb_navigator *navigator, fsb_line_robot *robot, fsb_manoeuvre manoeuvre,
                        double angle) {
    navigator->manoeuvre = manoeuvre;
    navigator->sweep = (fsb_crossing){.angle_left = fabs(angle)};
    fsmbot_pilot_steer(&robot->pilot, angle > 0 ? FSB_SPIN : -FSB_SPIN);
}

static void begin_rotation(fsb_navigator *navigator, fsb_line_robot *robot, fsb_manoeuvre manoeuvre,
                           double angle) {
    navigator->manoeuvre = manoeuvre;
    fsmbot_pilot_rotate(&robot->pilot, angle);
}

static void begin_scan(fsb_navigator *navigator, fsb_line_robot *robot) {
    navigator->exits = 0;
    begin_sweep(navigator, robot, FSB_SCANNING, SCAN_ANGLE);
}

static void begin_seeking(fsb_navigator *navigator, fsb_line_robot *robot) {
    const double angle = angle_to(navigator, navigator->next.way, 0);
    begin_sweep(navigator, robot, FSB_SEEKING, angle + copysign(SEARCH_ANGLE, angle));
}

static void begin_facing(fsb_navigator *navigator, fsb_line_robot *robot) {
    const fsb_way way = navigator->next.way;
    const double aside = robot->settings.line_width / 2 - axle_along(navigator, way).y;
    const double sine = fsb_clamp(aside / robot->settings.sensor_offset, -0.9, 0.9);
    begin_rotation(navigator, robot, FSB_FACING,
                   angle_to(navigator, way, fsb_atan2(sine, sqrt(1 - sine * sine))));
}

static void begin_driving(fsb_navigator *navigator, fsb_line_robot *robot) {
    navigator->manoeuvre = FSB_DRIVING;
    navigator->way = navigator->next.way;
    navigator->centre = fsb_along(navigator->centre, fsb_way_vector(navigator->way),
                                  navigator->next.cells * robot->settings.cell_size);
    navigator->next.cells = 0;
    navigator->blind_travel = 0;
    fsmbot_pid_reset(&robot->steering);
}

void fsb_navigator_scan(fsb_navigator *navigator, fsb_line_robot *robot) {
    FSB_ASSERT(navigator->manoeuvre == FSB_STANDING);
    navigator->retries = 0;
    begin_scan(navigator, robot);
}

void fsb_navigator_drive(fsb_navigator *navigator, fsb_line_robot *robot, fsb_leg leg) {
    FSB_ASSERT(navigator->manoeuvre == FSB_STANDING);
    navigator->next = leg;
    navigator->retries = 0;
    if (navigator->has_scanned || leg.way == navigator->way)
        begin_facing(navigator, robot);
    else
        begin_seeking(navigator, robot);
    navigator->has_scanned = navigator->has_seen_goal = false;
}

// How far `point` is from the cell's line along `way`, in standard deviations.
static double deviations_from_line(const fsb_navigator *navigator, const fsb_line_robot *robot,
                                   fsb_way way, fsmbot_point point) {
    const double deviation =
        fsb_locator_deviation(&navigator->locator, point, fsb_way_vector(fsb_turned(way, 1)));
    return fabs(seen_along(navigator, way, point).y) /
           (deviation + CROSSING_DEVIATION * robot->settings.line_width);
}

// After a long straight the robot is unsure how far it has come, and may meet a branch well ahead
// or behind. So the nearest right angle will not do.
static fsb_way way_of_crossing(const fsb_navigator *navigator, const fsb_line_robot *robot,
                               fsmbot_point middle) {
    const bool is_between_cells = navigator->manoeuvre == FSB_SEEKING && navigator->next.cells == 0;
    if (is_between_cells)
        return navigator->way;
    const fsmbot_point first = seen_along(navigator, navigator->way, navigator->sweep.first);
    const fsmbot_point last = seen_along(navigator, navigator->way, navigator->sweep.last);
    if (fsb_max(fabs(first.y), fabs(last.y)) > 1.5 * robot->settings.line_width &&
        deviations_from_line(navigator, robot, fsb_turned(navigator->way, 1), middle) <
            deviations_from_line(navigator, robot, navigator->way, middle))
        return fsb_turned(navigator->way, first.y + last.y > 0 ? 1 : 3);
    return fsb_turned(navigator->way, first.x > axle_along(navigator, navigator->way).x ? 0 : 2);
}

// The way of the line that the sensor has just crossed, if it has.
static fsb_way watch_sweep(fsb_navigator *navigator, const fsb_line_robot *robot) {
    fsb_crossing *sweep = &navigator->sweep;
    sweep->angle_left -= fabs(robot->turn) * navigator->locator.turn_scale;
    if (robot->floor_share < 0.5 && sweep->has_seen_floor) {
        sweep->last = fsb_line_robot_sensor_at(robot, navigator->locator.pose);
        sweep->first = sweep->is_on_line ? sweep->first : sweep->last;
        sweep->is_on_line = true;
    }
    if (robot->floor_share < 0.75)
        return FSB_NO_WAY;
    const bool has_crossed = sweep->is_on_line;
    sweep->is_on_line = false;
    sweep->has_seen_floor = true;
    const double width = robot->settings.line_width,
                 length = fsb_distance(sweep->first, sweep->last);
    if (!has_crossed || length < width / 4)
        return FSB_NO_WAY;
    const fsmbot_point middle = fsb_lerp(sweep->first, sweep->last, 0.5);
    const fsb_way way = way_of_crossing(navigator, robot, middle);
    // A long crossing is a slanting one, or takes in two lines.
    fsb_locator_correct(&navigator->locator, middle, fsb_way_vector(fsb_turned(way, 1)),
                        -seen_along(navigator, way, middle).y,
                        CROSSING_DEVIATION * width + fsb_max(length - width, 0) / 2);
    return way;
}

static fsb_line_progress stand(fsb_navigator *navigator, fsb_line_robot *robot) {
    navigator->manoeuvre = FSB_STANDING;
    fsmbot_pilot_stop(&robot->pilot);
    return FSB_THERE;
}

static fsb_line_progress scan(fsb_navigator *navigator, fsb_line_robot *robot) {
    const fsb_way crossed = watch_sweep(navigator, robot);
    if (crossed != FSB_NO_WAY)
        navigator->exits |= (uint8_t)(1U << crossed);
    if (navigator->sweep.angle_left > (navigator->sweep.is_on_line ? -SEARCH_ANGLE : 0))
        return FSB_UNDER_WAY;
    if (fabs(axle_along(navigator, navigator->way).x) < robot->settings.sensor_offset / 3) {
        navigator->has_scanned = true;
        return stand(navigator, robot);
    }
    begin_rotation(navigator, robot, FSB_SQUARING, angle_to(navigator, navigator->way, 0));
    return ++navigator->retries > MAX_RETRIES ? FSB_LINE_LOST : FSB_UNDER_WAY;
}

static fsb_line_progress seek(fsb_navigator *navigator, fsb_line_robot *robot) {
    if (watch_sweep(navigator, robot) == navigator->next.way)
        begin_facing(navigator, robot);
    else if (navigator->sweep.angle_left <= 0)
        return FSB_LINE_LOST;
    return FSB_UNDER_WAY;
}

// Near the centre of a cell the sensor may be on a branch, on the marker or past the line's end.
static bool is_on_plain_line(const fsb_navigator *navigator, const fsb_line_robot *robot,
                             fsmbot_point sensor) {
    const double along = seen_along(navigator, navigator->way, sensor).x;
    const double cell = robot->settings.cell_size, width = robot->settings.line_width;
    const double deviation =
        fsb_locator_deviation(&navigator->locator, sensor, fsb_way_vector(navigator->way));
    return along < 0 &&
           fabs(along - cell * floor(along / cell + 0.5)) > 2 * width + fsb_min(deviation, width);
}

static void watch_edge(fsb_navigator *navigator, const fsb_line_robot *robot, fsmbot_point sensor,
                       double expected_offset) {
    const double spot = robot->settings.spot_radius;
    double offset = (2 * robot->floor_share - 1) * spot;
    if (fabs(robot->smoothed_share - 0.5) < 0.35) {
        navigator->blind_travel = 0;
    } else {
        // All line means at least a spot to the right of the edge. All floor could be either side.
        navigator->blind_travel += fabs(robot->advance);
        offset = -spot;
        if (robot->smoothed_share > 0.5 || expected_offset < offset)
            return;
    }
    fsb_locator_correct(&navigator->locator, sensor, fsb_way_vector(fsb_turned(navigator->way, 1)),
                        offset - expected_offset, EDGE_DEVIATION * robot->settings.line_width);
}

// It steers by the locator, not by the reading, so it holds its course across a junction.
static fsb_line_progress drive(fsb_navigator *navigator, fsb_line_robot *robot) {
    const fsb_line_settings *settings = &robot->settings;
    const double distance_left = -axle_along(navigator, navigator->way).x;
    if (distance_left < ARRIVED)
        return stand(navigator, robot);
    const fsmbot_point sensor = fsb_line_robot_sensor_at(robot, navigator->locator.pose);
    const fsmbot_point place = seen_along(navigator, navigator->way, sensor);
    const double offset = place.y - settings->line_width / 2;
    navigator->has_seen_goal |=
        fsb_line_robot_sees_goal(robot) && place.x > -settings->cell_size / 2;
    if (is_on_plain_line(navigator, robot, sensor))
        watch_edge(navigator, robot, sensor, offset);
    if (navigator->blind_travel > 2 * settings->line_width) {
        fsb_locator_unsettle(&navigator->locator);
        begin_rotation(navigator, robot, FSB_TURNING_ASIDE,
                       angle_to(navigator, navigator->way, SEARCH_ANGLE));
        return ++navigator->retries > MAX_RETRIES ? FSB_LINE_LOST : FSB_UNDER_WAY;
    }
    fsb_line_robot_steer(robot, offset / settings->line_width,
                         sqrt(2 * settings->deceleration * distance_left));
    return FSB_UNDER_WAY;
}

static void follow_pilot_move(fsb_navigator *navigator, fsb_line_robot *robot) {
    switch (navigator->manoeuvre) {
    case FSB_SQUARING:
        navigator->manoeuvre = FSB_CENTRING;
        fsmbot_pilot_travel(&robot->pilot, -axle_along(navigator, navigator->way).x);
        break;
    case FSB_CENTRING: begin_scan(navigator, robot); break;
    case FSB_TURNING_ASIDE: begin_seeking(navigator, robot); break;
    default: begin_driving(navigator, robot); break;
    }
}

fsb_line_progress fsb_navigator_step(fsb_navigator *navigator, fsb_line_robot *robot) {
    fsb_locator_move(&navigator->locator, robot->advance, robot->turn);
    switch (navigator->manoeuvre) {
    case FSB_STANDING: return FSB_THERE;
    case FSB_SCANNING: return scan(navigator, robot);
    case FSB_SEEKING: return seek(navigator, robot);
    case FSB_DRIVING: return drive(navigator, robot);
    default:
        if (!robot->pilot.is_moving)
            follow_pilot_move(navigator, robot);
        return FSB_UNDER_WAY;
    }
}

static void persist_locator(fsmbot_archive *archive, const char *name, fsb_locator *locator) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_pose(archive, "pose", &locator->pose);
    fsb_archive_measure(archive, "yield", &locator->scale);
    fsb_archive_measure(archive, "turnYield", &locator->turn_scale);
    fsb_archive_measure(archive, "veer", &locator->veer);
    fsb_archive_array(archive, "covariance", FSB_FIELD_NUMBERS, locator->covariance,
                      sizeof locator->covariance / sizeof(double));
    fsmbot_archive_end(archive);
}

static void persist_crossing(fsmbot_archive *archive, const char *name, fsb_crossing *sweep) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "angleLeft", &sweep->angle_left);
    fsmbot_archive_flag(archive, "hasSeenFloor", &sweep->has_seen_floor);
    fsmbot_archive_flag(archive, "isOnLine", &sweep->is_on_line);
    fsmbot_archive_point(archive, "first", &sweep->first);
    fsmbot_archive_point(archive, "last", &sweep->last);
    fsmbot_archive_end(archive);
}

void fsb_persist_navigator(fsmbot_archive *archive, const char *name, fsb_navigator *navigator) {
    fsmbot_archive_begin(archive, name);
    persist_locator(archive, "locator", &navigator->locator);
    FSB_ARCHIVE_INTEGER(archive, "manoeuvre", navigator->manoeuvre, FSB_STANDING, FSB_DRIVING);
    fsmbot_archive_point(archive, "centre", &navigator->centre);
    FSB_ARCHIVE_INTEGER(archive, "way", navigator->way, FSB_NORTH, FSB_NO_WAY);
    fsb_persist_leg(archive, "next", &navigator->next);
    persist_crossing(archive, "sweep", &navigator->sweep);
    fsb_archive_measure(archive, "blindTravel", &navigator->blind_travel);
    FSB_ARCHIVE_INTEGER(archive, "retries", navigator->retries, 0, UINT32_MAX);
    fsmbot_archive_flag(archive, "hasScanned", &navigator->has_scanned);
    FSB_ARCHIVE_INTEGER(archive, "exits", navigator->exits, 0, 15);
    fsmbot_archive_flag(archive, "hasSeenGoal", &navigator->has_seen_goal);
    fsmbot_archive_end(archive);
}
