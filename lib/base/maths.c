#include "base/maths.h"

#include "base/memory.h"

#define LN2 0.69314718055994530942

static double polynomial(const double *highest_first, size_t count, double x) {
    double sum = highest_first[0];
    for (size_t i = 1; i < count; i++)
        sum = sum * x + highest_first[i];
    return sum;
}

fsmbot_point fsb_direction(double angle) {
    static const double sine[] = {
        -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880,
        -1.0 / 5040,          1.0 / 120,        -1.0 / 6,        1};
    static const double cosine[] = {
        -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800, 1.0 / 40320,
        -1.0 / 720,         1.0 / 24,        -1.0 / 2,       1};
    const double wrapped = fsb_clamp(fsb_wrap(angle), -4, 4);
    const int quadrant = (int)(wrapped * (2 / FSB_PI) + 4.5) - 4;
    const double rest = wrapped - quadrant * (FSB_PI / 2);
    const double s = rest * polynomial(sine, FSB_COUNT(sine), rest * rest);
    const double c = polynomial(cosine, FSB_COUNT(cosine), rest * rest);
    switch ((quadrant + 4) % 4) {
    case 0: return (fsmbot_point){c, s};
    case 1: return (fsmbot_point){-s, c};
    case 2: return (fsmbot_point){-c, -s};
    default: return (fsmbot_point){s, -c};
    }
}

// atan(x) / x and atanh(x) / x as series in -x² and x².
static double odd_series(double square) {
    static const double terms[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                   1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    return polynomial(terms, FSB_COUNT(terms), square);
}

double fsb_atan2(double y, double x) {
    const double root3 = 1.73205080756887729353;
    const double low = fsb_min(fabs(x), fabs(y)), high = fsb_max(fabs(x), fabs(y));
    if (high == 0)
        return 0;
    // Turning back by 30 degrees leaves at most 15, where the series is short.
    const bool turned = low > high * (2 - root3);
    const double tangent = turned ? (low * root3 - high) / (high * root3 + low) : low / high;
    double angle = tangent * odd_series(-tangent * tangent) + (turned ? FSB_PI / 6 : 0);
    if (fabs(y) > fabs(x))
        angle = FSB_PI / 2 - angle;
    if (x < 0)
        angle = FSB_PI - angle;
    return y < 0 ? -angle : angle;
}

double fsb_exp(double x) {
    const double bounded = fsb_clamp(x, -760, 720);
    const double twos = floor(bounded / LN2 + 0.5), rest = bounded - twos * LN2;
    double sum = 1;
    for (int n = 13; n > 0; n--)
        sum = 1 + sum * (rest / n);
    return ldexp(sum, (int)twos);
}

double fsb_log(double x) {
    int twos;
    double fraction = frexp(x, &twos);
    if (fraction < 0.70710678118654752) {
        fraction *= 2;
        twos--;
    }
    const double t = (fraction - 1) / (fraction + 1);
    return 2 * t * odd_series(t * t) + twos * LN2;
}

fsmbot_pose fsb_compose(fsmbot_pose frame, fsmbot_pose local) {
    const fsmbot_point offset = fsb_rotate(fsb_position(local), fsb_direction(frame.yaw));
    return (fsmbot_pose){frame.x + offset.x, frame.y + offset.y, fsb_wrap(frame.yaw + local.yaw)};
}

fsmbot_point fsb_compose_point(fsmbot_pose frame, fsmbot_point local) {
    return fsb_position(fsb_compose(frame, (fsmbot_pose){local.x, local.y, 0}));
}

fsmbot_pose fsb_relative(fsmbot_pose frame, fsmbot_pose pose) {
    const fsmbot_point offset =
        fsb_rotate(fsb_sub(fsb_position(pose), fsb_position(frame)), fsb_direction(-frame.yaw));
    return (fsmbot_pose){offset.x, offset.y, fsb_wrap(pose.yaw - frame.yaw)};
}

fsmbot_pose fsb_integrate_wheels(fsmbot_pose pose, double left, double right, double track) {
    const double turn = (right - left) / track;
    // The chord of the arc, by the series of sin(turn / 2) / (turn / 2).
    const double square = fsb_min(turn * turn, 10);
    const double chord = (left + right) / 2 * (1 - square / 24 + square * square / 1920);
    const fsmbot_point end =
        fsb_along(fsb_position(pose), fsb_direction(pose.yaw + turn / 2), chord);
    return (fsmbot_pose){end.x, end.y, fsb_wrap(pose.yaw + turn)};
}

// Marsaglia's polar method.
double fsb_gaussian(uint64_t *state) {
    for (;;) {
        const double u = 2 * fsb_uniform(state) - 1;
        const double v = 2 * fsb_uniform(state) - 1;
        const double square = u * u + v * v;
        if (square > 0 && square < 1)
            return u * sqrt(-2 * fsb_log(square) / square);
    }
}
