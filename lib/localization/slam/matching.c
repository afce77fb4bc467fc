#include "localization/slam/matching.h"

#include "map/bits.h"

// The standard deviation of one surfel from its wall.
#define NOISE 0.03
// A pair this far apart has a quarter of its weight: at first, and at the end.
#define WIDE 0.2
#define NARROW 0.04
// A match ends when a round moves the walls by less than this.
#define SETTLED 0.005
// Finding the pairs costs the most, so they are kept until the walls have moved this far.
#define STALE 0.02
// A direction is known only by what it has beyond this share of all the normals.
#define CHANCE 0.005

enum { MAX_ROUNDS = 12, STEPS_PER_ROUND = 2, WORK_PER_PAIR = 5 };

typedef struct pair {
    uint16_t surfel, partner;
} pair;

typedef struct matcher {
    const fsb_surfel_map *map;
    const fsb_surfel *surfels;
    uint32_t count, stride;
    pair pairs[FSB_MAX_SCAN_SURFELS];
    uint32_t pair_count;
} matcher;

// The normal equations, and what else one pass over the pairs tells.
typedef struct sums {
    fsb_matrix hessian;
    fsmbot_pose gradient;
    // Of the products of a pair's two normals. Their errors are independent, so they cancel here,
    // while in the Hessian they pass for knowledge.
    double xx, xy, yy;
    double weight;
} sums;

static void pair_up(matcher *m, fsmbot_pose pose) {
    const fsb_placement placement = fsb_placement_of(pose);
    m->pair_count = 0;
    for (uint32_t i = 0; i < m->count; i += m->stride) {
        const fsb_surfel surfel = fsb_place(placement, m->surfels[i]);
        // Most have a partner close by, which is quicker to find.
        const fsb_surfel *partner = fsb_nearest_surfel(m->map, surfel, 0.1F);
        partner = partner ? partner : fsb_nearest_surfel(m->map, surfel, FSB_BUCKET_SIZE);
        if (partner)
            m->pairs[m->pair_count++] = (pair){(uint16_t)i, (uint16_t)(partner - m->map->surfels)};
    }
}

// However often a surfel has been seen, the errors of those sightings were much alike.
static float confidence(float weight) {
    return 3 * weight / (weight + 2);
}

static sums sum_pairs(const matcher *m, fsmbot_pose pose, double scale) {
    const fsb_placement placement = fsb_placement_of(pose);
    const float sharpness = (float)(1 / (scale * scale));
    sums s = {0};
    double(*h)[3] = s.hessian.at;
    for (uint32_t i = 0; i < m->pair_count; i++) {
        const fsb_surfel own = fsb_place(placement, m->surfels[m->pairs[i].surfel]);
        const fsb_surfel *other = &m->map->surfels[m->pairs[i].partner];
        const fsb_vector n = other->normal;
        const float gap = n.x * (own.at.x - other->at.x) + n.y * (own.at.y - other->at.y);
        const float ax = own.at.x - placement.x, ay = own.at.y - placement.y;
        const double lever = ax * n.y - ay * n.x;
        const float robust = 1 / (1 + gap * gap * sharpness);
        const float sure = confidence(own.weight) * robust * robust;
        const double w = sure * other->weight / (other->weight + 0.5F);
        const double wx = w * n.x, wy = w * n.y, wl = w * lever;
        h[0][0] += wx * n.x;
        h[0][1] += wx * n.y;
        h[0][2] += wx * lever;
        h[1][1] += wy * n.y;
        h[1][2] += wy * lever;
        h[2][2] += wl * lever;
        s.gradient = (fsmbot_pose){s.gradient.x + wx * gap, s.gradient.y + wy * gap,
                                   s.gradient.yaw + wl * gap};
        s.xx += wx * own.normal.x;
        s.xy += (wx * own.normal.y + wy * own.normal.x) / 2;
        s.yy += wy * own.normal.y;
        s.weight += sure;
    }
    h[1][0] = h[0][1];
    h[2][0] = h[0][2];
    h[2][1] = h[1][2];
    return s;
}

// Takes out of the equations what they only seem to know in their weakest direction.
static void allow_slide(sums *s) {
    const double a = s->xx, b = s->xy, c = s->yy, spread = sqrt((a - c) * (a - c) + 4 * b * b);
    const fsmbot_pose way =
        a > c ? (fsmbot_pose){-2 * b, a - c + spread, 0} : (fsmbot_pose){c - a + spread, -2 * b, 0};
    const double seeming = fsb_mahalanobis(s->hessian, way);
    if (seeming < 1e-12)
        return;
    const double real = ((a + c - spread) / 2 - CHANCE * (a + c)) * (way.x * way.x + way.y * way.y);
    const double share = fsb_clamp(real / seeming, 0, 1);
    const double removed = (1 - share * share) / seeming;
    const fsmbot_pose column = fsb_apply(s->hessian, way);
    const double by[3] = {column.x, column.y, column.yaw};
    const double pull = removed * (way.x * s->gradient.x + way.y * s->gradient.y);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            s->hessian.at[i][j] -= removed * by[i] * by[j];
    s->gradient = (fsmbot_pose){s->gradient.x - pull * by[0], s->gradient.y - pull * by[1],
                                s->gradient.yaw - pull * by[2]};
}

static void improve(const matcher *m, fsmbot_pose guess, fsb_matrix trust, double scale,
                    fsb_match *match) {
    sums s = sum_pairs(m, match->pose, scale);
    allow_slide(&s);
    const double precision = 1 / (NOISE * NOISE);
    // A guess that the walls contradict was simply wrong, and must not go on pulling.
    const fsmbot_pose off = fsb_difference(match->pose, guess);
    trust = fsb_matrix_scale(trust, 1 / (1 + fsb_mahalanobis(trust, off)));
    const fsmbot_pose pull = fsb_apply(trust, off);
    match->information = fsb_matrix_scale(s.hessian, precision);
    match->weight = s.weight;
    const fsmbot_pose step = fsb_apply(fsb_inverse(fsb_matrix_add(match->information, trust, 1)),
                                       (fsmbot_pose){s.gradient.x * precision + pull.x,
                                                     s.gradient.y * precision + pull.y,
                                                     s.gradient.yaw * precision + pull.yaw});
    match->pose = fsb_difference(match->pose, step);
}

fsb_match fsb_match_surfels(const fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                            fsmbot_pose guess, fsb_matrix trust) {
    matcher m = {map, surfels, count, count / (FSB_MAX_SCAN_SURFELS + 1) + 1, {{0}}, 0};
    fsb_match match = {.pose = guess};
    double scale = WIDE, stale = STALE, total = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const fsmbot_pose before = match.pose;
        if (stale >= STALE) {
            pair_up(&m, match.pose);
            stale = 0;
        }
        for (int i = 0; i < STEPS_PER_ROUND; i++)
            improve(&m, guess, trust, scale, &match);
        match.work += WORK_PER_PAIR * (int64_t)(count / m.stride);
        const double shift = fsb_wall_shift(fsb_difference(match.pose, before));
        if (scale == NARROW && shift < SETTLED)
            break;
        stale += shift;
        scale = fsb_clamp(2 * shift, NARROW, scale);
    }
    for (uint32_t i = 0; i < count; i += m.stride)
        total += confidence(surfels[i].weight);
    match.fit = total > 0 ? match.weight / total : 0;
    return match;
}

double fsb_worst_fit(const fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                     fsmbot_pose pose) {
    enum { WAYS = 8 };
    const fsb_placement placement = fsb_placement_of(pose);
    fsmbot_point ways[WAYS];
    // A few surfels that happen to fit prove nothing, so each direction begins with some that do
    // not.
    double fitting[WAYS] = {0}, all[WAYS], worst = 1;
    for (int i = 0; i < WAYS; i++) {
        ways[i] = fsb_direction(FSB_PI * i / WAYS);
        all[i] = 10;
    }
    for (uint32_t i = 0; i < count; i++) {
        const fsb_surfel own = fsb_place(placement, surfels[i]);
        const fsb_surfel *other = fsb_nearest_surfel(map, own, 0.15F);
        const bool fits =
            other && fabs(fsb_dot(fsb_widen(other->normal),
                                  fsb_sub(fsb_widen(own.at), fsb_widen(other->at)))) < 2 * NARROW;
        for (int way = 0; way < WAYS; way++)
            if (fabs(fsb_dot(fsb_widen(own.normal), ways[way])) > 0.7) {
                all[way] += confidence(own.weight);
                fitting[way] += fits ? confidence(own.weight) : 0;
            }
    }
    for (int i = 0; i < WAYS; i++)
        worst = fsb_min(worst, fitting[i] / all[i]);
    return worst;
}

double fsb_support(const fsb_match *match, fsmbot_pose way) {
    const double shift = fsb_wall_shift(way);
    return shift > 0 ? fsb_mahalanobis(match->information, way) * NOISE * NOISE / (shift * shift)
                     : 0;
}

void fsb_draw_scores(fsb_pyramid *pyramid, const fsb_surfel *surfels, uint32_t count,
                     fsmbot_pose pose) {
    // A bell of about one cell's deviation, by the square of the distance in cells.
    static const uint8_t bell[] = {255, 200, 135, 0, 55, 35, 0, 0, 0};
    enum { REACH = 2 };
    const fsmbot_grid *grid = &pyramid->grid;
    const fsb_placement placement = fsb_placement_of(pose);
    for (uint32_t i = 0; i < count; i++) {
        const fsmbot_point at =
            fsb_grid_to_cells(grid, fsb_widen(fsb_place(placement, surfels[i]).at));
        const int32_t x = fsb_cell_at(at.x, grid->width), y = fsb_cell_at(at.y, grid->height);
        if (x < REACH || y < REACH || x >= grid->width - REACH || y >= grid->height - REACH)
            continue;
        for (int32_t dy = -REACH; dy <= REACH; dy++) {
            uint8_t *row = fsb_pyramid_row(pyramid, y + dy) + x;
            for (int32_t dx = -REACH; dx <= REACH; dx++)
                row[dx] = (uint8_t)fsb_imax(row[dx], bell[dx * dx + dy * dy]);
        }
    }
}

static double probe_weight(const fsb_surfel *surfel, double reach) {
    const fsmbot_point at = fsb_widen(surfel->at);
    return fsb_dot(at, at) <= reach * reach ? fsb_min(surfel->weight, 2) : 0;
}

uint32_t fsb_sample_surfels(const fsb_surfel *surfels, uint32_t count, double reach,
                            fsb_vector *probes, uint32_t most) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += probe_weight(&surfels[i], reach);
    uint32_t picked = 0;
    double passed = 0;
    for (uint32_t i = 0; i < count && picked < most; i++) {
        const double weight = probe_weight(&surfels[i], reach);
        passed += weight;
        if (weight > 0 && passed * most >= (picked + 0.5) * total)
            probes[picked++] = surfels[i].at;
    }
    return picked;
}
