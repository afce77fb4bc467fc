// What a localizer holds, and what it asks of a method. A method keeps `belief` and `state` up to
// date, and is called only while the distance field is whole.
#ifndef FSB_METHOD_H
#define FSB_METHOD_H

#include "localization/localizer/belief.h"
#include "localization/localizer/distances.h"
#include "localization/localizer/setup.h"
#include "map/cloud.h"

#include <fsmbot/localizer.h>

struct fsmbot_localizer {
    fsmbot_env env;
    const fsb_localizer_method *method;
    void *own; // The method's: one block, with nothing else to release.
    fsb_distances field;
    fsb_drift drift;

    int32_t state;
    fsb_belief belief;
    fsmbot_pose odometry; // At the latest reading, which is when the belief holds.
    bool has_odometry;
    bool has_guess;           // The belief is more than a placeholder, even if the robot is lost.
    fsmbot_estimate estimate; // The same, for the caller.

    struct fsb_scanner_input *inputs; // Only where the host gives scans.
    size_t input_count;
};

struct fsb_localizer_method {
    bool is_unknown_solid;
    // NULL if there is no memory.
    void *(*create)(const fsb_localizer_settings *settings, const fsmbot_env *env);
    // The field is new, and `restart` follows. It may be NULL.
    void (*take_map)(fsmbot_localizer *localizer);
    // Drops its own ideas of the pose, and goes on from the localizer's belief and state.
    void (*restart)(fsmbot_localizer *localizer);
    // One of these two is NULL. The robot has made `move` since the last reading.
    void (*add_cloud)(fsmbot_localizer *localizer, const fsb_cloud *cloud, fsmbot_pose move);
    void (*add_beam)(fsmbot_localizer *localizer, const fsmbot_beam *beam, fsmbot_pose move);
    // Takes what it does from `work`. True when nothing is left to do.
    bool (*step)(fsmbot_localizer *localizer, int64_t *work);
    void (*persist)(fsmbot_archive *archive, fsmbot_localizer *localizer);
};

// Numbers in single precision, each of which a restore holds to what fsb_is_sane() accepts.
static inline void fsb_persist_floats(fsmbot_archive *archive, const char *name, void *floats,
                                      size_t count) {
    fsb_archive_array(archive, name, FSB_FIELD_WORDS32, floats, count);
    for (size_t i = 0; i < count && archive->is_restoring; i++)
        fsb_archive_check(archive, name, fsb_is_sane(((const float *)floats)[i]));
}

#endif
