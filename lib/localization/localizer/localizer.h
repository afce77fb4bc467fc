// The localizer, as the rest of the library uses it.
//
// It keeps a distance field of the map, and hands each reading to one of two methods: scan matching
// for a lidar, or a particle filter for sonars. A program links only the method that it names.
//
// Every `odometry` here is a pose in one frame of the caller's, which no correction moves.
#ifndef FSB_LOCALIZER_H
#define FSB_LOCALIZER_H

#include "localization/localizer/sonar.h"
#include "localization/localizer/tracking.h"
#include "map/cloud.h"

#include <fsmbot/localizer.h>

// Touches little of the memory that it takes. It begins lost, and with no map. NULL if there is no
// memory. Free it with fsmbot_localizer_free().
fsmbot_localizer *fsb_localizer_new(const fsb_localizer_settings *settings, const fsmbot_env *env);

// Begins to read `map`, or only its given layer. fsmbot_localizer_step() does the reading, so the
// map must last. Until that ends, the estimate keeps its state and follows the odometry.
void fsb_localizer_read_map(fsmbot_localizer *localizer, const fsmbot_radar_map *map,
                            bool is_given_only);

// `odometry` is the robot's pose at the time of the reading. A beam is in the body's frame.
void fsb_localizer_add_cloud(fsmbot_localizer *localizer, const fsb_cloud *cloud,
                             fsmbot_pose odometry);
void fsb_localizer_add_beam(fsmbot_localizer *localizer, const fsmbot_beam *beam,
                            fsmbot_pose odometry);

// The robot is at `pose`, give or take the standard deviations in `deviation`.
void fsb_localizer_set_pose(fsmbot_localizer *localizer, fsmbot_pose pose, fsmbot_pose deviation,
                            fsmbot_pose odometry);
// The robot could be anywhere. Its pose so far stays as the first guess.
void fsb_localizer_forget_pose(fsmbot_localizer *localizer);

// As fsb_pose_filter_correct(): the pose that the estimate gives for `odometry` is `error` short
// along `axis`. The state stays as it is, since one axis does not tell where a robot is.
void fsb_localizer_correct(fsmbot_localizer *localizer, fsmbot_pose axis, double error,
                           double deviation, fsmbot_pose odometry);

// Into the open group. Restore `map` first: it is the one to go on reading, if that had not ended.
void fsb_persist_localizer(fsmbot_archive *archive, fsmbot_localizer *localizer,
                           const fsmbot_radar_map *map);

#endif
