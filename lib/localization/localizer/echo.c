#include "localization/localizer/echo.h"

#define MAX_RANGE 20.0

// The likelihood of a wrong reading, where a perfect one has 1. A smooth wall that is met at a
// slant sends no echo back.
#define FIRST_SHORT 0.03F
#define FIRST_THROUGH 0.01F
#define FIRST_SILENT 0.03F
#define FIRST_OFF_MAP 0.1F
#define THROUGH_AGAIN 0.4F
#define OTHER_AGAIN 0.6F
// A sonar within a solid has nothing to be compared with. Furniture may have stood there.
#define BURIED 0.5F

void fsb_ping_of(fsb_ping *ping, const fsb_distances *field, const fsb_echo_model *model,
                 const fsmbot_beam *beam, double blur) {
    const double cell = fsb_max(field->grid.cell_size, 0.001);
    ping->has_echo = fsb_beam_has_echo(beam) && beam->distance < MAX_RANGE;
    const double range = ping->has_echo ? beam->distance : fsb_min(beam->reach, MAX_RANGE);
    const double deviation = 0.04 + 0.02 * range + cell / 4 + blur;
    fsb_split_cone_of(&ping->cone, field, beam, ping->has_echo ? range + 4 * deviation : range,
                      0.04 + blur);
    ping->range = (float)(range / cell - (ping->has_echo ? model->depth : 0));
    ping->deviation = (float)(deviation / cell);
    ping->distrust = (float)(0.15 * model->mismatch);
    const uint32_t sector =
        (uint32_t)((fsb_wrap(beam->from.yaw) / (2 * FSB_PI) + 1) * FSB_SECTORS + 0.5) % FSB_SECTORS;
    ping->word = sector / 4;
    ping->shift = sector % 4 * 8;
}

// Like a normal density that peaks at 1, with somewhat heavier tails.
static float bell(float deviations) {
    const float root = 1 / (1 + deviations * deviations / 8);
    return root * root * root * root;
}

static float first_wrong(const fsb_ping *ping, float off, bool is_wall) {
    if (off <= 0)
        return FIRST_SHORT;
    if (!is_wall)
        return FIRST_OFF_MAP;
    return ping->has_echo ? FIRST_THROUGH : FIRST_SILENT;
}

int64_t fsb_weigh_particle(fsb_particle *particle, const fsb_distances *field, const fsb_ping *ping,
                           fsb_verdict *verdict) {
    const fsmbot_point turn = fsb_direction(particle->yaw);
    const fsb_cone_hit hit =
        fsb_cast_cone(field, &ping->cone, (fsb_vector){particle->x, particle->y},
                      (fsb_vector){(float)turn.x, (float)turn.y});
    if (hit.distance < 0.5F) {
        particle->weight *= BURIED;
        verdict->all += particle->weight;
        verdict->buried += particle->weight;
        return 5;
    }
    const float off = (ping->range - hit.distance) / ping->deviation;
    const bool is_through = off > 0 && hit.is_wall;
    const float fit = hit.distance >= ping->cone.limit && ping->has_echo ? 0 : bell(off);
    const float first = ping->distrust + first_wrong(ping, off, hit.is_wall);
    const float again = is_through ? THROUGH_AGAIN : OTHER_AGAIN;
    uint32_t *word = &particle->mismatches[ping->word];
    const float before = (float)(*word >> ping->shift & 255) / 255;
    const float right = fit * (1 - 0.7F * before), wrong = first + before * (again - first);
    *word = (*word & ~(255U << ping->shift)) | (uint32_t)(255 * wrong / (right + wrong))
                                                   << ping->shift;
    const float weight = particle->weight;
    particle->weight = weight * (right + wrong);
    verdict->all += particle->weight;
    if (is_through)
        verdict->through += weight * wrong * (ping->has_echo ? 1 : 0.3);
    if (ping->has_echo) {
        verdict->fitting += weight * right;
        verdict->excess += weight * right * off * ping->deviation;
        verdict->shortened += is_through ? 0 : weight * wrong;
    }
    return 8 + hit.lookups * 2 / 3;
}
