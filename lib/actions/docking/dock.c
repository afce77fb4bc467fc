#include "actions/docking/dock.h"

#include "map/radar_map.h"

#define ON_DOCK_DEVIATION 0.01

// Corrections up to these leave the map good enough to plan on.
#define TOLERABLE_SHIFT 0.3
#define TOLERABLE_TURN (6 * FSB_DEGREE)

bool fsb_hear_beacon(fsmbot_context *context, fsmbot_point *dock) {
    const fsmbot_pose pose = fsmbot_context_senses(context)->pose;
    double bearing, distance;
    if (!fsb_signal_is_on(context, "beacon") ||
        !fsmbot_context_read_signal(context, "beaconBearing", &bearing) ||
        !fsmbot_context_read_signal(context, "beaconDistance", &distance) ||
        !fsb_heed_robot(context,
                        fsb_hal_check(context->robot, fsb_is_sane(bearing) && fsb_is_sane(distance),
                                      "read_signal")))
        return false;
    *dock = fsb_along(fsb_position(pose), fsb_direction(pose.yaw + bearing), distance);
    return true;
}

void fsb_meet_dock(fsmbot_context *context, fsmbot_point seen, double deviation) {
    fsb_dock *dock = fsb_dock_of(context);
    if (!dock->is_known) {
        *dock = (fsb_dock){.at = seen, .is_known = true};
        return;
    }
    const fsmbot_pose before = fsmbot_context_senses(context)->pose;
    fsb_correct_to(context, seen, dock->at, deviation);
    fsb_forget_smear(context, before);
}

void fsb_stand_on_dock(fsmbot_context *context) {
    fsmbot_point seen = fsb_here(context);
    fsb_hear_beacon(context, &seen);
    fsb_meet_dock(context, seen, ON_DOCK_DEVIATION);
}

void fsb_forget_smear(fsmbot_context *context, fsmbot_pose before) {
    const fsmbot_pose pose = fsmbot_context_senses(context)->pose;
    if (fsb_distance(fsb_position(before), fsb_position(pose)) > TOLERABLE_SHIFT ||
        fabs(fsb_wrap(pose.yaw - before.yaw)) > TOLERABLE_TURN)
        fsb_map_forget_readings(fsmbot_context_map(context));
}
