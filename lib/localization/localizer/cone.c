#include "localization/localizer/cone.h"

void fsb_split_cone_of(fsb_split_cone *cone, const fsb_distances *field, const fsmbot_beam *beam,
                       double limit, double grain) {
    const double scale = fsb_min(1 / field->grid.cell_size, 1000);
    cone->apex = (fsb_vector){(float)(beam->from.x * scale), (float)(beam->from.y * scale)};
    cone->half_angle = (float)beam->half_angle;
    cone->limit = (float)(limit * scale);
    cone->grain = (float)fsb_max(grain * scale, 0.5);
    for (int32_t first = 1; first < FSB_CONE_PARTS; first *= 2)
        for (int32_t i = 0; i < first; i++) {
            const fsmbot_point axis =
                fsb_direction(beam->from.yaw + beam->half_angle * ((2.0 * i + 1) / first - 1));
            cone->axes[first + i] = (fsb_vector){(float)axis.x, (float)axis.y};
        }
}

typedef struct part {
    int32_t index;
    float half_angle, gone;
} part;

static fsb_vector turned(fsb_vector v, fsb_vector by) {
    return (fsb_vector){v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x};
}

// Advances a part, and lowers the hit if it meets something. True if it has to be split instead.
static bool advance(const fsb_distances *field, const fsb_split_cone *cone, fsb_vector apex,
                    fsb_vector axis, part *p, fsb_cone_hit *hit) {
    while (p->gone < hit->distance) {
        const float x = apex.x + axis.x * p->gone, y = apex.y + axis.y * p->gone;
        const float width = p->gone * p->half_angle;
        hit->lookups++;
        if (!fsb_is_in_field(field, x, y)) {
            *hit = (fsb_cone_hit){p->gone, false, hit->lookups};
            return false;
        }
        const fsb_slope slope = fsb_slope_at(field, x, y);
        const float clear = slope.distance - width;
        if (clear > 0.5F + width / 4) {
            p->gone += clear;
        } else if (width > cone->grain && p->index < FSB_CONE_PARTS / 2) {
            return true;
        } else if (slope.distance > 0.25F + width / 2) {
            p->gone += clear > 0.7F ? clear : 0.7F;
        } else {
            const float inward = slope.distance > 0 ? slope.distance + 0.4F : 0;
            const float wall_x = x - slope.along_x * inward, wall_y = y - slope.along_y * inward;
            const float facing = -(slope.along_x * axis.x + slope.along_y * axis.y);
            const float distance = p->gone + slope.distance * (facing > 0 ? facing : 0);
            if (distance < hit->distance) {
                hit->distance = distance;
                hit->is_wall = fsb_is_in_field(field, wall_x, wall_y) &&
                               fsb_kind_at(field, wall_x, wall_y) != FSMBOT_CELL_UNKNOWN;
            }
            return false;
        }
    }
    return false;
}

fsb_cone_hit fsb_cast_cone(const fsb_distances *field, const fsb_split_cone *cone, fsb_vector at,
                           fsb_vector turn) {
    const fsb_vector offset = turned(cone->apex, turn), apex = {at.x + offset.x, at.y + offset.y};
    fsb_cone_hit hit = {cone->limit, false, 0};
    part stack[8] = {{1, cone->half_angle, 0}};
    for (int32_t depth = 1; depth > 0;) {
        part p = stack[--depth];
        if (!advance(field, cone, apex, turned(cone->axes[p.index], turn), &p, &hit))
            continue;
        stack[depth++] = (part){2 * p.index, p.half_angle / 2, p.gone};
        stack[depth++] = (part){2 * p.index + 1, p.half_angle / 2, p.gone};
    }
    return hit;
}
