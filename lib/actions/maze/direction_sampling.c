#include "actions/maze/direction_sampling.h"

// Lines run along the axes, so a steady slant is the drift of odometry. It is taken out over
// about this many cells.
#define STRAIGHTENING_CELLS 1.0

fsmbot_point fsb_sampler_step_to(const fsb_sampler *sampler, fsmbot_point point) {
    const fsmbot_point step =
        fsb_rotate(fsb_sub(point, sampler->latest), fsb_direction(-sampler->north));
    return (fsmbot_point){step.x * FSB_ODOMETRY_SCALE, step.y * FSB_ODOMETRY_SCALE};
}

static void add_sample(fsb_sampler *sampler, const fsb_line_settings *settings, fsmbot_point mean) {
    sampler->step = fsb_sampler_step_to(sampler, mean);
    sampler->latest = mean;
    const fsb_way way = fsb_way_of(sampler->step);
    sampler->agreeing = way == sampler->way ? sampler->agreeing + 1 : 1;
    sampler->way = way;
    if (sampler->agreeing > 1)
        sampler->north += fsb_cross(fsb_way_vector(way), sampler->step) /
                          (STRAIGHTENING_CELLS * settings->cell_size);
}

bool fsb_sampler_read(fsb_sampler *sampler, const fsb_line_robot *robot) {
    if (robot->now_ms < sampler->next_reading_ms)
        return false;
    // A step that comes a little late must not make the next one too early to count.
    const int64_t interval = robot->settings.reading_interval_ms;
    sampler->next_reading_ms = robot->now_ms + interval - (interval ? robot->now_ms % interval : 0);
    sampler->sum = fsb_along(sampler->sum, fsb_line_robot_sensor_at(robot, robot->pilot.pose), 1);
    if (++sampler->readings < robot->settings.readings_per_sample)
        return false;
    add_sample(
        sampler, &robot->settings,
        (fsmbot_point){sampler->sum.x / sampler->readings, sampler->sum.y / sampler->readings});
    sampler->readings = 0;
    sampler->sum = (fsmbot_point){0, 0};
    return true;
}

void fsb_sampler_interrupt(fsb_sampler *sampler) {
    sampler->readings = sampler->agreeing = 0;
    sampler->sum = (fsmbot_point){0, 0};
}

// A follower goes along each line of the largest maze at most once each way.
enum { MAX_MOVES = 4 * FSMBOT_MAX_ROUTE_CELLS };

// A move to a cell of the route undoes all that came after that cell. This removes a U-turn
// whichever way it points and however deep it is, and leaves a real bend of that shape alone.
static void add_move(fsb_trail *trail, fsb_route_cells *route, fsb_way way) {
    FSB_ASSERT(route->count > 0 && route->count <= FSMBOT_MAX_ROUTE_CELLS);
    if (trail->moves == 0)
        trail->first_move = way;
    else if ((route->count == 1 && way == trail->first_move) || trail->moves == MAX_MOVES)
        trail->is_endless = true;
    trail->moves++;
    const fsmbot_point cell = fsb_along(route->cells[route->count - 1], fsb_way_vector(way), 1);
    uint32_t index = 0;
    while (index < route->count && fsb_distance_squared(route->cells[index], cell) > 0)
        index++;
    if (index == FSMBOT_MAX_ROUTE_CELLS) {
        trail->is_endless = true;
        return;
    }
    route->cells[index] = cell;
    route->count = index + 1;
}

// A run too short to reach a cell, such as the one across the end of a line, makes no move.
void fsb_trail_close(fsb_trail *trail, fsb_route_cells *route) {
    const fsmbot_point ahead = fsb_way_vector(trail->way);
    double length = fsb_dot(trail->surplus, ahead);
    while (length > 0.5 && !trail->is_endless) {
        add_move(trail, route, trail->way);
        length--;
        // The robot was on a line, so whatever led to the side of it was error.
        trail->surplus = (fsmbot_point){ahead.x * length, ahead.y * length};
    }
}

void fsb_trail_add(fsb_trail *trail, fsb_route_cells *route, fsb_way way, double length) {
    if (way == FSB_NO_WAY)
        return;
    if (way != trail->way)
        fsb_trail_close(trail, route);
    trail->way = way;
    trail->surplus = fsb_along(trail->surplus, fsb_way_vector(way), length);
}

void fsb_route_follower_begin(fsb_route_follower *route_follower, const fsb_legs *legs,
                              uint32_t agreeing_samples, uint32_t settling_samples) {
    FSB_ASSERT(legs->count > 0);
    *route_follower = (fsb_route_follower){.agreeing_samples = agreeing_samples,
                                           .settling_samples = settling_samples,
                                           .phase = FSB_NEARING_JUNCTION,
                                           .wanted = legs->items[0].way};
}

static void rotate_to(const fsb_route_follower *route_follower, fsb_line_robot *robot,
                      double heading) {
    fsmbot_pilot_rotate(&robot->pilot,
                        fsb_wrap(heading + route_follower->sampler.north - robot->pilot.pose.yaw));
}

static void go_on_turning(fsb_route_follower *route_follower, fsb_line_robot *robot) {
    if (route_follower->phase == FSB_AIMING_AT_JUNCTION) {
        route_follower->phase = FSB_NEARING_JUNCTION;
        fsmbot_pilot_travel(&robot->pilot, route_follower->approach);
    } else if (route_follower->phase == FSB_NEARING_JUNCTION) {
        // From between this line and the next, the follower swings right and meets its left edge.
        route_follower->phase = FSB_TURNING_TO_LINE;
        rotate_to(route_follower, robot, fsb_way_angle(route_follower->wanted) + FSB_PI / 4);
    } else {
        route_follower->phase = FSB_FOLLOWING;
        route_follower->follower = fsb_left_hand_follower();
        route_follower->settling = route_follower->settling_samples;
        fsb_sampler_interrupt(&route_follower->sampler);
        fsmbot_pid_reset(&robot->steering);
    }
}

// Turns at the leg's cell `cell`. To be back there a second time means that the line is missing.
static fsb_line_progress begin_turn(fsb_route_follower *route_follower, fsb_line_robot *robot,
                                    fsb_way way, double cell, fsb_way wanted) {
    if (cell <= route_follower->turned_at)
        return FSB_LINE_LOST;
    route_follower->turned_at = cell;
    route_follower->wanted = wanted;
    const fsmbot_point axle = fsb_along(
        route_follower->place,
        fsb_sampler_step_to(&route_follower->sampler, fsb_position(robot->pilot.pose)), 1);
    const fsmbot_point junction =
        fsb_along((fsmbot_point){0, 0}, fsb_way_vector(way), cell * robot->settings.cell_size);
    route_follower->approach = fsb_dot(fsb_sub(junction, axle), fsb_way_vector(way));
    double heading = fsb_way_angle(way);
    if (route_follower->approach > robot->settings.line_width) {
        heading = fsb_bearing(axle, junction);
        route_follower->approach = fsb_distance(axle, junction);
    }
    route_follower->phase = FSB_AIMING_AT_JUNCTION;
    rotate_to(route_follower, robot, heading);
    return FSB_UNDER_WAY;
}

// Sets how far `place` lies along `way`.
static void pin(fsmbot_point *place, fsb_way way, double distance) {
    *place =
        fsb_along(*place, fsb_way_vector(way), distance - fsb_dot(*place, fsb_way_vector(way)));
}

// Enough samples agree on a way.
static fsb_line_progress check_direction(fsb_route_follower *route_follower, fsb_line_robot *robot,
                                         const fsb_legs *legs) {
    const fsb_line_settings *settings = &robot->settings;
    const fsb_leg leg = legs->items[route_follower->leg];
    const fsb_way seen = route_follower->sampler.way, left = fsb_turned(leg.way, 1);
    const fsb_way next = route_follower->leg + 1 < legs->count
                             ? legs->items[route_follower->leg + 1].way
                             : FSB_NO_WAY;
    const double along = fsb_dot(route_follower->place, fsb_way_vector(leg.way));
    const double cell = floor(along / settings->cell_size + 0.5);
    const bool is_at_end = cell >= leg.cells;
    if (seen == leg.way) {
        pin(&route_follower->place, left, settings->line_width / 2);
        // From the left edge a branch to the right cannot be seen; only the distance tells.
        if (along < leg.cells * settings->cell_size + settings->sensor_offset)
            return FSB_UNDER_WAY;
        return next == FSB_NO_WAY ? FSB_NO_GOAL
                                  : begin_turn(route_follower, robot, leg.way, leg.cells, next);
    }
    if (is_at_end && next == FSB_NO_WAY)
        return FSB_NO_GOAL;
    if (is_at_end && seen == next) {
        pin(&route_follower->place, leg.way, 0);
        route_follower->leg++;
        route_follower->turned_at = 0;
        return FSB_UNDER_WAY;
    }
    // The follower tries the branches from left to right, so any other has passed the one wanted.
    if (seen != left)
        return FSB_LINE_LOST;
    pin(&route_follower->place, leg.way, cell * settings->cell_size - settings->line_width / 2);
    return begin_turn(route_follower, robot, leg.way, cell, is_at_end ? next : leg.way);
}

fsb_line_progress fsb_route_follower_step(fsb_route_follower *route_follower, fsb_line_robot *robot,
                                          const fsb_legs *legs) {
    if (route_follower->phase != FSB_FOLLOWING) {
        if (!robot->pilot.is_moving)
            go_on_turning(route_follower, robot);
        return FSB_UNDER_WAY;
    }
    const fsb_line_progress progress = fsb_follow_edge(&route_follower->follower, robot);
    if (progress != FSB_UNDER_WAY || !fsb_is_at_line(&route_follower->follower, robot) ||
        !fsb_sampler_read(&route_follower->sampler, robot))
        return progress;
    route_follower->place = fsb_along(route_follower->place, route_follower->sampler.step, 1);
    if (route_follower->settling > 0) {
        route_follower->settling--;
        fsb_sampler_interrupt(&route_follower->sampler);
    }
    if (route_follower->sampler.agreeing < route_follower->agreeing_samples ||
        route_follower->sampler.way == FSB_NO_WAY)
        return FSB_UNDER_WAY;
    return check_direction(route_follower, robot, legs);
}

void fsb_persist_sampler(fsmbot_archive *archive, const char *name, fsb_sampler *sampler) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_time(archive, "nextReadingMs", &sampler->next_reading_ms);
    FSB_ARCHIVE_INTEGER(archive, "readings", sampler->readings, 0, UINT32_MAX);
    fsmbot_archive_point(archive, "sum", &sampler->sum);
    fsmbot_archive_point(archive, "latest", &sampler->latest);
    fsb_archive_measure(archive, "north", &sampler->north);
    fsmbot_archive_point(archive, "step", &sampler->step);
    FSB_ARCHIVE_INTEGER(archive, "way", sampler->way, FSB_NORTH, FSB_NO_WAY);
    FSB_ARCHIVE_INTEGER(archive, "agreeing", sampler->agreeing, 0, UINT32_MAX);
    fsmbot_archive_end(archive);
}

void fsb_persist_trail(fsmbot_archive *archive, const char *name, fsb_trail *trail) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "way", trail->way, FSB_NORTH, FSB_NO_WAY);
    fsmbot_archive_point(archive, "surplus", &trail->surplus);
    FSB_ARCHIVE_INTEGER(archive, "moves", trail->moves, 0, 4L * FSMBOT_MAX_ROUTE_CELLS + 1);
    FSB_ARCHIVE_INTEGER(archive, "firstMove", trail->first_move, FSB_NORTH, FSB_NO_WAY);
    fsmbot_archive_flag(archive, "isEndless", &trail->is_endless);
    fsmbot_archive_end(archive);
}

void fsb_persist_route_follower(fsmbot_archive *archive, const char *name,
                                fsb_route_follower *route_follower) {
    fsmbot_archive_begin(archive, name);
    FSB_ARCHIVE_INTEGER(archive, "agreeingSamples", route_follower->agreeing_samples, 0,
                        UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "settlingSamples", route_follower->settling_samples, 0,
                        UINT32_MAX);
    fsb_persist_edge_follower(archive, "follower", &route_follower->follower);
    fsb_persist_sampler(archive, "sampler", &route_follower->sampler);
    FSB_ARCHIVE_INTEGER(archive, "leg", route_follower->leg, 0, FSMBOT_MAX_ROUTE_CELLS - 1);
    fsmbot_archive_point(archive, "place", &route_follower->place);
    FSB_ARCHIVE_INTEGER(archive, "settling", route_follower->settling, 0, UINT32_MAX);
    FSB_ARCHIVE_INTEGER(archive, "phase", route_follower->phase, FSB_FOLLOWING,
                        FSB_TURNING_TO_LINE);
    FSB_ARCHIVE_INTEGER(archive, "wanted", route_follower->wanted, FSB_NORTH, FSB_NO_WAY);
    fsb_archive_measure(archive, "approach", &route_follower->approach);
    fsb_archive_measure(archive, "turnedAt", &route_follower->turned_at);
    fsmbot_archive_end(archive);
}
