#include "planning/smoothing.h"

typedef enum pass_kind { SKIP, CUT, SLIDE } pass_kind;

static const pass_kind passes[] = {SKIP, CUT, SKIP, SLIDE};

// A bisection ends when it moves a point by less than this.
#define FINEST 0.1
// A corner is cut, at the price of one more vertex, only to save this much.
#define WORTH_A_VERTEX 0.05

static void append(fsb_smoother *t, fsmbot_point point) {
    t->spare.points[t->spare.count++] = point;
}

// Finds a far vertex that `from` sees, by doubling the stride and then halving it.
static void skip_vertices(fsb_smoother *t, const fsb_space *space, fsmbot_point from,
                          int64_t *work) {
    const uint32_t last = t->path.count - 1;
    uint32_t seen = t->next, hidden = last + 1;
    for (uint32_t stride = 1; seen + 1 < hidden; stride *= 2) {
        const uint32_t probe = hidden <= last         ? seen + (hidden - seen) / 2
                               : stride < last - seen ? seen + stride
                                                      : last;
        if (fsb_space_sees(space, from, t->path.points[probe], work))
            seen = probe;
        else
            hidden = probe;
    }
    if (seen < last)
        append(t, t->path.points[seen]);
    t->next = seen + 1;
}

// The ends of a chord move from `p` and `q` towards `p_end` and `q_end`. Returns how large a share
// of the way they can go with the chord still clear.
static double furthest_chord(const fsb_space *space, fsmbot_point p, fsmbot_point p_end,
                             fsmbot_point q, fsmbot_point q_end, int64_t *work) {
    const double travel =
        sqrt(fsb_max(fsb_distance_squared(p, p_end), fsb_distance_squared(q, q_end)));
    double share = 0;
    for (uint32_t parts = 2; parts <= 256 && travel > FINEST * parts; parts *= 2) {
        const double further = share + 1.0 / parts;
        if (fsb_space_sees(space, fsb_lerp(p, p_end, further), fsb_lerp(q, q_end, further), work))
            share = further;
    }
    return share;
}

static double detour(fsmbot_point from, fsmbot_point corner, fsmbot_point to) {
    return fsb_distance(from, corner) + fsb_distance(corner, to) - fsb_distance(from, to);
}

static void cut_corner(fsb_smoother *t, const fsb_space *space, fsmbot_point from,
                       fsmbot_point corner, fsmbot_point to, int64_t *work) {
    const double max_saved = detour(from, corner, to);
    const bool has_room = t->spare.count + (t->path.count - t->next) + 2 <= t->capacity;
    const double share = has_room && max_saved > WORTH_A_VERTEX
                             ? furthest_chord(space, corner, from, corner, to, work)
                             : 0;
    if (share * max_saved > WORTH_A_VERTEX) {
        append(t, fsb_lerp(corner, from, share));
        append(t, fsb_lerp(corner, to, share));
    } else {
        append(t, corner);
    }
}

// Moves the corner back along the first leg, then on along the second, until both graze.
static void slide_corner(fsb_smoother *t, const fsb_space *space, fsmbot_point from,
                         fsmbot_point corner, fsmbot_point to, int64_t *work) {
    if (detour(from, corner, to) > WORTH_A_VERTEX) {
        corner = fsb_lerp(corner, from, furthest_chord(space, corner, from, to, to, work));
        corner = fsb_lerp(corner, to, furthest_chord(space, from, from, corner, to, work));
    }
    append(t, corner);
}

bool fsb_smooth_step(fsb_smoother *t, const fsb_space *space, int64_t *work) {
    *work += 4;
    if (t->pass == FSB_COUNT(passes) || t->path.count <= 2)
        return true;
    if (t->next == 0) {
        t->spare.count = 0;
        append(t, t->path.points[t->next++]);
    }
    const fsmbot_point from = t->spare.points[t->spare.count - 1];
    if (t->next >= t->path.count - 1) {
        append(t, t->path.points[t->path.count - 1]);
        const fsb_polyline finished = t->spare;
        t->spare = t->path;
        t->path = finished;
        t->pass++;
        t->next = 0;
    } else if (passes[t->pass] == SKIP) {
        skip_vertices(t, space, from, work);
    } else {
        const fsmbot_point corner = t->path.points[t->next], to = t->path.points[t->next + 1];
        t->next++;
        if (passes[t->pass] == CUT)
            cut_corner(t, space, from, corner, to, work);
        else
            slide_corner(t, space, from, corner, to, work);
    }
    return false;
}
