// The readers of maps, mazes and routes, as the table of formats and the public loaders call them.
// Each reports what is wrong. One that returns a pointer then returns NULL.
#ifndef FSB_MAP_READERS_H
#define FSB_MAP_READERS_H

#include "load/text/input.h"

#include <fsmbot/maze.h>

// ros_map.c
bool fsb_is_ros_map(const fsb_input *input);
fsmbot_radar_map *fsb_read_ros_map(fsb_loader *loader, const fsb_input *input);
// A map is known by its YAML file, and people give its image by mistake.
bool fsb_is_image_path(const char *path);

// places_file.c. A map's places are in the file that has its name with this extension.
#define FSB_PLACES_EXTENSION ".places.yaml"
bool fsb_is_places_file(const fsb_input *input);
void fsb_check_places(fsb_loader *loader, const fsb_input *input);
void fsb_load_places(fsb_loader *loader, const char *path, fsmbot_radar_map *map);
// Those of the reporter's file, if it has any.
void fsb_read_places_beside(fsb_loader *loader, fsmbot_radar_map *map);
fsmbot_status fsb_save_places(const fsmbot_radar_map *map, const char *description,
                              fsmbot_diagnostic *error);

// moving_ai.c
bool fsb_is_moving_ai_map(const fsb_input *input);
fsmbot_radar_map *fsb_read_moving_ai_map(fsb_loader *loader, const fsb_input *input);

// maze_file.c. A `cell_size` of 0 is the usual one.
bool fsb_is_maze(const fsb_input *input);
fsmbot_maze *fsb_read_maze(fsb_reporter *reporter, const fsb_text *text, double cell_size);
void fsb_check_maze(fsb_loader *loader, const fsb_input *input);

// route_file.c. The route points into `points`, which has room for FSMBOT_MAX_ROUTE_CELLS.
#define FSB_ROUTE_CLASS "MazeRoute"
bool fsb_is_route(const fsb_input *input);
fsmbot_value fsb_read_route(fsb_reporter *reporter, const fsb_doc_node *root, fsmbot_point *points);
void fsb_check_route(fsb_loader *loader, const fsb_input *input);

#endif
