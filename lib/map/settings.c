#include "map/settings.h"

#include "map/bits.h"

enum { USUAL_SIDE = 125, HOUSE_SIDE = 1024, MAX_LABELS = 4096 };
#define USUAL_CELL_SIZE 0.1
#define HOUSE_CELL_SIZE 0.05

#define SIDE_TEXT .default_text = "125; with scanners, enough for 51.2 m, at most 1024"

#define FSB_STRUCT fsmbot_grid
static const fsb_field grid_rows[] = {
    FSB_WHOLE_ROW(width, "width", "cells", 1, FSB_MAX_GRID_SIDE, 0,
                  "The grid has this many cells along the x axis.",
                  FSB_KEYS(FSB_KEY("modeller", "radarWidth", .preset = USUAL_SIDE, SIDE_TEXT))),
    FSB_WHOLE_ROW(height, "height", "cells", 1, FSB_MAX_GRID_SIDE, 0,
                  "The grid has this many cells along the y axis.",
                  FSB_KEYS(FSB_KEY("modeller", "radarHeight", .preset = USUAL_SIDE, SIDE_TEXT))),
    FSB_REAL_ROW(
        cell_size, "cell_size", "m", 1e-6, FSB_SANE, 0,
        "Each cell is a square with sides of this length.",
        FSB_KEYS(FSB_KEY("modeller", "radarGrid", 0.001, 1000, .preset = USUAL_CELL_SIZE,
                         .default_text = "0.1; with scanners and no width or height, 0.05"))),
    FSB_STRUCT_ROW(origin, "origin", &fsb_point_fields,
                   "The grid's corner with the least x and y lies here."),
};
const fsb_field_table fsb_grid_fields = FSB_TABLE(grid_rows, "the grid", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT fsmbot_radar_map_config
static const fsb_field map_rows[] = {
    FSB_STRUCT_ROW(grid, "grid", &fsb_grid_fields,
                   "The map covers this grid. Give all of its members or none.",
                   .default_text = "125 by 125 cells of 0.1 m, centred on the origin; with a "
                                   "lidar, 1,024 by 1,024 cells of 0.05 m, centred on the start"),
    FSB_WHOLE_ROW(decay_ms, "decay_ms", "ms", 1, FSB_FOR_EVER_MS, 120000,
                  "The weight of an old reading falls to 1/e in this time.",
                  FSB_KEYS(FSB_KEY("modeller", "radarDecay"))),
    FSB_WHOLE_ROW(clean_interval_ms, "clean_interval_ms", "ms", 1, FSB_FOR_EVER_MS, 3600000,
                  "Readings and bumps that have expired are dropped this often.",
                  FSB_KEYS(FSB_KEY("modeller", "radarCleanInterval"))),
    FSB_WHOLE_ROW(
        echo_persistence_ms, "echo_persistence_ms", "ms", 1, FSB_FOR_EVER_MS, FSB_FOR_EVER_MS,
        "A cell's last reading expires after this time.", .default_text = "never",
        FSB_KEYS(FSB_KEY("modeller", "obstaclePersistence", .aliases = {"echoPersistence"}))),
    FSB_WHOLE_ROW(contact_persistence_ms, "contact_persistence_ms", "ms", 1, FSB_FOR_EVER_MS,
                  900000, "The mark of a bump expires after this time.",
                  FSB_KEYS(FSB_KEY("modeller", "contactPersistence"))),
    FSB_WHOLE_ROW(label_decay_ms, "label_decay_ms", "ms", 1, FSB_FOR_EVER_MS, 1000,
                  "A label that is seen again after this time keeps 1/e of its old position.",
                  FSB_KEYS(FSB_KEY("modeller", "markerDecay"))),
    FSB_WHOLE_ROW(label_clean_decay_ms, "label_clean_decay_ms", "ms", 1, FSB_FOR_EVER_MS, 300000,
                  "The longer this time, the more slowly a label fades while the camera misses it.",
                  FSB_KEYS(FSB_KEY("modeller", "markerCleanDecay"))),
    FSB_WHOLE_ROW(label_misses, "label_misses", NULL, 1, INT32_MAX, 1,
                  "A label starts to fade once the camera has missed it this many times in a row.",
                  FSB_KEYS(FSB_KEY("modeller", "minNumberEvents"))),
    FSB_WHOLE_ROW(max_labels, "max_labels", NULL, 0, MAX_LABELS, 0,
                  "The map keeps only this many labels, those seen last. With 0 it drops none, and "
                  "its size sets the room for them."),
    FSB_WHOLE_ROW(flags, "flags", NULL, 0, FSMBOT_MAP_REVISES_GIVEN, 0,
                  "With FSMBOT_MAP_REVISES_GIVEN, readings replace the cells of a given map."),
};
const fsb_field_table fsb_map_fields = FSB_TABLE(map_rows, "the map", NULL);
#undef FSB_STRUCT

void fsb_centre_grid(fsmbot_grid *grid) {
    grid->origin =
        (fsmbot_point){-grid->width * grid->cell_size / 2, -grid->height * grid->cell_size / 2};
}

fsmbot_grid fsb_house_grid(fsmbot_point start) {
    const double half = HOUSE_SIDE * HOUSE_CELL_SIZE / 2;
    return (fsmbot_grid){HOUSE_SIDE, HOUSE_SIDE, HOUSE_CELL_SIZE, {start.x - half, start.y - half}};
}

fsmbot_status fsb_complete_map_config(fsmbot_radar_map_config *config, fsmbot_diagnostic *error) {
    if (fsb_is_same_grid(&config->grid, &(const fsmbot_grid){0})) {
        config->grid = (fsmbot_grid){USUAL_SIDE, USUAL_SIDE, USUAL_CELL_SIZE, {0, 0}};
        fsb_centre_grid(&config->grid);
    }
    return fsb_complete_fields(&fsb_map_fields, config, error);
}

bool fsb_grid_is_valid(const fsmbot_grid *grid) {
    fsmbot_grid copy = *grid;
    return fsb_complete_fields(&fsb_grid_fields, &copy, NULL) == FSMBOT_OK;
}
