// The radar map, with its labels.
#include "snapshot/parts.h"

#include "world/radar_map.h"

static void keep_grid(fsmbot_archive *archive, const fsmbot_grid *own) {
    static const char other[] = "its map has another size, cell size or origin";
    fsmbot_grid grid = *own;
    fsb_persist_shape(archive, "width", grid.width, other);
    fsb_persist_shape(archive, "height", grid.height, other);
    fsmbot_archive_number(archive, "cellSize", &grid.cell_size);
    fsmbot_archive_point(archive, "origin", &grid.origin);
    if (grid.cell_size != own->cell_size || grid.origin.x != own->origin.x ||
        grid.origin.y != own->origin.y)
        fsmbot_archive_fail(archive, other);
}

static void keep_label(fsmbot_archive *archive, fsb_known_label *known) {
    fsmbot_archive_begin(archive, "label");
    fsmbot_archive_text(archive, "name", known->label.name, sizeof known->label.name);
    fsmbot_archive_point(archive, "position", &known->label.position);
    fsmbot_archive_time(archive, "seenMs", &known->label.seen_ms);
    fsb_archive_measure(archive, "weight", &known->label.weight);
    fsmbot_archive_time(archive, "fadedMs", &known->faded_ms);
    FSB_ARCHIVE_INTEGER(archive, "misses", known->misses, 0, INT32_MAX - 1);
    fsmbot_archive_end(archive);
}

void fsb_persist_map(fsmbot_archive *archive, fsmbot_radar_map *map) {
    const fsmbot_grid *grid = &map->config.grid;
    const size_t cells = fsb_map_index(map, 0, grid->height);
    fsmbot_archive_begin(archive, "map");
    keep_grid(archive, grid);
    fsmbot_archive_bytes(archive, "evidence", map->evidence, cells);
    fsb_archive_array(archive, "stamps", FSB_FIELD_WORDS32, map->stamps, cells);
    fsb_archive_array(archive, "contacts", FSB_FIELD_WORDS16, map->contacts, cells);
    FSB_ARCHIVE_INTEGER(archive, "contactUnitMs", map->contact_unit_ms, 1, INT64_MAX / 65536);
    fsmbot_archive_time(archive, "cleanedMs", &map->cleaned_ms);
    FSB_ARCHIVE_INTEGER(archive, "cleaningRow", map->cleaning_row, 0, grid->height);
    FSB_ARCHIVE_INTEGER(archive, "labelCount", map->label_count, 0, map->config.max_labels);
    for (int32_t i = 0; i < map->label_count; i++)
        keep_label(archive, &map->labels[i]);
    fsmbot_archive_end(archive);
    for (int32_t y = 0; archive->is_restoring && y < grid->height; y++)
        for (int32_t x = 0; x < grid->width; x++)
            fsb_map_classify(map, x, y);
}
