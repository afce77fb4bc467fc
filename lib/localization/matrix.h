// Matrices of 3 x 3 on x, y and yaw: covariances, their inverses, and the Jacobians of poses.
#ifndef FSB_MATRIX_H
#define FSB_MATRIX_H

#include "base/maths.h"

typedef struct fsb_matrix {
    double at[3][3];
} fsb_matrix;

static inline fsb_matrix fsb_diagonal(double x, double y, double yaw) {
    return (fsb_matrix){{{x, 0, 0}, {0, y, 0}, {0, 0, yaw}}};
}

// The covariance of independent errors with these standard deviations.
static inline fsb_matrix fsb_variances(double shift, double turn) {
    return fsb_diagonal(shift * shift, shift * shift, turn * turn);
}

// a + factor * b.
static inline fsb_matrix fsb_matrix_add(fsb_matrix a, fsb_matrix b, double factor) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            a.at[i][j] += factor * b.at[i][j];
    return a;
}

static inline fsb_matrix fsb_matrix_scale(fsb_matrix a, double factor) {
    return fsb_matrix_add((fsb_matrix){0}, a, factor);
}

static inline fsb_matrix fsb_transpose(fsb_matrix a) {
    fsb_matrix result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.at[i][j] = a.at[j][i];
    return result;
}

static inline fsb_matrix fsb_product(fsb_matrix a, fsb_matrix b) {
    fsb_matrix result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.at[i][j] =
                a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j] + a.at[i][2] * b.at[2][j];
    return result;
}

// What `jacobian` makes of a covariance.
static inline fsb_matrix fsb_propagate(fsb_matrix jacobian, fsb_matrix covariance) {
    return fsb_product(fsb_product(jacobian, covariance), fsb_transpose(jacobian));
}

// Turns x and y by `yaw`.
static inline fsb_matrix fsb_turning(double yaw) {
    const fsmbot_point turn = fsb_direction(yaw);
    return (fsb_matrix){{{turn.x, -turn.y, 0}, {turn.y, turn.x, 0}, {0, 0, 1}}};
}

// What an error in a pose does to another that lies `offset` from it, and is fixed to it.
static inline fsb_matrix fsb_lever(fsmbot_point offset) {
    return (fsb_matrix){{{1, 0, -offset.y}, {0, 1, offset.x}, {0, 0, 1}}};
}

static inline fsmbot_pose fsb_apply(fsb_matrix a, fsmbot_pose v) {
    return (fsmbot_pose){a.at[0][0] * v.x + a.at[0][1] * v.y + a.at[0][2] * v.yaw,
                         a.at[1][0] * v.x + a.at[1][1] * v.y + a.at[1][2] * v.yaw,
                         a.at[2][0] * v.x + a.at[2][1] * v.y + a.at[2][2] * v.yaw};
}

// The square of an error in standard deviations, given the inverse of its covariance.
static inline double fsb_mahalanobis(fsb_matrix information, fsmbot_pose error) {
    const fsmbot_pose weighted = fsb_apply(information, error);
    return weighted.x * error.x + weighted.y * error.y + weighted.yaw * error.yaw;
}

// Of a symmetric matrix. One that is not positive definite gives zeros, and so has no effect.
static inline fsb_matrix fsb_inverse(fsb_matrix m) {
    const double a = m.at[0][0], b = m.at[0][1], c = m.at[0][2];
    const double d = m.at[1][1], e = m.at[1][2], f = m.at[2][2];
    const double xx = d * f - e * e, xy = c * e - b * f, xz = b * e - c * d;
    const double yy = a * f - c * c, yz = b * c - a * e, zz = a * d - b * b;
    const double determinant = a * xx + b * xy + c * xz;
    if (!(a > 0 && zz > 0 && determinant > 1e-100 && determinant < 1e100))
        return (fsb_matrix){0};
    return fsb_matrix_scale((fsb_matrix){{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}},
                            1 / determinant);
}

// a - b along each axis of their frame.
static inline fsmbot_pose fsb_difference(fsmbot_pose a, fsmbot_pose b) {
    return (fsmbot_pose){a.x - b.x, a.y - b.y, fsb_wrap(a.yaw - b.yaw)};
}

#endif
