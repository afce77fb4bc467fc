#include "localization/localizer/localizer.h"

#include "localization/localizer/method.h"
#include "localization/pose_filter.h"

#include <string.h>

static void publish(fsmbot_localizer *localizer) {
    fsmbot_estimate *estimate = &localizer->estimate;
    estimate->state = localizer->state;
    estimate->pose = localizer->belief.pose;
    estimate->odometry = localizer->odometry;
    memcpy(estimate->covariance, localizer->belief.covariance.at, sizeof estimate->covariance);
    // However many readings agree, a pose is no finer than the map.
    const double grain = localizer->field.grid.cell_size / 4;
    estimate->covariance[0][0] += grain * grain;
    estimate->covariance[1][1] += grain * grain;
    estimate->covariance[2][2] += grain * grain / 9;
}

static bool is_ready(const fsmbot_localizer *localizer) {
    return fsb_distances_are_ready(&localizer->field);
}

static void restart(fsmbot_localizer *localizer) {
    if (is_ready(localizer))
        localizer->method->restart(localizer);
    publish(localizer);
}

fsmbot_localizer *fsb_localizer_new(const fsb_localizer_settings *settings, const fsmbot_env *env) {
    fsmbot_localizer *localizer = fsb_allocate(env, 1, sizeof *localizer);
    if (!localizer)
        return NULL;
    localizer->env = *env;
    localizer->method = settings->method;
    localizer->own = settings->method->create(settings, env);
    if (!localizer->own || !fsb_distances_init(&localizer->field, settings->grid,
                                               settings->method->is_unknown_solid, env)) {
        fsmbot_localizer_free(localizer);
        return NULL;
    }
    const double drift = settings->drift > 0 ? settings->drift : 0.005;
    const double track = settings->track > 0 ? settings->track : 0.2;
    localizer->drift =
        (fsb_drift){drift * drift / 2, 2 * drift * drift / (track * track), track / 2};
    localizer->state = FSMBOT_LOST;
    localizer->belief.covariance = fsb_diagonal(100, 100, FSB_PI);
    publish(localizer);
    return localizer;
}

void fsmbot_localizer_free(fsmbot_localizer *localizer) {
    if (!localizer)
        return;
    const fsmbot_env env = localizer->env;
    fsb_release(&env, localizer->inputs);
    fsb_release(&env, localizer->field.cells);
    fsb_release(&env, localizer->own);
    fsb_release(&env, localizer);
}

void fsb_localizer_read_map(fsmbot_localizer *localizer, const fsmbot_radar_map *map,
                            bool is_given_only) {
    fsb_distances_begin(&localizer->field, map, is_given_only);
}

static fsmbot_pose move_to(fsmbot_localizer *localizer, fsmbot_pose odometry) {
    const fsmbot_pose move =
        localizer->has_odometry ? fsb_relative(localizer->odometry, odometry) : (fsmbot_pose){0};
    localizer->odometry = odometry;
    localizer->has_odometry = true;
    return move;
}

void fsb_localizer_add_cloud(fsmbot_localizer *localizer, const fsb_cloud *cloud,
                             fsmbot_pose odometry) {
    if (!localizer->method->add_cloud)
        return;
    const fsmbot_pose move = move_to(localizer, odometry);
    if (is_ready(localizer))
        localizer->method->add_cloud(localizer, cloud, move);
    else
        fsb_predict(&localizer->belief, move, &localizer->drift);
    publish(localizer);
}

void fsb_localizer_add_beam(fsmbot_localizer *localizer, const fsmbot_beam *beam,
                            fsmbot_pose odometry) {
    if (!localizer->method->add_beam)
        return;
    const fsmbot_pose move = move_to(localizer, odometry);
    if (is_ready(localizer))
        localizer->method->add_beam(localizer, beam, move);
    else
        fsb_predict(&localizer->belief, move, &localizer->drift);
    publish(localizer);
}

void fsb_localizer_set_pose(fsmbot_localizer *localizer, fsmbot_pose pose, fsmbot_pose deviation,
                            fsmbot_pose odometry) {
    move_to(localizer, odometry);
    localizer->belief =
        (fsb_belief){{pose.x, pose.y, fsb_wrap(pose.yaw)},
                     fsb_diagonal(deviation.x * deviation.x, deviation.y * deviation.y,
                                  deviation.yaw * deviation.yaw)};
    localizer->state = FSMBOT_LOCATED;
    localizer->has_guess = true;
    restart(localizer);
}

void fsb_localizer_forget_pose(fsmbot_localizer *localizer) {
    localizer->state = FSMBOT_LOST;
    restart(localizer);
}

void fsb_localizer_correct(fsmbot_localizer *localizer, fsmbot_pose axis, double error,
                           double deviation, fsmbot_pose odometry) {
    fsb_belief belief = localizer->belief;
    if (localizer->has_odometry)
        fsb_predict(&belief, fsb_relative(localizer->odometry, odometry), &localizer->drift);
    fsb_pose_filter filter = {0};
    fsmbot_pose motion;
    memcpy(filter.covariance, belief.covariance.at, sizeof filter.covariance);
    if (!fsb_pose_filter_correct(&filter, belief.pose, axis, error, deviation, &motion))
        return;
    move_to(localizer, odometry);
    localizer->belief.pose = fsb_compose(motion, belief.pose);
    memcpy(localizer->belief.covariance.at, filter.covariance, sizeof filter.covariance);
    localizer->has_guess = true;
    restart(localizer);
}

fsmbot_status fsmbot_localizer_step(fsmbot_localizer *localizer, int64_t work) {
    if (!localizer || work < 0)
        return FSMBOT_E_ARGUMENT;
    if (!is_ready(localizer)) {
        if (!fsb_distances_build(&localizer->field, &work))
            return FSMBOT_PENDING;
        if (!is_ready(localizer))
            return FSMBOT_OK;
        if (localizer->method->take_map)
            localizer->method->take_map(localizer);
        restart(localizer);
    }
    const bool is_done = localizer->method->step(localizer, &work);
    publish(localizer);
    return is_done ? FSMBOT_OK : FSMBOT_PENDING;
}

const fsmbot_estimate *fsmbot_localizer_estimate(const fsmbot_localizer *localizer) {
    return localizer ? &localizer->estimate : NULL;
}

void fsb_persist_localizer(fsmbot_archive *archive, fsmbot_localizer *localizer,
                           const fsmbot_radar_map *map) {
    fsb_archive_shape(archive, "usesLidar", localizer->method->add_cloud != NULL,
                      "its robot localizes with another kind of sensor");
    FSB_ARCHIVE_INTEGER(archive, "state", localizer->state, FSMBOT_LOCATED, FSMBOT_AMBIGUOUS);
    fsb_persist_belief(archive, "belief", &localizer->belief);
    fsmbot_archive_pose(archive, "odometry", &localizer->odometry);
    fsmbot_archive_flag(archive, "hasOdometry", &localizer->has_odometry);
    fsmbot_archive_flag(archive, "hasGuess", &localizer->has_guess);
    fsb_persist_distances(archive, &localizer->field, map);
    if (!archive->fault)
        localizer->method->persist(archive, localizer);
    if (archive->is_restoring)
        publish(localizer);
}
