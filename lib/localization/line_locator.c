#include "localization/line_locator.h"

enum { X, Y, YAW, SCALE, TURN_SCALE, VEER, TERMS = FSB_LOCATOR_TERMS };

// Standard deviations at the start.
#define POSITION_DEVIATION 0.01
#define YAW_DEVIATION 0.1
#define SCALE_DEVIATION 0.01
#define TURN_SCALE_DEVIATION 0.03
#define VEER_DEVIATION 0.1

// The variance that each metre driven, or each radian turned, adds.
#define POSITION_BY_METRE 2e-5
#define POSITION_BY_RADIAN 1e-6
#define YAW_BY_METRE 2e-3
#define YAW_BY_RADIAN 3e-4

void fsb_locator_unsettle(fsb_locator *locator) {
    locator->covariance[X][X] += POSITION_DEVIATION * POSITION_DEVIATION;
    locator->covariance[Y][Y] += POSITION_DEVIATION * POSITION_DEVIATION;
    locator->covariance[YAW][YAW] += YAW_DEVIATION * YAW_DEVIATION;
}

void fsb_locator_begin(fsb_locator *locator, double scale) {
    *locator = (fsb_locator){.scale = scale, .turn_scale = scale};
    locator->covariance[TURN_SCALE][TURN_SCALE] = TURN_SCALE_DEVIATION * TURN_SCALE_DEVIATION;
    locator->covariance[SCALE][SCALE] = SCALE_DEVIATION * SCALE_DEVIATION;
    locator->covariance[VEER][VEER] = VEER_DEVIATION * VEER_DEVIATION;
    fsb_locator_unsettle(locator);
}

// The error of one term gains `factor` times that of another.
static void couple(fsb_locator *locator, int term, int cause, double factor) {
    for (int i = 0; i < TERMS; i++)
        locator->covariance[term][i] += factor * locator->covariance[cause][i];
    for (int i = 0; i < TERMS; i++)
        locator->covariance[i][term] += factor * locator->covariance[i][cause];
}

void fsb_locator_move(fsb_locator *locator, double advance, double turn) {
    fsmbot_pose *pose = &locator->pose;
    const double turned = locator->turn_scale * turn + locator->veer * advance;
    const double ground = locator->scale * advance;
    const fsmbot_point ahead = fsb_direction(pose->yaw + turned / 2);
    *pose = (fsmbot_pose){pose->x + ground * ahead.x, pose->y + ground * ahead.y,
                          fsb_wrap(pose->yaw + turned)};
    couple(locator, X, YAW, -ground * ahead.y);
    couple(locator, Y, YAW, ground * ahead.x);
    couple(locator, X, SCALE, advance * ahead.x);
    couple(locator, Y, SCALE, advance * ahead.y);
    couple(locator, YAW, TURN_SCALE, turn);
    couple(locator, YAW, VEER, advance);
    const double wander = POSITION_BY_METRE * fabs(advance) + POSITION_BY_RADIAN * fabs(turn);
    locator->covariance[X][X] += wander;
    locator->covariance[Y][Y] += wander;
    locator->covariance[YAW][YAW] += YAW_BY_METRE * fabs(advance) + YAW_BY_RADIAN * fabs(turn);
}

// The variance of the place of `point` along `axis`, and each term's covariance with it.
static double project(const fsb_locator *locator, fsmbot_point point, fsmbot_point axis,
                      double shared[TERMS]) {
    const double lever = fsb_cross(fsb_sub(point, fsb_position(locator->pose)), axis);
    for (int i = 0; i < TERMS; i++) {
        const double *row = locator->covariance[i];
        shared[i] = row[X] * axis.x + row[Y] * axis.y + row[YAW] * lever;
    }
    return shared[X] * axis.x + shared[Y] * axis.y + shared[YAW] * lever;
}

void fsb_locator_correct(fsb_locator *locator, fsmbot_point point, fsmbot_point axis, double error,
                         double deviation) {
    double shared[TERMS];
    const double weight = 1 / (project(locator, point, axis, shared) + deviation * deviation);
    locator->pose.x += shared[X] * weight * error;
    locator->pose.y += shared[Y] * weight * error;
    locator->pose.yaw += shared[YAW] * weight * error;
    locator->scale += shared[SCALE] * weight * error;
    locator->turn_scale += shared[TURN_SCALE] * weight * error;
    locator->veer += shared[VEER] * weight * error;
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j < TERMS; j++)
            locator->covariance[i][j] -= shared[i] * shared[j] * weight;
}

double fsb_locator_deviation(const fsb_locator *locator, fsmbot_point point, fsmbot_point axis) {
    double shared[TERMS];
    return sqrt(fsb_max(project(locator, point, axis, shared), 0));
}
