// A setup while its files are read, and the calls between the readers of those files.
//
// A setup begins as a simulated Wheelly with the default settings, and each file that is read
// changes its own part. The keys come from the tables of settings, through load/config/keys.h; the
// readers here add what no one row can say. After a fault they go on, to report all that is wrong.
#ifndef FSB_SETUP_H
#define FSB_SETUP_H

#include "load/config/keys.h"
#include "load/text/input.h"

#include <fsmbot/wheelly.h>

typedef FSB_ARRAY(fsmbot_obstacle) fsb_obstacles;

// What files give that is no member of a public struct.
typedef struct fsb_setup_extras {
    // How v1 firmware drives to a point. The two angles are in degrees, as it takes them.
    double halt_distance, slowing_distance, heading_tolerance, full_turn_error;
    // These take the keys that have no effect.
    double ignored_number;
    int64_t ignored_ms;
} fsb_setup_extras;

typedef struct fsb_setup {
    fsmbot_setup shown; // First, so that the caller's pointer is ours.
    fsmbot_run_config run;
    fsmbot_radar_map_config map;
    fsmbot_sim_config sim;
    fsmbot_robot robot;
    fsmbot_range_sensor wheelly_sensors[2]; // The front one, and a rear lidar.
    FSB_ARRAY(fsmbot_floor_plan) plans;
    char agent[FSB_PATH_SIZE];
    fsmbot_wheelly_config wheelly;
    fsb_setup_extras extras;
    fsb_blocks blocks; // The texts and lists that the settings point to.

    fsb_loader *loader;   // Only while loading, as are the next five.
    const char *executor; // Its folder is where relative paths are tried second.
    bool has_own_robot;   // The executor file's is not wanted.
    bool has_own_world;   // The robot file's floor plans are not wanted.
    bool has_own_grid;    // The modeller gives the map's size.
    bool has_own_cells;   // The modeller gives the size of a cell.
    fsmbot_env env;
} fsb_setup;

typedef void fsb_setup_reader(fsb_setup *setup, const fsb_doc_node *root);

// setup_reader.c
extern const fsb_field_table fsb_extra_fields;
// Each covers the keys of `groups` in all the tables of a setup.
void fsb_preset_setup_keys(fsb_setup *setup, const char *const *groups);
void fsb_read_setup_keys(fsb_setup *setup, fsb_section *section, const char *const *groups);
// Reads the file at `path`; diagnostics name it meanwhile.
void fsb_setup_read_file(fsb_setup *setup, const char *path, fsb_setup_reader *read);
// Finds the file that the scalar `name` of the current file names, or reports that it cannot.
bool fsb_setup_find(fsb_setup *setup, const fsb_doc_node *name, char found[FSB_PATH_SIZE]);

// executor_file.c. The first is NULL after a report. The agent's path must be shorter than
// FSB_PATH_SIZE.
fsmbot_setup *fsb_load_setup(fsb_loader *loader, fsmbot_setup_files files);
void fsb_check_setup_document(fsb_loader *loader, const fsb_input *input);

// robot_file.c
void fsb_default_robot(fsb_setup *setup);
fsb_setup_reader fsb_read_robot;
bool fsb_is_robot_class(const char *class_name);

// link_file.c: each finishes a real Wheelly's link, once the keys of the tables have been read.
void fsb_finish_tcp_link(fsb_setup *setup, fsb_section *section);
void fsb_finish_mqtt_link(fsb_setup *setup, fsb_section *section);

// floor_plan.c
fsb_setup_reader fsb_read_floor_plan;
// Takes over the obstacles.
void fsb_add_floor_plan(fsb_setup *setup, fsb_obstacles obstacles);

// map_world.c: makes a map the simulator's room, and moves the start and the robot's map to suit.
void fsb_use_map_as_world(fsb_setup *setup, const fsmbot_radar_map *map);
// Grows the robot's map by whole cells, until it covers every obstacle.
void fsb_cover_floor_plan(fsmbot_grid *grid, const fsmbot_floor_plan *plan);

#endif
