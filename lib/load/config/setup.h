// A setup while its files are read: each reader fills in its part.
#ifndef FSB_SETUP_H
#define FSB_SETUP_H

#include "load/text/input.h"
#include "load/text/section.h"

#include <fsmbot/wheelly.h>

typedef FSB_ARRAY(fsmbot_obstacle) fsb_obstacles;

typedef struct fsb_setup {
    fsmbot_setup shown; // First, so that the caller's pointer is ours.
    fsmbot_run_config run;
    fsmbot_radar_map_config map;
    fsmbot_sim_config sim;
    fsmbot_robot robot;
    fsmbot_range_sensor sensors[FSMBOT_MAX_RANGE_SENSORS];
    FSB_ARRAY(fsmbot_floor_plan) plans;
    char agent[FSB_PATH_SIZE];
    fsmbot_wheelly_config wheelly;
    FSB_ARRAY(void *) link_blocks; // The texts and lists that `wheelly` points to.

    fsb_loader *loader;   // Only while loading, as are the next four.
    const char *executor; // Its folder is where relative paths are tried second.
    bool has_own_robot;   // The executor file's is not wanted.
    bool has_own_world;   // The robot file's floor plans are not wanted.
    bool has_own_grid;    // The modeller gives the map's size.
    fsmbot_env env;
} fsb_setup;

typedef void fsb_setup_reader(fsb_setup *setup, const fsb_doc_node *root);

// Reads the file at `path`; diagnostics name it meanwhile.
void fsb_setup_read_file(fsb_setup *setup, const char *path, fsb_setup_reader *read);
// Finds the file that the scalar `name` of the current file names, or reports that it cannot.
bool fsb_setup_find(fsb_setup *setup, const fsb_doc_node *name, char found[FSB_PATH_SIZE]);
// NULL after a report. The agent's path must be shorter than FSB_PATH_SIZE.
fsmbot_setup *fsb_load_setup(fsb_loader *loader, fsmbot_setup_files files);
void fsb_check_setup_document(fsb_loader *loader, const fsb_input *input);

// robot_file.c
void fsb_default_robot(fsb_setup *setup);
fsb_setup_reader fsb_read_robot;
bool fsb_is_robot_class(const char *class_name);

// link_file.c: the keys that say how a real Wheelly is reached.
void fsb_read_tcp_link(fsb_setup *setup, fsb_section *section);
void fsb_read_mqtt_link(fsb_setup *setup, fsb_section *section);

// floor_plan.c
fsb_setup_reader fsb_read_floor_plan;
// Takes over the obstacles.
void fsb_add_floor_plan(fsb_setup *setup, fsb_obstacles obstacles);

// map_world.c: makes a map the simulator's room, and moves the start and the robot's map to suit.
void fsb_use_map_as_world(fsb_setup *setup, const fsmbot_radar_map *map);
// Grows the robot's map by whole cells, until it covers every obstacle.
void fsb_cover_floor_plan(fsmbot_grid *grid, const fsmbot_floor_plan *plan);

#endif
