/** @file
 *  Finds a robot on a saved map and follows it there, with a lidar or with sonars alone. It says
 *  when it is lost. Only fsmbot_localizer_new() allocates. Since 0.2.
 *
 *  Give it each reading, call fsmbot_localizer_step(), and then read the estimate. A lidar can find
 *  a robot that stands still, but sonars need it to drive some metres.
 */
#ifndef FSMBOT_LOCALIZER_H
#define FSMBOT_LOCALIZER_H

#include <fsmbot/radar_map.h>
#include <fsmbot/scan.h>

FSMBOT_BEGIN_DECLS

typedef struct fsmbot_localizer fsmbot_localizer;

typedef struct fsmbot_localizer_config {
    size_t size;
    const fsmbot_radar_map *map;    /**< Required. It is copied. */
    const fsmbot_scanner *scanners; /**< Copied. A robot with sonars alone has none. */
    size_t scanner_count;
    /** Where the robot is on the map at the first reading, to about 0.3 m and 10 degrees. NULL if
     * it has to find out. */
    const fsmbot_pose *start;
    uint64_t seed; /**< For the sonars' particle filter. */
} fsmbot_localizer_config;

/** @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status
fsmbot_localizer_new(const fsmbot_localizer_config *config, const fsmbot_env *env,
                     fsmbot_localizer **out, fsmbot_diagnostic *error);

/** Its estimate goes with it. */
FSMBOT_API void fsmbot_localizer_free(fsmbot_localizer *localizer);

/** Takes a scan, and the pose that odometry gave at its time. Odometry may have any origin. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_localizer_add_scan(fsmbot_localizer *localizer,
                                                                    const fsmbot_scan *scan,
                                                                    fsmbot_pose odometry);

/** Takes a sonar's reading, whose `from` is in the body's frame, and the pose that odometry gave
 *  at its time. A localizer that has scanners goes by those alone, and passes over it. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_localizer_add_beam(fsmbot_localizer *localizer,
                                                                    const fsmbot_beam *beam,
                                                                    fsmbot_pose odometry);

/** Does about @p work units of what takes long, such as searching the whole map, or all of it for
 *  INT64_MAX. A unit is about as long as one of the planner's.
 *  @retval FSMBOT_PENDING there is more to do. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_localizer_step(fsmbot_localizer *localizer,
                                                                int64_t work);

/** As of the latest reading. The pointer lasts as long as the localizer. */
FSMBOT_API const fsmbot_estimate *fsmbot_localizer_estimate(const fsmbot_localizer *localizer);

FSMBOT_END_DECLS
#endif
