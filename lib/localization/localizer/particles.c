#include "localization/localizer/particles.h"

enum { PLACES = 1021 };

// Four uniform numbers from one draw add up to nearly a normal one, at a fraction of the cost.
static float noise(uint64_t *random) {
    const uint64_t bits = fsb_random(random);
    const int32_t sum =
        (int32_t)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (float)(sum - 2 * 0xffff) * (1.7320508F / 65536);
}

fsb_stride fsb_plan_stride(fsb_particles *set, fsmbot_pose move, const fsb_drift *drift,
                           double haze, double cell_size) {
    const fsmbot_point chord =
        fsb_rotate((fsmbot_point){fsb_clamp(move.x, -100, 100), fsb_clamp(move.y, -100, 100)},
                   fsb_direction(-move.yaw / 2));
    const double length = sqrt(fsb_dot(chord, chord)), scale = fsb_min(1 / cell_size, 1000);
    const double rolled = haze * fsb_max(length, fabs(move.yaw) * drift->half_track);
    const double amounts[] = {chord.x, move.yaw, chord.x};
    double *variances = set->variances, unknown[FSB_WHEEL_ERRORS];
    for (int i = 0; i < FSB_WHEEL_ERRORS; i++) {
        // Floors change and tyres wear, so it never stops learning.
        variances[i] += 2e-6 * fabs(amounts[i]);
        unknown[i] = variances[i] * amounts[i] * amounts[i];
    }
    const double yaw =
        1.5 * drift->yaw * rolled + unknown[FSB_VEER] + unknown[FSB_OVERTURN] + 1e-12;
    const double sideways = 2e-4 * rolled;
    const double forward = drift->forward * rolled + 2e-4 * rolled + unknown[FSB_OVERRUN] + 1e-12;
    fsb_stride stride = {.x = (float)(chord.x * scale),
                         .y = (float)(chord.y * scale),
                         .forward = (float)sqrt(forward),
                         .sideways = (float)sqrt(sideways),
                         .yaw = (float)sqrt(yaw),
                         .cells_per_metre = (float)scale};
    for (int i = 0; i < FSB_WHEEL_ERRORS; i++) {
        const double gain = variances[i] * amounts[i] / (i == FSB_OVERRUN ? forward : yaw);
        variances[i] *= 1 - gain * amounts[i];
        stride.amounts[i] = (float)amounts[i];
        stride.gains[i] = (float)gain;
    }
    return stride;
}

void fsb_move_particle(fsb_particle *particle, const fsb_stride *stride, uint64_t *random) {
    float *errors = particle->errors;
    const float swerve = stride->yaw * noise(random), surge = stride->forward * noise(random);
    const float turn = (1 + errors[FSB_OVERTURN]) * stride->amounts[FSB_OVERTURN] +
                       errors[FSB_VEER] * stride->amounts[FSB_VEER] + swerve;
    const fsmbot_point step = fsb_rotate(
        (fsmbot_point){(1 + errors[FSB_OVERRUN]) * stride->x + surge * stride->cells_per_metre,
                       stride->y + stride->sideways * noise(random) * stride->cells_per_metre},
        fsb_direction(particle->yaw + turn / 2));
    particle->x = (float)fsb_clamp(particle->x + step.x, -1e6, 1e6);
    particle->y = (float)fsb_clamp(particle->y + step.y, -1e6, 1e6);
    particle->yaw = (float)fsb_wrap(particle->yaw + turn);
    errors[FSB_VEER] += stride->gains[FSB_VEER] * swerve;
    errors[FSB_OVERTURN] += stride->gains[FSB_OVERTURN] * swerve;
    errors[FSB_OVERRUN] += stride->gains[FSB_OVERRUN] * surge;
}

// By the Cholesky factor of the covariance.
void fsb_draw_near(fsb_particle *particle, const fsb_distances *field, const fsb_belief *belief,
                   uint64_t *random) {
    const double(*c)[3] = belief->covariance.at;
    const double xx = sqrt(fsb_max(c[0][0], 1e-8)), yx = c[1][0] / xx, ax = c[2][0] / xx;
    const double yy = sqrt(fsb_max(c[1][1] - yx * yx, 1e-8)), ay = (c[2][1] - ax * yx) / yy;
    const double aa = sqrt(fsb_max(c[2][2] - ax * ax - ay * ay, 1e-8));
    const double u = noise(random), v = noise(random), w = noise(random);
    const fsmbot_point at = fsb_to_field(
        field, (fsmbot_point){belief->pose.x + xx * u, belief->pose.y + yx * u + yy * v});
    particle->x = (float)fsb_clamp(at.x, -1e6, 1e6);
    particle->y = (float)fsb_clamp(at.y, -1e6, 1e6);
    particle->yaw =
        (float)fsb_wrap(belief->pose.yaw + fsb_clamp(ax * u + ay * v + aa * w, -1e3, 1e3));
}

int64_t fsb_draw_anywhere(fsb_particle *particle, const fsb_distances *field, uint64_t *random) {
    const double room = 0.1 / field->grid.cell_size;
    int64_t tries = 0;
    do {
        particle->x = (float)(fsb_uniform(random) * (field->grid.width - 2));
        particle->y = (float)(fsb_uniform(random) * (field->grid.height - 2));
    } while (++tries < 200 &&
             field->distances[fsb_byte_at(field, particle->x, particle->y)] < room);
    particle->yaw = (float)((2 * fsb_uniform(random) - 1) * FSB_PI);
    return 1 + tries;
}

// Yaws are averaged around the heaviest particle's, which is right if they lie within a half turn.
fsb_summary fsb_summarize(fsb_particles *set, const fsb_distances *field) {
    const fsb_particle *heaviest = set->items;
    double total = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        total += set->items[i].weight;
        heaviest = set->items[i].weight > heaviest->weight ? &set->items[i] : heaviest;
    }
    const double cell = field->grid.cell_size;
    double squares = 0, mean[3] = {0};
    fsb_summary summary = {0};
    double(*covariance)[3] = summary.belief.covariance.at;
    for (uint32_t n = 0; n < set->count; n++) {
        fsb_particle *p = &set->items[n];
        const double share = total > 1e-30 ? p->weight / total : 1.0 / set->count;
        const double off[] = {(p->x - heaviest->x) * cell, (p->y - heaviest->y) * cell,
                              fsb_wrap(p->yaw - heaviest->yaw)};
        p->weight = (float)fsb_max(share * set->count, 1e-20);
        squares += share * share;
        for (int i = 0; i < 3; i++) {
            mean[i] += share * off[i];
            summary.errors[i] += share * p->errors[i];
            for (int j = 0; j <= i; j++)
                covariance[i][j] += share * off[i] * off[j];
        }
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            covariance[j][i] = covariance[i][j] =
                fsb_clamp(covariance[i][j] - mean[i] * mean[j], -1e8, 1e8);
    const fsmbot_point at =
        fsb_grid_to_world(&field->grid, (fsmbot_point){heaviest->x + 0.5, heaviest->y + 0.5});
    summary.belief.pose =
        (fsmbot_pose){at.x + mean[0], at.y + mean[1], fsb_wrap(heaviest->yaw + mean[2])};
    summary.effective_count = 1 / squares;
    return summary;
}

// A square metre and an eighth of a turn, hashed.
static uint32_t place_of(const fsb_particle *particle, float cell_size) {
    const uint32_t x = (uint32_t)(int32_t)fsb_clamp(particle->x * cell_size, 0, 1e6);
    const uint32_t y = (uint32_t)(int32_t)fsb_clamp(particle->y * cell_size, 0, 1e6);
    const uint32_t way = (uint32_t)(fsb_clamp(particle->yaw, -4, 4) * (4 / FSB_PI) + 8.5) % 8;
    return (x * 8 + y * 200 + way) % PLACES;
}

uint32_t fsb_share_weights(fsb_particles *set, const fsb_distances *field) {
    const float cell_size = (float)field->grid.cell_size;
    float factors[PLACES] = {0};
    for (uint32_t i = 0; i < set->count; i++)
        factors[place_of(&set->items[i], cell_size)] += set->items[i].weight;
    uint32_t places = 0;
    double total = 0;
    for (uint32_t i = 0; i < PLACES; i++) {
        const double mass = factors[i];
        places += mass > 0.5;
        factors[i] = mass > 0 ? (float)(1 / sqrt(sqrt(sqrt(mass)))) : 0;
        total += mass * factors[i];
    }
    const float scale = (float)(set->count / total);
    for (uint32_t i = 0; i < set->count; i++)
        set->items[i].weight *= factors[place_of(&set->items[i], cell_size)] * scale;
    return places;
}

// Systematic resampling. The survivors move to the front, each with its number of copies as its
// weight, and are then spread out from the back.
void fsb_resample(fsb_particles *set, uint32_t count) {
    const double scale = (double)count / set->count;
    double due = fsb_uniform(&set->random);
    uint32_t survivors = 0, drawn = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        due += set->items[i].weight * scale;
        const uint32_t copies = (uint32_t)fsb_clamp(due, drawn, count) - drawn;
        if (copies == 0)
            continue;
        set->items[survivors] = set->items[i];
        set->items[survivors++].weight = (float)copies;
        drawn += copies;
    }
    if (drawn > 0)
        set->count = drawn;
    while (survivors > 0) {
        fsb_particle particle = set->items[--survivors];
        const uint32_t copies = (uint32_t)particle.weight;
        particle.weight = 1;
        for (uint32_t i = 0; i < copies; i++)
            set->items[--drawn] = particle;
    }
}

void fsb_persist_particles(fsmbot_archive *archive, fsb_particles *set) {
    FSB_ARCHIVE_INTEGER(archive, "particleCount", set->count, 0, set->capacity);
    fsb_archive_array(archive, "particles", FSB_FIELD_WORDS32, set->items,
                      set->count * (sizeof *set->items / 4));
    for (uint32_t i = 0; i < set->count && archive->is_restoring; i++) {
        const fsb_particle *p = &set->items[i];
        fsb_archive_check(
            archive, "particles",
            fsb_is_sane_pose((fsmbot_pose){p->x, p->y, p->yaw}) &&
                fsb_is_sane_pose((fsmbot_pose){p->errors[0], p->errors[1], p->errors[2]}) &&
                p->weight >= 0 && fsb_is_sane(p->weight));
    }
    for (int i = 0; i < FSB_WHEEL_ERRORS; i++) {
        fsb_archive_measure(archive, "variance", &set->variances[i]);
        fsb_archive_check(archive, "variance", set->variances[i] >= 0);
    }
    fsb_archive_word(archive, "random", &set->random);
}
