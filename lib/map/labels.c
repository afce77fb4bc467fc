// The labels that a map knows, with one position for each name. A new sighting is blended with the
// old position, the less the older that is. A label's weight is 1 when it is seen and falls each
// time that it is missed, and the label goes when its weight reaches 0.
#include "map/radar_map.h"

#include <string.h>

// However long since it was last looked at, a label outlives two misses; and however often it is
// looked at, not many more than a dozen.
#define MIN_FADE 0.05
#define MAX_FADE 0.25

static int32_t index_of(const fsmbot_radar_map *map, const char *name) {
    int32_t index = 0;
    while (index < map->label_count && strcmp(map->labels[index].label.name, name) != 0)
        index++;
    return index;
}

const fsmbot_label *fsb_map_find_label(const fsmbot_radar_map *map, const char *name) {
    return fsmbot_radar_map_label(map, (size_t)index_of(map, name));
}

static fsb_known_label *stalest_of(fsmbot_radar_map *map) {
    fsb_known_label *stalest = map->labels;
    for (fsb_known_label *each = map->labels; each < map->labels + map->label_count; each++)
        if (each->label.seen_ms < stalest->label.seen_ms)
            stalest = each;
    return stalest;
}

// NULL if the map is full, and its host has not asked for labels to be dropped.
static fsb_known_label *entry_for(fsmbot_radar_map *map, const char *name) {
    const int32_t index = index_of(map, name);
    if (index < map->label_count)
        return &map->labels[index];
    const bool is_full = map->label_count == map->label_capacity;
    if (is_full && map->config.max_labels == 0)
        return NULL;
    fsb_known_label *fresh = is_full ? stalest_of(map) : &map->labels[map->label_count++];
    *fresh = (fsb_known_label){0};
    memcpy(fresh->label.name, name, strlen(name));
    return fresh;
}

fsmbot_status fsmbot_radar_map_add_label(fsmbot_radar_map *map, const char *name,
                                         fsmbot_point position, int64_t time_ms) {
    if (!map || !name || strlen(name) >= FSMBOT_LABEL_SIZE || !fsb_is_sane_point(position) ||
        time_ms < 0)
        return FSMBOT_E_ARGUMENT;
    fsb_known_label *known = entry_for(map, name);
    if (!known)
        return FSMBOT_E_LIMIT;
    FSB_NOTIFY(map->observer, FSB_ADD_LABEL, .whole = time_ms, .numbers = {position.x, position.y},
               .text = name);
    if (known->label.weight > 0) {
        const double elapsed = fsb_max((double)(time_ms - known->label.seen_ms), 0);
        position = fsb_lerp(position, known->label.position,
                            fsb_exp(-elapsed / (double)map->config.label_decay_ms));
    }
    known->label.position = position;
    known->label.weight = 1;
    known->label.seen_ms = known->faded_ms = time_ms;
    known->misses = 0;
    return FSMBOT_OK;
}

static bool is_in_view(const fsmbot_beam *beam, fsmbot_point position) {
    const fsmbot_point sensor = fsb_position(beam->from);
    const double depth = fsb_beam_has_echo(beam) ? beam->distance + FSB_LABEL_DEPTH : beam->reach;
    return fsb_distance(sensor, position) < fsb_min(depth, beam->reach) &&
           fsb_beam_covers(beam, fsb_bearing(sensor, position));
}

static void miss(const fsmbot_radar_map *map, fsb_known_label *known, int64_t time_ms) {
    const double share =
        (double)(time_ms - known->faded_ms) / (double)map->config.label_clean_decay_ms;
    if (++known->misses < map->config.label_misses)
        return;
    known->label.weight += (-1 - known->label.weight) * fsb_clamp(share, MIN_FADE, MAX_FADE);
    known->faded_ms = time_ms;
}

void fsmbot_radar_map_miss_labels(fsmbot_radar_map *map, const fsmbot_beam *beam, int64_t time_ms) {
    if (!map || !fsb_beam_is_valid(beam) || time_ms < 0)
        return;
    FSB_NOTIFY(map->observer, FSB_MISS_LABELS, .whole = time_ms, .numbers = FSB_BEAM_NUMBERS(beam));
    int32_t kept = 0;
    for (int32_t i = 0; i < map->label_count; i++) {
        fsb_known_label *known = &map->labels[i];
        if (known->label.seen_ms != time_ms && is_in_view(beam, known->label.position))
            miss(map, known, time_ms);
        if (known->label.weight > 0)
            map->labels[kept++] = *known;
    }
    map->label_count = kept;
}

const fsmbot_label *fsmbot_radar_map_label(const fsmbot_radar_map *map, size_t index) {
    return map && index < (size_t)map->label_count ? &map->labels[index].label : NULL;
}
