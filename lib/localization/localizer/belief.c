#include "localization/localizer/belief.h"

// Beyond this a robot could be anywhere, and sums of variances would lose their small terms.
#define MAX_VARIANCE 1e4
#define MAX_COORDINATE 1e9

void fsb_predict(fsb_belief *belief, fsmbot_pose move, const fsb_drift *drift) {
    const fsmbot_pose from = belief->pose, to = fsb_compose(from, move);
    belief->pose = (fsmbot_pose){fsb_clamp(to.x, -MAX_COORDINATE, MAX_COORDINATE),
                                 fsb_clamp(to.y, -MAX_COORDINATE, MAX_COORDINATE), to.yaw};
    belief->covariance =
        fsb_propagate(fsb_lever(fsb_sub(fsb_position(to), fsb_position(from))), belief->covariance);
    double(*covariance)[3] = belief->covariance.at;
    const double length = sqrt(move.x * move.x + move.y * move.y), turn = fabs(move.yaw);
    const double rolled = fsb_max(length, turn * drift->half_track);
    // Beyond the wheels' random errors, it allows for a few percent of a way and a tenth of a turn.
    const double shift =
        drift->forward * rolled + 0.0006 * length + 0.0002 * turn + 0.002 * length * length;
    covariance[0][0] += shift;
    covariance[1][1] += shift;
    covariance[2][2] += drift->yaw * rolled + 0.004 * length + 0.002 * turn + 0.005 * turn * turn;
    if (!(fabs(covariance[0][0]) + fabs(covariance[1][1]) + fabs(covariance[2][2]) < MAX_VARIANCE))
        belief->covariance = fsb_diagonal(MAX_VARIANCE / 4, MAX_VARIANCE / 4, FSB_PI);
}

void fsb_persist_belief(fsmbot_archive *archive, const char *name, fsb_belief *belief) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_pose(archive, "pose", &belief->pose);
    for (int i = 0; i < 9; i++)
        fsb_archive_measure(archive, "covariance", &belief->covariance.at[i / 3][i % 3]);
    fsmbot_archive_end(archive);
}
