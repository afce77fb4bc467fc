#include "actions/maze/sampler.h"

// Lines run along the axes, so a steady slant is the drift of odometry. It is taken out over
// about this many cells.
#define STRAIGHTENING_CELLS 1.0

fsmbot_point fsb_sampler_step_to(const fsb_sampler *sampler, fsmbot_point point) {
    const fsmbot_point step =
        fsb_rotate(fsb_sub(point, sampler->latest), fsb_direction(-sampler->north));
    return (fsmbot_point){step.x * FSB_USUAL_YIELD, step.y * FSB_USUAL_YIELD};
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
