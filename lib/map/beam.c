// Puts a range reading on the map. The cells inside the cone gain evidence of being empty, and
// those on the arc of its echo gain evidence of an obstacle. The cone is cut into one span of cells
// for each row, so no cell has to be tested for being inside it. An echo that a wall of the
// given map explains puts no obstacle on its floor.
#include "map/evidence.h"

// A given wall, or whatever else ends the given floor, explains an echo if it is this near to the
// arc, since the pose is never exact.
#define WALL_DISTANCE 0.2
#define WALL_ANGLE (5 * FSB_DEGREE)

// From `first` to `last`; empty if they cross.
typedef struct span {
    int32_t first, last;
} span;

typedef struct cone {
    fsmbot_point apex; // In cells, shifted so that cell centres are whole numbers.
    fsmbot_point axis, right, left;
    double axis_slope, right_slope, left_slope; // Of x against y.
    double free_range, echo_range;              // The arc lies between them.
    int32_t width;
} cone;

bool fsb_beam_is_valid(const fsmbot_beam *beam) {
    return beam && fsb_is_sane_pose(beam->from) && beam->half_angle >= 0 &&
           beam->half_angle <= 1.5 && beam->reach > 0 && fsb_is_sane(beam->reach) &&
           beam->distance >= 0;
}

// No edge is exactly level, so each has a slope.
static fsmbot_point tilted(fsmbot_point direction) {
    if (fabs(direction.y) < 1e-12)
        direction.y = 1e-12;
    return direction;
}

static cone cone_of(const fsmbot_grid *grid, const fsmbot_beam *beam) {
    const fsmbot_point apex = fsb_grid_to_cells(grid, fsb_position(beam->from));
    const fsmbot_point axis = fsb_direction(beam->from.yaw), half = fsb_direction(beam->half_angle);
    const bool echo = fsb_beam_has_echo(beam);
    const double range = (echo ? beam->distance : beam->reach) / grid->cell_size;
    cone c = {.apex = {apex.x - 0.5, apex.y - 0.5},
              .axis = tilted(axis),
              .right = tilted(fsb_rotate(axis, (fsmbot_point){half.x, -half.y})),
              .left = tilted(fsb_rotate(axis, half)),
              .free_range = echo ? fsb_max(range - 0.6, 0) : range,
              .echo_range = echo ? range + 0.8 : range,
              .width = grid->width};
    c.axis_slope = c.axis.x / c.axis.y;
    c.right_slope = c.right.x / c.right.y;
    c.left_slope = c.left.x / c.left.y;
    return c;
}

// The cells of a row whose centres lie from `low` to `high`, measured from the apex.
static inline span centres_between(const cone *c, double low, double high) {
    const int32_t first =
        c->width - 1 - fsb_cell_at(c->width - 1 - (c->apex.x + low), c->width - 1);
    return (span){first, fsb_cell_at(c->apex.x + high, c->width - 1)};
}

static inline span overlap(span a, span b) {
    return (span){fsb_imax(a.first, b.first), fsb_imin(a.last, b.last)};
}

// The cells that the axis passes through, which count even where the cone is thinner than a cell.
static inline span axis_span(const cone *c, double height) {
    const double near = c->axis.y > 0 ? fsb_max(height - 0.5, 0) : fsb_min(height + 0.5, 0);
    const double far = c->axis.y > 0 ? height + 0.5 : height - 0.5;
    if (far * c->axis.y <= 0)
        return (span){0, -1};
    const double a = near * c->axis_slope, b = far * c->axis_slope;
    return centres_between(c, fsb_min(a, b) - 0.5, fsb_max(a, b) + 0.5);
}

static inline span cone_span(const cone *c, double height, span axis) {
    const double right = height * c->right_slope, left = height * c->left_slope;
    const double low =
        fsb_max(c->right.y < 0 ? right : -HUGE_VAL, c->left.y > 0 ? left : -HUGE_VAL);
    const double high = fsb_min(c->right.y > 0 ? right : HUGE_VAL, c->left.y < 0 ? left : HUGE_VAL);
    const span inside = centres_between(c, low, high);
    // The two edges of a ray bound a whole line, half of it behind the sensor.
    const bool behind = (low + high) / 2 * c->axis.x + height * c->axis.y < 0 && high - low < 1e-6;
    if (inside.first > inside.last || behind)
        return axis;
    if (axis.first > axis.last)
        return inside;
    return (span){fsb_imin(inside.first, axis.first), fsb_imax(inside.last, axis.last)};
}

static inline span disc_span(const cone *c, double height, double radius) {
    const double squared = radius * radius - height * height;
    if (squared <= 0)
        return (span){0, -1};
    return centres_between(c, -sqrt(squared), sqrt(squared));
}

static span rows_of(const cone *c, int32_t height) {
    const bool covers_up = c->right.x > 0 && c->left.x < 0,
               covers_down = c->right.x < 0 && c->left.x > 0;
    const double top = covers_up ? 1 : fsb_max(fsb_max(c->right.y, c->left.y), 0);
    const double bottom = covers_down ? -1 : fsb_min(fsb_min(c->right.y, c->left.y), 0);
    return (span){fsb_imax(fsb_cell_at(c->apex.y + bottom * c->echo_range + 0.5, height), 0),
                  fsb_cell_at(c->apex.y + top * c->echo_range + 0.5, height - 1)};
}

static inline void clear_span(fsmbot_radar_map *map, const cone *c, int32_t y, span cells,
                              fsb_moment *at) {
    // Noise in the range must not wear away the obstacle that gave the echo.
    const double sure =
        c->free_range < c->echo_range ? fsb_max(c->free_range - 0.5, 0) : c->free_range;
    int32_t next = cells.first;
    for (int32_t word = cells.first >> 6; word <= cells.last >> 6; word++) {
        const uint64_t mask = fsb_span_mask(word, cells.first, cells.last);
        fsb_bits_row(&map->known, y)[word] |= mask;
        for (uint64_t set = fsb_bits_row(&map->hindered, y)[word] & mask; set; set &= set - 1) {
            const int32_t x = word * 64 + fsb_lowest_bit(set);
            fsb_fill_empty(map, y, next, x - 1, at->now);
            if (fsb_distance_squared(c->apex, (fsmbot_point){x, y}) < sure * sure)
                fsb_add_evidence(map, x, y, -FSB_MISS, at);
            next = x + 1;
        }
    }
    fsb_fill_empty(map, y, next, cells.last, at->now);
}

static inline bool is_seen_empty(const fsmbot_radar_map *map, int32_t x, int32_t y) {
    return fsb_bit(&map->known, x, y) && !fsb_bit(&map->hindered, x, y);
}

// One row of the cone: the arc is what `reached` has beyond `free`, on either side of it.
typedef struct row_cut {
    span axis, reached, free;
} row_cut;

static inline row_cut cut_row(const cone *c, int32_t y) {
    const double height = y - c->apex.y;
    const span axis = axis_span(c, height), inside = cone_span(c, height, axis);
    row_cut cut = {.axis = axis, .free = overlap(inside, disc_span(c, height, c->free_range))};
    cut.reached = c->free_range < c->echo_range
                      ? overlap(inside, disc_span(c, height, c->echo_range))
                      : cut.free;
    if (cut.free.first > cut.free.last)
        cut.free = (span){cut.reached.last + 1, cut.reached.last};
    return cut;
}

static inline int32_t next_on_arc(const row_cut *cut, int32_t x) {
    return x == cut->free.first ? cut->free.last + 1 : x;
}

static bool comes_from_beyond_floor(const fsmbot_radar_map *map, fsmbot_beam beam) {
    beam.half_angle = fsb_min(beam.half_angle + WALL_ANGLE, 1.5);
    cone c = cone_of(&map->config.grid, &beam);
    c.free_range = fsb_max(c.free_range - WALL_DISTANCE / map->config.grid.cell_size, 0);
    c.echo_range += WALL_DISTANCE / map->config.grid.cell_size;
    const span rows = rows_of(&c, map->config.grid.height);
    for (int32_t y = rows.first; y <= rows.last; y++) {
        const row_cut cut = cut_row(&c, y);
        for (int32_t x = next_on_arc(&cut, cut.reached.first); x <= cut.reached.last;
             x = next_on_arc(&cut, x + 1))
            if (!fsb_bit(&map->given_floor, x, y))
                return true;
    }
    return false;
}

// Where part of the arc is unknown or hindered, that part explains the echo, and the cells seen
// empty are left alone but on the axis. So an obstacle does not smear across the cone.
static void mark_arc(fsmbot_radar_map *map, const cone *c, span rows, bool explained,
                     bool spares_floor, fsb_moment *at) {
    for (int32_t y = rows.first; y <= rows.last; y++) {
        const row_cut cut = cut_row(c, y);
        for (int32_t x = next_on_arc(&cut, cut.reached.first); x <= cut.reached.last;
             x = next_on_arc(&cut, x + 1))
            if ((!explained || !is_seen_empty(map, x, y) ||
                 (x >= cut.axis.first && x <= cut.axis.last)) &&
                !(spares_floor && fsb_bit(&map->given_floor, x, y)))
                fsb_add_evidence(map, x, y, FSB_HIT, at);
    }
}

fsmbot_status fsmbot_radar_map_add_beam(fsmbot_radar_map *map, const fsmbot_beam *beam,
                                        int64_t time_ms) {
    if (!map || !fsb_beam_is_valid(beam) || time_ms < 0)
        return FSMBOT_E_ARGUMENT;
    FSB_NOTIFY(map->observer, FSB_ADD_BEAM, .whole = time_ms, .numbers = FSB_BEAM_NUMBERS(beam));
    const cone c = cone_of(&map->config.grid, beam);
    const span rows = rows_of(&c, map->config.grid.height);
    fsb_moment at = {.now = fsb_stamp(time_ms)};
    span arc_rows = {rows.last + 1, -1};
    bool explained = false;
    for (int32_t y = rows.first; y <= rows.last; y++) {
        const row_cut cut = cut_row(&c, y);
        if (cut.free.first <= cut.free.last)
            clear_span(map, &c, y, cut.free, &at);
        for (int32_t x = next_on_arc(&cut, cut.reached.first); x <= cut.reached.last;
             x = next_on_arc(&cut, x + 1)) {
            arc_rows = (span){fsb_imin(arc_rows.first, y), y};
            explained = explained || !is_seen_empty(map, x, y);
        }
    }
    const bool spares_floor =
        map->is_given && fsb_beam_has_echo(beam) && comes_from_beyond_floor(map, *beam);
    mark_arc(map, &c, arc_rows, explained, spares_floor, &at);
    return FSMBOT_OK;
}
