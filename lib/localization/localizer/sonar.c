// Localization with sonars: a particle filter that takes one beam at a time.
//
// A beam that repeats a recent one says nothing new, and is passed over. The others wait in a ring,
// because one pass over the particles of a search takes several slices. The set shrinks as it
// gathers. Readings that the map does not explain add to doubt, and those that it does add to
// support. It takes many of either, since a sofa that has been moved gives a long run of wrong
// ones.
#include "localization/localizer/sonar.h"

#include "localization/localizer/echo.h"
#include "localization/localizer/method.h"
#include "localization/search.h"

#include <string.h>

enum { RING = 64, MIN_PARTICLES = 400, MAX_PARTICLES = 60000, PARTICLES_PER_M2 = 300 };

// A beam does this much work by itself, which is enough to follow a robot that is not lost.
enum { BEAM_WORK = 30000 };

// Spreads, in metres.
#define GATHERED 0.3
#define SCATTERED 2.0

// A particle moves along one arc, which a longer way is not.
#define LONGEST_STRIDE 1.0

// In readings.
#define LOST_DOUBT 55.0
#define ENOUGH_SUPPORT 40.0

typedef struct queued_beam {
    fsmbot_beam beam;
    fsmbot_pose odometry;
    bool follows_jump;
} queued_beam;

typedef struct sonar_state {
    queued_beam ring[RING];
    uint32_t newest, held, waiting; // The latest `waiting` of those held have yet to be used.

    fsb_particles set;
    fsmbot_pose odometry; // When the particles were where they are.
    bool has_odometry;
    double errors[FSB_WHEEL_ERRORS]; // Their mean, as of when the robot was last located.
    uint32_t to_draw, near_share;    // Every `near_share`th is drawn near `origin`; 0 for none.
    fsb_belief origin;

    uint32_t cursor; // The next particle of the pass.
    fsb_stride stride;
    fsb_verdict verdict;

    double doubt, support;
    double insisted; // How far in all the particles have moved the pose off the odometry's.
    double proof;    // From 0 to 1: how far the map has shown that it holds what gives echoes.
    double edge_fit; // The share of the beams to the edge of the known floor that have ended there.
    double pace;     // The size of the odometry's latest moves.
    bool has_crossed_wall; // The pose has gone into a wall, and has not come back to the floor.
    fsb_echo_model model;
    fsb_particle items[];
} sonar_state;

// Their variances before anything has been learnt.
static const double unknown_wheels[FSB_WHEEL_ERRORS] = {0.1 * 0.1, 0.03 * 0.03, 0.015 * 0.015};

static uint32_t count_for_area(double area) {
    return (uint32_t)fsb_clamp(PARTICLES_PER_M2 * area, 4 * MIN_PARTICLES, MAX_PARTICLES);
}

static void *create(const fsb_localizer_settings *settings, const fsmbot_env *env) {
    const fsmbot_grid *grid = &settings->grid;
    const uint32_t capacity =
        settings->max_particles
            ? (uint32_t)fsb_clamp(settings->max_particles, 16, MAX_PARTICLES)
            : count_for_area(grid->cell_size * grid->cell_size * grid->width * grid->height);
    sonar_state *own = fsb_reserve(env, 1, sizeof *own + capacity * sizeof *own->items);
    if (own) {
        memset(own, 0, sizeof *own);
        own->set = (fsb_particles){own->items, 0, capacity, {0}, settings->seed};
        memcpy(own->set.variances, unknown_wheels, sizeof unknown_wheels);
    }
    return own;
}

static uint32_t count_for_spread(const sonar_state *own, const fsb_belief *belief) {
    const double spread = fsb_spread(belief);
    return (uint32_t)fsb_min(MIN_PARTICLES + 10000 * spread * spread, own->set.capacity);
}

static void restart(fsmbot_localizer *localizer) {
    sonar_state *own = localizer->own;
    const double cell = localizer->field.grid.cell_size;
    own->origin = localizer->belief;
    own->odometry = localizer->odometry;
    own->has_odometry = localizer->has_odometry;
    own->set.count = own->held = own->waiting = own->cursor = 0;
    own->doubt = own->support = 0;
    own->has_crossed_wall = false;
    if (localizer->state == FSMBOT_LOCATED) {
        own->to_draw = count_for_spread(own, &own->origin);
        own->near_share = 1;
        return;
    }
    own->to_draw = (uint32_t)fsb_min(count_for_area(localizer->field.floor_count * cell * cell),
                                     own->set.capacity);
    own->near_share = localizer->has_guess ? (uint32_t)5 : 0;
    // What was learnt on the way to being lost may be wrong.
    for (int i = 0; i < FSB_WHEEL_ERRORS; i++)
        own->set.variances[i] = fsb_max(own->set.variances[i], unknown_wheels[i] / 4);
}

static bool draw(fsmbot_localizer *localizer, int64_t *work) {
    sonar_state *own = localizer->own;
    fsb_particles *set = &own->set;
    for (; set->count < own->to_draw; set->count++) {
        if (*work <= 0)
            return false;
        fsb_particle *particle = &set->items[set->count];
        *particle = (fsb_particle){
            .weight = 1,
            .errors = {(float)own->errors[0], (float)own->errors[1], (float)own->errors[2]}};
        if (own->near_share && set->count % own->near_share == 0) {
            // A lost robot may be where it thought, or a slip away from there.
            fsb_belief near = own->origin;
            if (own->near_share > 1 && set->count % (4 * own->near_share) != 0)
                near.covariance = fsb_diagonal(0.5, 0.5, 0.5);
            fsb_draw_near(particle, &localizer->field, &near, &set->random);
            *work -= 3;
        } else {
            *work -= fsb_draw_anywhere(particle, &localizer->field, &set->random);
        }
    }
    own->to_draw = 0;
    return true;
}

// A veer that could as well be none is taken to be none.
static double known_veer(const sonar_state *own) {
    const double veer = own->errors[FSB_VEER];
    return veer * veer > 4 * own->set.variances[FSB_VEER] + 4e-4 ? veer : 0;
}

// Between beams the pose goes by the odometry, less the veer. The wheels' other errors are learnt
// too roughly to be trusted alone.
static void reckon(fsmbot_localizer *localizer, fsmbot_pose move) {
    const double extra = known_veer(localizer->own) * move.x;
    fsb_predict(&localizer->belief,
                (fsmbot_pose){move.x, move.y + move.x * extra / 2, move.yaw + extra},
                &localizer->drift);
}

// Until the odometry has proved wrong, the pose moves only as far as the particles insist, so
// that good odometry is not spoilt by a rough map.
static void approach(fsmbot_localizer *localizer, const fsb_belief *mean) {
    sonar_state *own = localizer->own;
    const fsmbot_pose reckoned = localizer->belief.pose;
    localizer->belief = *mean;
    reckon(localizer, fsb_relative(own->odometry, localizer->odometry));
    const fsmbot_pose to = localizer->belief.pose, off = fsb_difference(reckoned, to);
    const double deviations = sqrt(fsb_mahalanobis(fsb_inverse(localizer->belief.covariance), off));
    const double kept = deviations > 0 && known_veer(own) == 0 && own->insisted < 0.15
                            ? fsb_min(2.0 / deviations, 1)
                            : 0;
    own->insisted =
        fsb_min(own->insisted + (1 - kept) * (fabs(off.x) + fabs(off.y) + fabs(off.yaw)), 1);
    localizer->belief.pose =
        (fsmbot_pose){to.x + kept * off.x, to.y + kept * off.y, fsb_wrap(to.yaw + kept * off.yaw)};
}

static void weigh_evidence(fsmbot_localizer *localizer, const fsb_summary *summary) {
    sonar_state *own = localizer->own;
    const fsb_verdict *verdict = &own->verdict;
    const bool is_located = localizer->state == FSMBOT_LOCATED;
    // Echoes that a map lacks say nothing against a pose until that map has been seen to have some.
    const double strictness = is_located ? own->proof / 2 : 0.5, all = fsb_max(verdict->all, 1e-30);
    const double against =
        (verdict->through + strictness * (verdict->shortened + verdict->buried)) / all;
    const double in_favour = verdict->fitting / all;
    const bool is_gathered =
        fsb_spread(&summary->belief) < GATHERED && summary->belief.covariance.at[2][2] < 0.1;
    own->doubt = fsb_max(own->doubt + against - 3 * in_favour - 0.02, 0);
    own->support =
        is_gathered ? fsb_clamp(own->support + in_favour - 1.5 * against, 0, ENOUGH_SUPPORT) : 0;
    own->proof = fsb_clamp(own->proof + (in_favour - verdict->shortened / all / 4) / 100, 0, 1);
    if (!is_located)
        return;
    memcpy(own->errors, summary->errors, sizeof own->errors);
    own->model.depth = fsb_clamp(own->model.depth + 0.05 * verdict->excess / all, 0, 1.5);
    own->model.mismatch += 0.02 * (fsb_clamp(2 * against, 0, 1) - own->model.mismatch);
}

static void decide(fsmbot_localizer *localizer, const fsb_summary *summary) {
    sonar_state *own = localizer->own;
    const double spread = fsb_spread(&summary->belief);
    weigh_evidence(localizer, summary);
    if (own->support >= ENOUGH_SUPPORT)
        localizer->state = FSMBOT_LOCATED;
    else if (localizer->state != FSMBOT_LOCATED || spread > SCATTERED)
        localizer->state =
            own->held == RING && own->doubt < LOST_DOUBT / 8 ? FSMBOT_AMBIGUOUS : FSMBOT_LOST;
    const bool is_located = localizer->state == FSMBOT_LOCATED;
    // The mean of a wide and bent cloud is a worse guess than the odometry's.
    if (spread < 2 * GATHERED)
        approach(localizer, &summary->belief);
    else if (is_located)
        localizer->belief.covariance = summary->belief.covariance;
    // A search that has lost the right place begins again.
    if (own->doubt >= (is_located ? LOST_DOUBT : 0.6 * LOST_DOUBT)) {
        localizer->has_guess = is_located;
        localizer->state = FSMBOT_LOST;
        restart(localizer);
    }
    localizer->has_guess = localizer->has_guess || is_located;
}

static void finish_pass(fsmbot_localizer *localizer, int64_t *work) {
    sonar_state *own = localizer->own;
    const fsb_summary summary = fsb_summarize(&own->set, &localizer->field);
    *work -= own->set.count / 2 + 20;
    if (summary.effective_count < 0.5 * own->set.count) {
        double wanted = count_for_spread(own, &summary.belief);
        if (fsb_spread(&summary.belief) > GATHERED) {
            const uint32_t places = fsb_share_weights(&own->set, &localizer->field);
            wanted = fsb_min(wanted, 2000 + 40 * places);
        }
        fsb_resample(&own->set, (uint32_t)fsb_clamp(wanted, 0.8 * own->set.count,
                                                    fsb_max(own->set.count, 2000)));
        *work -= own->set.count;
    }
    own->cursor = 0;
    own->waiting--;
    decide(localizer, &summary);
}

static void pass(fsmbot_localizer *localizer, int64_t *work) {
    sonar_state *own = localizer->own;
    const queued_beam *next = &own->ring[(own->newest + RING + 1 - own->waiting) % RING];
    if (own->cursor == 0) {
        // More noise lets the few particles near the right place find it.
        const double haze = localizer->state == FSMBOT_LOCATED ? 1 : 4;
        own->stride = fsb_plan_stride(&own->set, fsb_relative(own->odometry, next->odometry),
                                      &localizer->drift, haze, localizer->field.grid.cell_size);
        own->odometry = next->odometry;
        own->verdict = (fsb_verdict){0};
    }
    const bool has_moved =
        own->stride.x != 0 || own->stride.y != 0 || own->stride.amounts[FSB_OVERTURN] != 0;
    const bool is_searching =
        localizer->state != FSMBOT_LOCATED && own->set.count > 4 * MIN_PARTICLES;
    fsb_ping ping;
    fsb_ping_of(&ping, &localizer->field, &own->model, &next->beam, is_searching ? 0.1 : 0);
    // Odometry that jumps has caught up after a stall, or else is wrong.
    fsb_stride on_the_spot = own->stride;
    on_the_spot.x = on_the_spot.y = 0;
    memset(on_the_spot.amounts, 0, sizeof on_the_spot.amounts);
    do {
        fsb_particle *particle = &own->items[own->cursor];
        if (has_moved)
            fsb_move_particle(particle,
                              next->follows_jump && own->cursor % 2 ? &on_the_spot : &own->stride,
                              &own->set.random);
        *work -= fsb_weigh_particle(particle, &localizer->field, &ping, &own->verdict);
    } while (++own->cursor<own->set.count && * work> 0);
    if (own->cursor == own->set.count)
        finish_pass(localizer, work);
}

static bool step(fsmbot_localizer *localizer, int64_t *work) {
    const sonar_state *own = localizer->own;
    while (draw(localizer, work)) {
        if (own->waiting == 0)
            return true;
        if (*work <= 0)
            break;
        pass(localizer, work);
    }
    return false;
}

static bool is_repeat(const sonar_state *own, const fsmbot_beam *beam, fsmbot_pose odometry) {
    // One that falls behind takes its beams from further apart.
    const double apart = 1 + own->waiting / 4.0;
    for (uint32_t back = 0; back < own->held; back++) {
        const queued_beam *old = &own->ring[(own->newest + RING - back) % RING];
        const double turn = odometry.yaw + beam->from.yaw - old->odometry.yaw - old->beam.from.yaw;
        if (fsb_distance(fsb_position(odometry), fsb_position(old->odometry)) < 0.1 * apart &&
            fabs(fsb_wrap(turn)) < 0.15 * fsb_min(apart, 3))
            return true;
    }
    return false;
}

// Whether the beam goes on into what the map does not know. It would only favour the particles that
// lag behind on the known floor.
static bool leaves_map(fsmbot_localizer *localizer, const fsmbot_beam *beam) {
    sonar_state *own = localizer->own;
    const fsb_distances *field = &localizer->field;
    const fsb_vector at = fsb_narrow(fsb_to_field(field, fsb_position(localizer->belief.pose)));
    const int32_t ground =
        fsb_is_in_field(field, at.x, at.y) ? fsb_kind_at(field, at.x, at.y) : FSMBOT_CELL_UNKNOWN;
    if (ground != FSMBOT_CELL_UNKNOWN)
        own->has_crossed_wall = ground == FSMBOT_CELL_HINDERED;
    fsb_ping ping;
    fsb_ping_of(&ping, field, &own->model, beam, 0);
    const fsb_cone_hit hit =
        fsb_cast_cone(field, &ping.cone, at, fsb_narrow(fsb_direction(localizer->belief.pose.yaw)));
    if (hit.is_wall || hit.distance >= ping.cone.limit)
        return false;
    const bool goes_on = hit.distance < ping.range - (ping.has_echo ? 3 * ping.deviation : 0);
    if (ground == FSMBOT_CELL_EMPTY)
        own->edge_fit += 0.003 * (!goes_on - own->edge_fit);
    // But no robot leaves through a wall, nor through an edge that has kept on giving echoes.
    return goes_on && own->edge_fit < 0.6 &&
           !(own->has_crossed_wall && field->wall_edges > field->blank_edges);
}

// Where the map is blank, the robot goes by its odometry, as it would with no map. It then takes up
// the map again from there, until the map contradicts it.
static void resume(fsmbot_localizer *localizer) {
    sonar_state *own = localizer->own;
    const double doubt = own->doubt;
    if (fsb_spread(&localizer->belief) > GATHERED)
        localizer->belief.covariance =
            fsb_diagonal(GATHERED * GATHERED / 2, GATHERED * GATHERED / 2, 0.02);
    restart(localizer);
    own->doubt = doubt;
}

static bool is_jump(sonar_state *own, fsmbot_pose move) {
    const double size = fsb_min(fabs(move.x) + fabs(move.y) + fabs(move.yaw) / 2, 100);
    const bool is_sudden = size > 0.25 + 3 * own->pace;
    own->pace += size > 0 ? 0.3 * (size - own->pace) : 0;
    return is_sudden;
}

static void add_beam(fsmbot_localizer *localizer, const fsmbot_beam *beam, fsmbot_pose move) {
    sonar_state *own = localizer->own;
    const bool has_jumped = is_jump(own, move);
    reckon(localizer, move);
    if (!own->has_odometry)
        own->odometry = localizer->odometry;
    own->has_odometry = true;
    if (own->waiting == RING || is_repeat(own, beam, localizer->odometry))
        return;
    const double gap = fsb_distance(fsb_position(own->odometry), fsb_position(localizer->odometry));
    // A particle that sits a jump out would lose any way that came before it too.
    const bool follows_jump = has_jumped && gap < fabs(move.x) + fabs(move.y) + GATHERED;
    if (localizer->state == FSMBOT_LOCATED && !follows_jump) {
        if (leaves_map(localizer, beam))
            return;
        if (own->waiting == 0 && gap > LONGEST_STRIDE && !own->has_crossed_wall)
            resume(localizer);
    }
    own->newest = (own->newest + 1) % RING;
    own->ring[own->newest] = (queued_beam){*beam, localizer->odometry, follows_jump};
    own->ring[own->newest].beam.distance = fsb_min(beam->distance, beam->reach);
    own->held += own->held < RING;
    if (own->waiting++ == 0)
        step(localizer, &(int64_t){BEAM_WORK});
}

static void persist_beam(fsmbot_archive *archive, queued_beam *queued) {
    fsmbot_archive_begin(archive, "beam");
    fsmbot_archive_pose(archive, "from", &queued->beam.from);
    fsb_archive_measure(archive, "halfAngle", &queued->beam.half_angle);
    fsb_archive_measure(archive, "reach", &queued->beam.reach);
    fsb_archive_measure(archive, "distance", &queued->beam.distance);
    fsb_archive_check(archive, "reach", fsb_beam_is_valid(&queued->beam));
    fsmbot_archive_pose(archive, "odometry", &queued->odometry);
    fsmbot_archive_flag(archive, "followsJump", &queued->follows_jump);
    fsmbot_archive_end(archive);
}

static void persist(fsmbot_archive *archive, fsmbot_localizer *localizer) {
    sonar_state *own = localizer->own;
    FSB_ARCHIVE_INTEGER(archive, "newest", own->newest, 0, RING - 1);
    FSB_ARCHIVE_INTEGER(archive, "held", own->held, 0, RING);
    FSB_ARCHIVE_INTEGER(archive, "waiting", own->waiting, 0, own->held);
    for (uint32_t back = 0; back < own->held; back++)
        persist_beam(archive, &own->ring[(own->newest + RING - back) % RING]);
    fsb_persist_particles(archive, &own->set);
    fsmbot_archive_pose(archive, "particlesOdometry", &own->odometry);
    fsmbot_archive_flag(archive, "particlesHaveOdometry", &own->has_odometry);
    for (int i = 0; i < FSB_WHEEL_ERRORS; i++)
        fsb_archive_measure(archive, "wheelError", &own->errors[i]);
    FSB_ARCHIVE_INTEGER(archive, "toDraw", own->to_draw, 0, own->set.capacity);
    FSB_ARCHIVE_INTEGER(archive, "nearShare", own->near_share, 0, 100);
    fsb_persist_belief(archive, "origin", &own->origin);
    FSB_ARCHIVE_INTEGER(archive, "cursor", own->cursor, 0, own->set.capacity);
    fsb_archive_check(archive, "cursor",
                      own->waiting <= own->held &&
                          (own->cursor < own->set.count ||
                           (own->cursor == 0 &&
                            (own->to_draw > 0 || !fsb_distances_are_ready(&localizer->field)))));
    fsb_persist_floats(archive, "stride", &own->stride, sizeof own->stride / sizeof(float));
    fsb_archive_measure(archive, "all", &own->verdict.all);
    fsb_archive_measure(archive, "fitting", &own->verdict.fitting);
    fsb_archive_measure(archive, "through", &own->verdict.through);
    fsb_archive_measure(archive, "shortened", &own->verdict.shortened);
    fsb_archive_measure(archive, "excess", &own->verdict.excess);
    fsb_archive_measure(archive, "insisted", &own->insisted);
    fsb_archive_measure(archive, "edgeFit", &own->edge_fit);
    fsb_archive_measure(archive, "pace", &own->pace);
    fsmbot_archive_flag(archive, "hasCrossedWall", &own->has_crossed_wall);
    fsb_archive_measure(archive, "proof", &own->proof);
    fsb_archive_measure(archive, "depth", &own->model.depth);
    fsb_archive_measure(archive, "mismatch", &own->model.mismatch);
    fsb_archive_check(archive, "mismatch", own->model.mismatch >= 0 && own->model.mismatch <= 1);
    fsb_archive_measure(archive, "doubt", &own->doubt);
    fsb_archive_measure(archive, "support", &own->support);
    fsb_archive_check(archive, "doubt", own->doubt >= 0);
}

const fsb_localizer_method fsb_sonar_method = {.is_unknown_solid = true,
                                               .create = create,
                                               .restart = restart,
                                               .add_beam = add_beam,
                                               .step = step,
                                               .persist = persist};
