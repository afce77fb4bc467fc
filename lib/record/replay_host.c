// Does again what the host did to the map and the store.
#include "map/radar_map.h"
#include "record/replay.h"
#include "script/convert.h"

// The numbers of an event.
#define NUMBER(index) fsb_number_of(item->words[1 + (index)])

static bool is_time(uint64_t word) {
    return word <= INT64_MAX / 4;
}

static bool is_index(double number) {
    return number >= 0 && number <= FSB_MAX_GRID_SIDE;
}

// Only calls that the map accepted were recorded, so it is false if it refuses one.
static bool change_map(fsmbot_radar_map *map, const fsb_item *item) {
    if (item->kind == FSB_SET_CELL && is_index(NUMBER(0)) && is_index(NUMBER(1))) {
        fsmbot_radar_map_set_cell(map, (int32_t)NUMBER(0), (int32_t)NUMBER(1),
                                  (int32_t)item->words[0]);
        return true;
    }
    const int64_t whole = (int64_t)item->words[0];
    const fsmbot_pose pose = {NUMBER(0), NUMBER(1), NUMBER(2)};
    const fsmbot_beam beam = {pose, NUMBER(3), NUMBER(4), NUMBER(5)};
    switch (is_time(item->words[0]) ? item->kind : 0) {
    case FSB_ADD_BEAM: return fsmbot_radar_map_add_beam(map, &beam, whole) == FSMBOT_OK;
    case FSB_ADD_CONTACT:
        return fsmbot_radar_map_add_contact(map, pose, NUMBER(3), NUMBER(4), whole) == FSMBOT_OK;
    case FSB_ADD_FOOTPRINT:
        return fsmbot_radar_map_add_footprint(map, fsb_position(pose), NUMBER(2), whole) ==
               FSMBOT_OK;
    case FSB_ADD_LABEL:
        return fsmbot_radar_map_add_label(map, fsb_item_text(item), fsb_position(pose), whole) ==
               FSMBOT_OK;
    case FSB_MISS_LABELS: fsmbot_radar_map_miss_labels(map, &beam, whole); return true;
    case FSB_AGE_MAP: fsmbot_radar_map_age(map, whole); return true;
    case FSB_CLEAR_MAP: fsmbot_radar_map_clear(map, whole != 0); return true;
    default: return false;
    }
}

static bool set_cells(fsmbot_radar_map *map, const uint64_t *words) {
    const size_t width = (size_t)map->config.grid.width;
    const size_t count = width * (size_t)map->config.grid.height;
    if (words[0] > count || words[1] > count - words[0])
        return false;
    for (size_t i = (size_t)words[0]; i < words[0] + words[1]; i++) {
        map->evidence[i] = (int8_t)words[2];
        map->stamps[i] = (uint32_t)words[3];
        map->contacts[i] = (uint16_t)words[4];
        fsb_map_restore_cell(map, (int32_t)(i % width), (int32_t)(i / width), words[5] != 0);
    }
    return true;
}

static bool add_label(fsmbot_radar_map *map, const fsb_item *item) {
    const uint64_t *words = item->words;
    const char *name = fsb_item_text(item);
    fsb_known_label known = {
        .label = {.position = {fsb_number_of(words[0]), fsb_number_of(words[1])},
                  .seen_ms = (int64_t)words[2],
                  .weight = fsb_number_of(words[3])},
        .faded_ms = (int64_t)words[4],
        .misses = (int32_t)words[5]};
    if (map->label_count == map->label_capacity || strlen(name) >= sizeof known.label.name ||
        !fsb_is_sane_point(known.label.position) || !fsb_is_sane(known.label.weight) ||
        !is_time(words[2]) || !is_time(words[4]) || words[5] > INT32_MAX / 2)
        return false;
    memcpy(known.label.name, name, strlen(name));
    map->labels[map->label_count++] = known;
    return true;
}

static bool set_clock(fsmbot_radar_map *map, const uint64_t *words) {
    if (!is_time(words[0]) || words[1] > (uint64_t)map->config.grid.height)
        return false;
    map->cleaned_ms = (int64_t)words[0];
    map->cleaning_row = (int32_t)words[1];
    return true;
}

const char *fsb_named_value(fsb_replay *replay, const fsb_item *item, fsb_unpacked_value *value) {
    fsb_byte_reader span = item->span;
    const char *name = fsb_unpack_text(&span);
    replay->room.count = 0;
    *value = fsb_unpack_value(&span, &replay->room);
    return span.has_failed ? NULL : name;
}

static void keep_exact(fsmbot_store *store, uint32_t slot, const fsb_unpacked_value *value) {
    if (value->is_integer && slot != FSB_NONE)
        fsb_cell_set_integer(&store->cells[slot], value->integer);
}

static bool set_variable(fsb_replay *replay, const fsb_item *item) {
    fsmbot_store *store = &replay->hooks.run->context.store;
    fsb_unpacked_value value;
    const char *name = fsb_named_value(replay, item, &value);
    if (!name || !fsb_bytecode_accepts(store->bytecode, value.value))
        return name && replay->is_edited;
    const uint32_t known = store->bytecode->cells.count;
    const uint64_t spare = item->words[0];
    // In the very slot, since the variable that was there may have been removed for it.
    if (!replay->is_edited && spare > known && spare < store->cell_count && (spare - known) % 2 &&
        strlen(name) < FSB_KEY_SIZE) {
        if (fsb_store_write(store, (uint32_t)spare - 1, fsmbot_text(name)) &&
            fsb_store_write(store, (uint32_t)spare, value.value))
            keep_exact(store, (uint32_t)spare, &value);
    } else if (fsmbot_store_set(store, name, value.value) == FSMBOT_OK) {
        keep_exact(store, fsb_store_find(store, name), &value);
    }
    return true;
}

void fsb_replay_change(fsb_replay *replay, const fsb_item *item) {
    fsmbot_radar_map *map = replay->hooks.run->robot->map;
    const bool makes_sense = item->kind == FSB_ITEM_SET_VARIABLE ? set_variable(replay, item)
                             : item->kind == FSB_ITEM_MAP_CELLS  ? set_cells(map, item->words)
                             : item->kind == FSB_ITEM_MAP_LABEL  ? add_label(map, item)
                             : item->kind == FSB_ITEM_MAP_CLOCK  ? set_clock(map, item->words)
                                                                 : change_map(map, item);
    replay->is_senseless = replay->is_senseless || !makes_sense;
}
