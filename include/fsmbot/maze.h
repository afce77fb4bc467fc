/** @file
 *  Line mazes: micromouse files as floors for the simulator, and routes that outlast a run.
 *  The actions FollowLine, ExploreMaze and DriveRoute are built in.
 */
#ifndef FSMBOT_MAZE_H
#define FSMBOT_MAZE_H

#include <fsmbot/load.h>

FSMBOT_BEGIN_DECLS

/** The most cells along a side of a maze, and on a route. */
#define FSMBOT_MAX_MAZE_SIDE 32
#define FSMBOT_MAX_ROUTE_CELLS 1024

/** The bits of a cell: where lines lead from it, and whether it bears the goal marker. */
enum {
    FSMBOT_MAZE_EAST = 1,
    FSMBOT_MAZE_NORTH = 2,
    FSMBOT_MAZE_WEST = 4,
    FSMBOT_MAZE_SOUTH = 8,
    FSMBOT_MAZE_GOAL = 16
};

/** Cell (x, y) has its centre at (x, y) times `cell_size`, and north is +y. The maze owns what it
 *  points to, and later releases may append fields. */
typedef struct fsmbot_maze {
    int32_t width, height;
    const uint8_t *cells; /**< Cell (x, y) is at `y * width + x`. */
    double cell_size;
    fsmbot_pose start;              /**< The centre of the start cell, facing north. */
    const fsmbot_floor_mark *marks; /**< Its lines and goal markers, for fsmbot_sim_config. */
    size_t mark_count;
} fsmbot_maze;

/** Reads a micromouse text file. @p cell_size is from 0.05 to 10 m, or 0 for 0.18 m. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_maze_load(const char *path, double cell_size,
                                                           const fsmbot_load_options *options,
                                                           fsmbot_maze **out,
                                                           fsmbot_diagnostic *error);

/** A simulator copies the marks, so it may outlive the maze. */
FSMBOT_API void fsmbot_maze_free(fsmbot_maze *maze);

/** Writes the `route` of an ExploreMaze state. The file is replaced whole or not at all.
 *
 *  A route is a path in cells, with x ahead of the robot as it starts and y to its left. It begins
 *  at (0, 0), and each point lies a whole number of cells along x or y from the one before. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_route_save(fsmbot_value route, const char *path,
                                                            fsmbot_diagnostic *error);

/** Reads a saved route into @p points, which has room for FSMBOT_MAX_ROUTE_CELLS. @p out is then a
 *  view of them, for the `route` of a DriveRoute state; after a failure it is unset. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_route_load(const char *path,
                                                            const fsmbot_load_options *options,
                                                            fsmbot_point *points, fsmbot_value *out,
                                                            fsmbot_diagnostic *error);

FSMBOT_END_DECLS
#endif
