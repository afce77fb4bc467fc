// This draws a building's map with the robot's path on it. However large the map is, the picture
// has no more detail than a screen can show, so its file stays small.
#ifndef MAP_PLOT_H
#define MAP_PLOT_H

#include "common/cli.h"

typedef struct timed_pose {
    double time_s;
    fsmbot_pose pose;
    bool follows_gap; // The robot did not know where it was just before.
} timed_pose;

void plot_map(FILE *file, const char *title, const fsmbot_radar_map *map, const timed_pose *path,
              size_t count);

#endif
