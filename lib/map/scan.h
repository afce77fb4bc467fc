// Puts a turn of a lidar on the map.
#ifndef FSB_MAP_SCAN_H
#define FSB_MAP_SCAN_H

#include "map/cloud.h"
#include "map/radar_map.h"

enum { FSB_SCAN_SECTORS = 512, FSB_BAND_WORDS = 2048 };

// It suits a map of any size, and holds nothing between two calls.
typedef struct fsb_scan_workspace {
    float depths[FSB_SCAN_SECTORS];
    fsb_vector outline[2 * FSB_SCAN_SECTORS + 1];
    uint64_t band[FSB_BAND_WORDS];
} fsb_scan_workspace;

// What a miss takes from an obstacle. Twelve turns take any away, or three of SLAM's keyframes,
// which lie further apart in time.
enum { FSB_TURN_MISS = 6, FSB_KEYFRAME_MISS = 24 };

// What the beams have swept is free, and where they ended there is an obstacle. `pose` is that of
// the cloud's frame on the map.
void fsb_map_add_cloud(fsmbot_radar_map *map, const fsb_cloud *cloud, fsmbot_pose pose,
                       int64_t time_ms, int32_t miss, fsb_scan_workspace *workspace);

#endif
