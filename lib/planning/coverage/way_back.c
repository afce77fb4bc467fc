#include "planning/coverage/way_back.h"

#include <string.h>

#define SPACING 0.1
#define JUMP 1.0
#define LONGEST_CUT 2.0

void fsb_extend_way_back(fsb_way_back *way, const fsmbot_radar_map *map, fsmbot_point here,
                         double clearance) {
    const double moved = way->count > 0 ? fsb_distance(way->points[0], here) : INFINITY;
    if (moved < SPACING)
        return;
    if (moved > JUMP)
        way->count = 0;
    for (uint32_t i = way->count; i-- > 1;) {
        const double distance = fsb_distance(way->points[i], here);
        if (distance < SPACING / 2 ||
            (distance < LONGEST_CUT &&
             fsmbot_radar_map_line_is_free(map, way->points[i], here, clearance))) {
            fsb_shorten_way_back(way, i + 1);
            break;
        }
    }
    way->count += way->count < FSB_WAY_BACK_POINTS;
    memmove(way->points + 1, way->points, (way->count - 1) * sizeof *way->points);
    way->points[0] = here;
}

uint32_t fsb_way_back_points(const fsb_way_back *way, double length) {
    uint32_t count = way->count > 0;
    for (; count < way->count && length > 0; count++)
        length -= fsb_distance(way->points[count - 1], way->points[count]);
    return count;
}

void fsb_shorten_way_back(fsb_way_back *way, uint32_t count) {
    FSB_ASSERT(count > 0 && count <= way->count);
    way->count -= count - 1;
    memmove(way->points, way->points + count - 1, way->count * sizeof *way->points);
}

void fsb_persist_way_back(fsmbot_archive *archive, fsb_way_back *way) {
    fsmbot_archive_begin(archive, "wayBack");
    FSB_ARCHIVE_INTEGER(archive, "count", way->count, 0, FSB_WAY_BACK_POINTS);
    for (uint32_t i = 0; i < way->count; i++)
        fsmbot_archive_point(archive, "point", &way->points[i]);
    fsmbot_archive_end(archive);
}
