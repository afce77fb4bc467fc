#include "actions/navigation/track.h"

#define TILE_SIZE 0.4
#define STRIDE 0.3

static uint32_t tile_at(fsmbot_point point) {
    const uint64_t x = (uint64_t)(int64_t)floor(point.x / TILE_SIZE),
                   y = (uint64_t)(int64_t)floor(point.y / TILE_SIZE);
    return (uint32_t)(y % FSB_TRACK_TILES * FSB_TRACK_TILES + x % FSB_TRACK_TILES);
}

void fsb_track_mark(fsb_track *track, fsmbot_point point) {
    const uint32_t tile = tile_at(point);
    track->tiles[tile / 64] |= UINT64_C(1) << tile % 64;
}

bool fsb_track_is_near(const fsb_track *track, fsmbot_point point) {
    const uint32_t tile = tile_at(point);
    return track->tiles[tile / 64] >> tile % 64 & 1;
}

fsmbot_point fsb_track_point(const fsb_track *track, uint32_t age) {
    const float *point = track->points[(track->newest + FSB_TRACK_POINTS - age) % FSB_TRACK_POINTS];
    return (fsmbot_point){point[0], point[1]};
}

int32_t fsb_track_add(fsb_track *track, fsmbot_point here) {
    if (track->count == 0 || fsb_distance(here, fsb_track_point(track, 0)) >= STRIDE) {
        track->newest = (track->newest + 1) % FSB_TRACK_POINTS;
        track->count += track->count < FSB_TRACK_POINTS;
        track->points[track->newest][0] = (float)here.x;
        track->points[track->newest][1] = (float)here.y;
    }
    int32_t added = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        const fsmbot_point at = fsb_along(
            here, (fsmbot_point){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1}, TILE_SIZE / 4);
        added += !fsb_track_is_near(track, at);
        fsb_track_mark(track, at);
    }
    return added;
}

void fsb_persist_track(fsmbot_archive *archive, fsb_track *track) {
    fsmbot_archive_begin(archive, "track");
    FSB_ARCHIVE_INTEGER(archive, "count", track->count, 0, FSB_TRACK_POINTS);
    FSB_ARCHIVE_INTEGER(archive, "newest", track->newest, 0, FSB_TRACK_POINTS - 1);
    fsb_archive_array(archive, "points", FSB_FIELD_WORDS32, track->points, 2 * FSB_TRACK_POINTS);
    for (uint32_t age = 0; age < track->count; age++)
        fsb_archive_check(archive, "points", fsb_is_sane_point(fsb_track_point(track, age)));
    fsb_archive_array(archive, "tiles", FSB_FIELD_WORDS64, track->tiles,
                      FSB_TRACK_TILES * FSB_TRACK_TILES / 64);
    fsmbot_archive_end(archive);
}
