#include "localization/search.h"

#include "map/bits.h"

#include <string.h>

// Two fits at one place are rivals if they differ by this much in yaw.
#define RIVAL_YAW 0.3

// So many cells are read or written in one unit of work.
enum { PROBES_PER_UNIT = 6, CELLS_PER_UNIT = 64 };

static int32_t border_of(int32_t levels) {
    return 1 << (levels - 1);
}

size_t fsb_pyramid_bytes(int32_t width, int32_t height, int32_t levels) {
    const int32_t border = border_of(levels);
    return (size_t)(width + 2 * border) * (size_t)(height + 2 * border) * (size_t)levels;
}

void fsb_pyramid_begin(fsb_pyramid *pyramid, uint8_t *memory, fsmbot_grid grid, int32_t levels) {
    FSB_ASSERT(levels >= 1 && levels <= FSB_MAX_LEVELS);
    *pyramid = (fsb_pyramid){.cells = memory,
                             .grid = grid,
                             .levels = levels,
                             .border = border_of(levels),
                             .stride = grid.width + 2 * border_of(levels),
                             .level_size = fsb_pyramid_bytes(grid.width, grid.height, levels) /
                                           (size_t)levels};
    memset(memory, 0, pyramid->level_size);
}

static inline uint8_t higher(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

static void build_row(uint8_t *restrict row, const uint8_t *restrict low,
                      const uint8_t *restrict high, int32_t count, int32_t half) {
    for (int32_t x = 0; x < count; x++)
        row[x] = higher(higher(low[x], low[x + half]), higher(high[x], high[x + half]));
}

bool fsb_pyramid_build(fsb_pyramid *pyramid, int64_t *work) {
    const int32_t rows = pyramid->grid.height + 2 * pyramid->border, stride = pyramid->stride;
    for (; pyramid->built_rows < rows * (pyramid->levels - 1); pyramid->built_rows++) {
        if (*work <= 0)
            return false;
        const int32_t below = pyramid->built_rows / rows, y = pyramid->built_rows % rows;
        const int32_t half = 1 << below, count = y + half < rows ? stride - half : 0;
        uint8_t *low = pyramid->cells + (size_t)below * pyramid->level_size + (ptrdiff_t)y * stride;
        uint8_t *row = low + pyramid->level_size;
        if (count > 0)
            build_row(row, low, low + (ptrdiff_t)half * stride, count, half);
        memset(row + count, 0, (size_t)(stride - count));
        *work -= stride / CELLS_PER_UNIT + 1;
    }
    return true;
}

// A gap counts for no more than a short piece of wall, and a dense patch for no more than its size.
static double step_along(const fsb_vector *points, uint32_t i, double reach) {
    const fsmbot_point at = fsb_widen(points[i]);
    if (fsb_dot(at, at) > reach * reach)
        return 0;
    return i == 0 ? 0.25 : fsb_clamp(fsb_distance(at, fsb_widen(points[i - 1])), 0.001, 0.25);
}

uint32_t fsb_pick_probes(const fsb_vector *points, uint32_t count, double reach, fsb_vector *probes,
                         uint32_t most) {
    double length = 0;
    for (uint32_t i = 0; i < count; i++)
        length += step_along(points, i, reach);
    const double spacing = length / most;
    double owed = spacing / 2;
    uint32_t picked = 0;
    for (uint32_t i = 0; i < count && picked < most; i++) {
        const double step = step_along(points, i, reach);
        owed += step;
        if (step > 0 && owed >= spacing) {
            probes[picked++] = points[i];
            owed -= spacing;
        }
    }
    return picked;
}

// The cells that the robot's centre may be in. It may stand somewhat off the map.
static fsb_window window_of(const fsb_search *search, const fsb_pyramid *pyramid) {
    const fsmbot_grid *grid = &pyramid->grid;
    const fsmbot_point centre = fsb_grid_to_cells(grid, fsb_position(search->query.centre));
    const double x = search->query.window.x / grid->cell_size,
                 y = search->query.window.y / grid->cell_size, spare = pyramid->border;
    return (fsb_window){(int32_t)floor(fsb_clamp(centre.x - x, -spare, grid->width + spare + 1)),
                        (int32_t)floor(fsb_clamp(centre.x + x, -spare - 1, grid->width + spare)),
                        (int32_t)floor(fsb_clamp(centre.y - y, -spare, grid->height + spare + 1)),
                        (int32_t)floor(fsb_clamp(centre.y + y, -spare - 1, grid->height + spare))};
}

// The yaws are tried from the middle outwards, since an early good fit saves the most.
static double yaw_of(const fsb_search *search) {
    const int32_t steps = search->turn % 2 ? (search->turn + 1) / 2 : -search->turn / 2;
    return fsb_wrap(search->query.centre.yaw + steps * search->yaw_step);
}

static void turn_probes(fsb_search *search, const fsb_pyramid *pyramid) {
    const fsmbot_point turn = fsb_direction(yaw_of(search));
    const double scale = 1 / pyramid->grid.cell_size;
    for (uint32_t i = 0; i < search->probe_count; i++) {
        const fsmbot_point at = fsb_rotate(fsb_widen(search->probes[i]), turn);
        search->offsets[0][i] = (int32_t)(fsb_clamp(at.x * scale, -1e6, 1e6) + 1048576.5) - 1048576;
        search->offsets[1][i] = (int32_t)(fsb_clamp(at.y * scale, -1e6, 1e6) + 1048576.5) - 1048576;
    }
}

void fsb_search_begin(fsb_search *search, const fsb_pyramid *pyramid, const fsb_vector *probes,
                      uint32_t count, const fsb_search_query *query) {
    FSB_ASSERT(count <= FSB_MAX_PROBES && query->wanted >= 1 && query->wanted <= FSB_MAX_FITS);
    *search = (fsb_search){.query = *query, .probe_count = count};
    if (count == 0)
        return;
    memcpy(search->probes, probes, count * sizeof *probes);
    double squares = 0;
    for (uint32_t i = 0; i < count; i++)
        squares += fsb_dot(fsb_widen(probes[i]), fsb_widen(probes[i]));
    // One step moves a typical probe by one cell.
    search->yaw_step = fsb_clamp(pyramid->grid.cell_size / sqrt(squares / count), 0.001, 0.1);
    search->turns = 2 * (int32_t)(fsb_min(query->window.yaw, FSB_PI) / search->yaw_step + 0.5) + 1;
    turn_probes(search, pyramid);
}

// What a node must score more than, to be worth looking into.
static int32_t bar_of(const fsb_search *search) {
    double bar = search->query.min_score;
    if (search->fit_count > 0)
        bar = fsb_max(bar, search->query.rival_share * search->fits[0].score);
    if (search->fit_count == search->query.wanted)
        bar = fsb_max(bar, search->fits[search->fit_count - 1].score);
    return (int32_t)(fsb_min(bar, 1) * FSB_TOP_SCORE * search->probe_count + 1e-6);
}

static bool is_same_place(const fsb_search *search, fsmbot_pose a, fsmbot_pose b, double spread) {
    const double within = search->query.separation - spread;
    return within > 0 && fabs(fsb_wrap(a.yaw - b.yaw)) < RIVAL_YAW &&
           fsb_distance_squared(fsb_position(a), fsb_position(b)) < within * within;
}

// The middle of the node's square, with the score that bounds it.
static fsb_fit fit_of(const fsb_search *search, const fsb_pyramid *pyramid, fsb_search_node node) {
    const double half = (1 << node.level) / 2.0;
    const fsmbot_point at =
        fsb_grid_to_world(&pyramid->grid, (fsmbot_point){node.x + half, node.y + half});
    return (fsb_fit){{at.x, at.y, yaw_of(search)},
                     node.score / ((double)FSB_TOP_SCORE * search->probe_count)};
}

// Whether all of the node is the place of a fit that is no worse.
static bool is_outdone(const fsb_search *search, const fsb_pyramid *pyramid, fsb_search_node node) {
    const fsb_fit fit = fit_of(search, pyramid, node);
    const double spread = 0.71 * ((1 << node.level) - 1) * pyramid->grid.cell_size;
    for (uint32_t i = 0; i < search->fit_count && search->fits[i].score >= fit.score; i++)
        if (is_same_place(search, search->fits[i].pose, fit.pose, spread))
            return true;
    return false;
}

static void keep(fsb_search *search, fsb_fit fit) {
    const double best = search->fit_count ? fsb_max(search->fits[0].score, fit.score) : fit.score;
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->fit_count; i++)
        if (search->fits[i].score >= search->query.rival_share * best &&
            !is_same_place(search, search->fits[i].pose, fit.pose, 0))
            search->fits[count++] = search->fits[i];
    search->fit_count = count < search->query.wanted ? count + 1 : count;
    uint32_t at = search->fit_count - 1;
    for (; at > 0 && search->fits[at - 1].score < fit.score; at--)
        search->fits[at] = search->fits[at - 1];
    search->fits[at] = fit;
}

// Sums the probes for the square at (x, y) and for the three that lie `step` further on.
static void score_four(const fsb_search *search, const fsb_pyramid *pyramid, fsb_search_node first,
                       int32_t step, int32_t scores[4]) {
    const uint8_t *cells = pyramid->cells + (size_t)first.level * pyramid->level_size;
    const uint32_t width = (uint32_t)(pyramid->grid.width + pyramid->border),
                   height = (uint32_t)(pyramid->grid.height + pyramid->border);
    const size_t stride = (size_t)pyramid->stride, across = (size_t)step, up = across * stride;
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (uint32_t i = 0; i < search->probe_count; i++) {
        const uint32_t x = (uint32_t)(search->offsets[0][i] + first.x + pyramid->border),
                       y = (uint32_t)(search->offsets[1][i] + first.y + pyramid->border);
        if (x >= width || y >= height)
            continue;
        const uint8_t *cell = cells + y * stride + x;
        a += cell[0];
        b += cell[across];
        c += cell[up];
        d += cell[up + across];
    }
    memcpy(scores, (int32_t[]){a, b, c, d}, 4 * sizeof *scores);
}

// Pushes the children that may matter, so that the best comes off first.
static void branch(fsb_search *search, const fsb_pyramid *pyramid, fsb_search_node node,
                   fsb_window window, int32_t bar) {
    const int32_t level = node.level - 1, step = 1 << level;
    const uint32_t base = search->depth;
    int32_t scores[4];
    score_four(search, pyramid, (fsb_search_node){node.x, node.y, level, 0}, step, scores);
    for (int32_t i = 0; i < 4; i++) {
        const fsb_search_node child = {node.x + i % 2 * step, node.y + i / 2 * step, level,
                                       scores[i]};
        if (child.score <= bar || child.x > window.right || child.y > window.top)
            continue;
        uint32_t at = search->depth++;
        for (; at > base && search->stack[at - 1].score > child.score; at--)
            search->stack[at] = search->stack[at - 1];
        search->stack[at] = child;
    }
}

// Pushes the next of the coarsest squares that tile the window, or else goes on to the next yaw.
static void next_root(fsb_search *search, const fsb_pyramid *pyramid, fsb_window window) {
    const int32_t span = fsb_imax(window.right - window.left, window.top - window.bottom) + 1;
    int32_t level = 0;
    while (level + 1 < pyramid->levels && 1 << level < span)
        level++;
    const int32_t columns = ((window.right - window.left) >> level) + 1,
                  rows = ((window.top - window.bottom) >> level) + 1;
    if (search->root >= columns * rows) {
        search->root = 0;
        search->turn++;
        turn_probes(search, pyramid);
        return;
    }
    fsb_search_node root = {window.left + (search->root % columns << level),
                            window.bottom + (search->root / columns << level), level, 0};
    int32_t scores[4];
    score_four(search, pyramid, root, 0, scores);
    root.score = scores[0];
    search->stack[search->depth++] = root;
    search->root++;
}

bool fsb_search_step(fsb_search *search, const fsb_pyramid *pyramid, int64_t *work) {
    const fsb_window window = window_of(search, pyramid);
    const int64_t cost = search->probe_count / PROBES_PER_UNIT + 1;
    if (search->turns == 0 || window.left > window.right || window.bottom > window.top)
        return true;
    for (int32_t bar = bar_of(search); search->turn < search->turns;) {
        if (*work <= 0)
            return false;
        if (search->depth == 0) {
            next_root(search, pyramid, window);
            *work -= cost;
            continue;
        }
        const fsb_search_node node = search->stack[--search->depth];
        // A snapshot cannot know the pyramid's height.
        if (node.score <= bar || node.level >= pyramid->levels ||
            (search->fit_count > 0 && is_outdone(search, pyramid, node)))
            continue;
        if (node.level > 0) {
            branch(search, pyramid, node, window, bar);
            *work -= cost;
        } else {
            keep(search, fit_of(search, pyramid, node));
            bar = bar_of(search);
        }
    }
    return true;
}

void fsb_persist_vectors(fsmbot_archive *archive, const char *name, fsb_vector *vectors,
                         size_t count) {
    fsb_archive_array(archive, name, FSB_FIELD_WORDS32, vectors, 2 * count);
    for (size_t i = 0; i < count && archive->is_restoring; i++)
        fsb_archive_check(archive, name, fsb_is_sane_point(fsb_widen(vectors[i])));
}

static void persist_query(fsmbot_archive *archive, fsb_search_query *query) {
    fsmbot_archive_pose(archive, "centre", &query->centre);
    fsmbot_archive_pose(archive, "window", &query->window);
    fsb_archive_measure(archive, "minScore", &query->min_score);
    FSB_ARCHIVE_INTEGER(archive, "wanted", query->wanted, 0, FSB_MAX_FITS);
    fsb_archive_measure(archive, "separation", &query->separation);
    fsb_archive_measure(archive, "rivalShare", &query->rival_share);
    fsb_archive_check(archive, "minScore", query->min_score >= 0);
}

static void persist_stack(fsmbot_archive *archive, fsb_search *search) {
    FSB_ARCHIVE_INTEGER(archive, "depth", search->depth, 0, (int64_t)FSB_COUNT(search->stack));
    for (uint32_t i = 0; i < search->depth; i++) {
        fsb_search_node *node = &search->stack[i];
        fsmbot_archive_begin(archive, "node");
        FSB_ARCHIVE_INTEGER(archive, "x", node->x, -1000000, 1000000);
        FSB_ARCHIVE_INTEGER(archive, "y", node->y, -1000000, 1000000);
        FSB_ARCHIVE_INTEGER(archive, "level", node->level, 0, FSB_MAX_LEVELS - 1);
        FSB_ARCHIVE_INTEGER(archive, "score", node->score, 0, INT32_MAX);
        // Each level below a node adds at most three to the stack.
        fsb_archive_check(archive, "level",
                          i + 3 * (uint32_t)node->level < FSB_COUNT(search->stack));
        fsmbot_archive_end(archive);
    }
}

void fsb_persist_search(fsmbot_archive *archive, fsb_search *search) {
    fsmbot_archive_begin(archive, "search");
    persist_query(archive, &search->query);
    FSB_ARCHIVE_INTEGER(archive, "fitCount", search->fit_count, 0, search->query.wanted);
    for (uint32_t i = 0; i < search->fit_count; i++) {
        fsmbot_archive_begin(archive, "fit");
        fsmbot_archive_pose(archive, "pose", &search->fits[i].pose);
        fsb_archive_measure(archive, "score", &search->fits[i].score);
        fsmbot_archive_end(archive);
    }
    FSB_ARCHIVE_INTEGER(archive, "probeCount", search->probe_count, 0, FSB_MAX_PROBES);
    fsb_persist_vectors(archive, "probes", search->probes, search->probe_count);
    fsb_archive_measure(archive, "yawStep", &search->yaw_step);
    FSB_ARCHIVE_INTEGER(archive, "turns", search->turns, 0, 10000);
    FSB_ARCHIVE_INTEGER(archive, "turn", search->turn, 0, search->turns);
    FSB_ARCHIVE_INTEGER(archive, "root", search->root, 0, INT32_MAX);
    fsb_archive_check(archive, "turns",
                      search->turns == 0 || (search->query.wanted > 0 && search->probe_count > 0));
    for (int axis = 0; axis < 2; axis++) {
        fsb_archive_array(archive, axis ? "rows" : "columns", FSB_FIELD_WORDS32,
                          search->offsets[axis], search->probe_count);
        for (uint32_t i = 0; i < search->probe_count; i++)
            fsb_archive_check(archive, "columns",
                              search->offsets[axis][i] >= -1000001 &&
                                  search->offsets[axis][i] <= 1000001);
    }
    persist_stack(archive, search);
    fsmbot_archive_end(archive);
}
