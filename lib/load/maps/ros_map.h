// ROS map_server maps. A map is two files: a description in YAML, and the image that it names. A
// map that is loaded keeps the bytes of both as its source. A save reads them again and edits them,
// so that all else that the user put in them survives.
#ifndef FSB_ROS_MAP_H
#define FSB_ROS_MAP_H

#include "load/maps/map_image.h"
#include "load/text/document.h"

// Each reports what is wrong. The first fills in all of `image` but its size and its states.
bool fsb_read_map_description(fsb_map_image *image, const fsb_doc_node *root);
bool fsb_read_map_image(fsb_map_image *image, const fsb_bytes *bytes);

#endif
