// ExploringPoint: picks the farthest cell that the robot can drive straight to, an unknown one if
// there is any.
#include "actions/wheelly/wheelly.h"

enum { SAFE_DISTANCE, MAX_DISTANCE, TARGET };

static const fsmbot_port ports[] = {
    FSB_REQUIRED_DISTANCE("safeDistance"),
    FSB_REQUIRED_DISTANCE("maxDistance"),
    FSB_RESULT("target", FSMBOT_POINT),
};

enum { COMPLETED, NOT_FOUND };

static const fsmbot_signal signals[] = {{"completed", 0}, {"notFound", FSMBOT_SIGNAL_FAILURE}};

enum { CELLS_A_STEP = 4096 };

// Cells this nearly as far as the best are its equals, and the draw among them keeps the robot
// from pacing between the same two.
#define EQUAL_WITHIN 0.1

typedef struct exploring_state {
    uint64_t random; // Kept between entries.
    int32_t rows_done;
    double best_score; // 0 until there is a candidate.
    fsmbot_point best;
} exploring_state;

static void prepare(fsmbot_draft *draft) {
    fsb_check_order(draft, SAFE_DISTANCE, MAX_DISTANCE);
}

// Returns true when every row has been looked at.
static bool search_rows(fsmbot_context *context, exploring_state *exploring) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const fsmbot_point here = fsb_here(context);
    const double safe = fsmbot_context_number(context, SAFE_DISTANCE);
    const double farthest = fsmbot_context_number(context, MAX_DISTANCE);
    const double room_here = fsmbot_radar_map_clearance(map, here, safe);
    const double tolerance = fsb_min(EQUAL_WITHIN, fsmbot_radar_map_grid(map)->cell_size);
    const fsb_window window = fsb_window_around(map, here, farthest);
    for (int32_t cells = 0; cells < CELLS_A_STEP; exploring->rows_done++) {
        const int32_t row = window.bottom + exploring->rows_done;
        if (row > window.top)
            return true;
        for (int32_t column = window.left; column <= window.right; column++, cells++) {
            const int32_t cell = fsmbot_radar_map_cell(map, column, row);
            const fsmbot_point point = fsb_cell_centre(map, column, row);
            const double distance = fsb_distance(here, point);
            if (cell == FSMBOT_CELL_HINDERED || distance < safe || distance > farthest)
                continue;
            const double score = 1 + distance + tolerance * fsb_uniform(&exploring->random) +
                                 (cell == FSMBOT_CELL_UNKNOWN ? farthest + 1 : 0);
            if (score > exploring->best_score &&
                fsb_way_is_free(map, here, point, safe, room_here)) {
                exploring->best_score = score;
                exploring->best = point;
            }
        }
    }
    return false;
}

static int32_t step(fsmbot_context *context, void *state) {
    exploring_state *exploring = state;
    if (!search_rows(context, exploring))
        return FSMBOT_RUNNING;
    const bool is_found = exploring->best_score > 0;
    fsmbot_context_set(context, TARGET,
                       is_found ? fsmbot_point_value(exploring->best) : fsmbot_unset());
    return is_found ? COMPLETED : NOT_FOUND;
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    exploring_state *exploring = state;
    (void)context;
    fsb_archive_word(archive, "random", &exploring->random);
    FSB_ARCHIVE_INTEGER(archive, "rowsDone", exploring->rows_done, 0, FSB_MAX_GRID_SIDE);
    fsmbot_archive_number(archive, "bestScore", &exploring->best_score);
    fsmbot_archive_point(archive, "best", &exploring->best);
}

const fsmbot_action fsb_exploring_point_action = {FSB_ACTION("ExploringPoint"),
                                                  .state_size = sizeof(exploring_state),
                                                  .persist = persist,
                                                  .kept_size = sizeof(uint64_t),
                                                  .needs = FSMBOT_NEEDS_ROBOT,
                                                  .step = step,
                                                  .prepare = prepare};
