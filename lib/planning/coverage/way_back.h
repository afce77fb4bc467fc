// The way back to where a robot began: its track, with every detour cut out that a straight line
// with room to spare can replace.
//
// A map's obstacles grow by a cell as they are seen from more sides. So a gap through which the
// robot has just come may close on the map, and no search finds the way out. The track still has
// it.
#ifndef FSB_WAY_BACK_H
#define FSB_WAY_BACK_H

#include "map/radar_map.h"

// Of a longer way, the oldest part is dropped.
enum { FSB_WAY_BACK_POINTS = 256 };

typedef struct fsb_way_back {
    uint32_t count;
    fsmbot_point points[FSB_WAY_BACK_POINTS]; // The newest first.
} fsb_way_back;

// A short cut keeps `clearance` from the map's obstacles. After a jump the way begins anew.
void fsb_extend_way_back(fsb_way_back *way, const fsmbot_radar_map *map, fsmbot_point here,
                         double clearance);

// How many of the first points make up `length`, or else all of them.
uint32_t fsb_way_back_points(const fsb_way_back *way, double length);

// The robot has gone back to the last of so many points.
void fsb_shorten_way_back(fsb_way_back *way, uint32_t count);

void fsb_persist_way_back(fsmbot_archive *archive, fsb_way_back *way);

#endif
