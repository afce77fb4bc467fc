// A map's named places, its rooms and its keep-out zones.
//
// They are kept in metres, and not in cells, so they stay where they are when SLAM shifts the grid
// or draws it again. The zones are drawn into the plane `keep_out`, whose bits are then always set
// in `hindered` too. So whatever steers by that plane obeys them, while the cells' own fields, by
// which the robot is localized and the map is saved, know nothing of them.
#ifndef FSB_PLACES_H
#define FSB_PLACES_H

#include "map/area.h"
#include "map/radar_map.h"

// A mask becomes many zones, which have no names.
enum { FSB_MAX_NAMED_PLACES = 4096, FSB_MAX_PLACE_CORNERS = 1 << 17 };

// The place or the room so named, or NULL.
const fsb_known_place *fsb_map_find_place(const fsmbot_radar_map *map, const char *name);

// "; did you mean 'x'?", or nothing. The text is in `suggestion`.
const char *fsb_place_hint(const fsmbot_radar_map *map, const char *name,
                           fsb_suggestion *suggestion);

static inline fsb_area fsb_place_area(const fsmbot_radar_map *map, const fsb_known_place *place) {
    return (fsb_area){place->corner_count ? map->places.corners.items + place->first_corner : NULL,
                      place->corner_count};
}

// The three changes that a recording holds. A place takes the corners that were added since the
// last, and one that is refused drops them.
void fsb_map_clear_places(fsmbot_radar_map *map);
fsmbot_status fsb_map_add_corner(fsmbot_radar_map *map, fsmbot_point corner,
                                 fsmbot_diagnostic *error);
fsmbot_status fsb_map_end_place(fsmbot_radar_map *map, int64_t kind, const char *name,
                                fsmbot_pose pose, bool has_yaw, fsmbot_diagnostic *error);

// Tells `observer` of the changes that would give an empty map these places.
void fsb_recount_places(const fsmbot_radar_map *map, fsb_observer *observer);

// False if there is no memory for it.
bool fsb_keep_places_source(fsmbot_radar_map *map, const char *path, const char *bytes,
                            size_t size);

// After the cells. A snapshot that has no places leaves the map its own.
void fsb_persist_places(fsmbot_archive *archive, fsmbot_radar_map *map);

#endif
