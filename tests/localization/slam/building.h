// A robot that drives through a building of straight walls, with a lidar and imperfect odometry.
#ifndef BUILDING_H
#define BUILDING_H

#include "base/maths.h"
#include "test.h"

enum { MAX_WALLS = 400, BEAMS = 180 };

typedef struct walker {
    fsmbot_point walls[MAX_WALLS][2];
    size_t wall_count;
    fsmbot_scanner scanner;
    fsmbot_pose pose, odometry;
    // Odometry counts each metre as `scale`, and turns by `veer` in it.
    double scale, veer;
    bool is_blind;
    int64_t time_ms;
    uint64_t random;
    fsmbot_scan_point points[BEAMS];
    void (*after_tick)(struct walker *self); // It has just moved, and `points` is what it sees.
} walker;

// At the origin, facing +x, with good odometry and no walls.
void begin_walk(walker *w, void (*after_tick)(walker *self));
void add_wall(walker *w, double x1, double y1, double x2, double y2);
void add_box(walker *w, double left, double bottom, double right, double top);
// A corridor 3 m wide whose middle runs round the square from the origin to (side, side). Cupboards
// of different sizes stand along its walls.
void add_ring(walker *w, double side);

void tick_by(walker *w, double forward, double turn);
void walk_to(walker *w, double x, double y);
fsmbot_scan scan_of(const walker *w);

int32_t cell_at(const fsmbot_radar_map *map, double x, double y);

#endif
