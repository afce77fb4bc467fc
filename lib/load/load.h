// What the readers of the file formats offer one another.
#ifndef FSB_LOAD_H
#define FSB_LOAD_H

#include "load/text/budget.h"
#include "load/text/file.h"
#include "load/text/regex.h"
#include "load/text/section.h"

#include <fsmbot/load.h>

// One call of a public loader.
typedef struct fsb_loader {
    fsmbot_load_options options;
    fsb_reporter reporter;
    fsb_regex regex;
    fsb_budget budget;
    uint32_t nested_files; // Behaviours inside behaviours that are being read.
} fsb_loader;

// False if the caller's options are malformed.
bool fsb_loader_init(fsb_loader *loader, const fsmbot_load_options *options, const char *file);

// Takes the result of another loader, whose diagnostics have been logged, as part of this load.
void fsb_loader_absorb(fsb_loader *loader, fsmbot_status status, const fsmbot_diagnostic *error);

// Reports unless the document's class is `expected` or is not given. `role` is "an agent"...
bool fsb_expect_class(fsb_reporter *reporter, const fsb_doc_node *root, const char *expected,
                      const char *role);

// A builder with the options' actions and inputs, or NULL; and the behaviour that it comes to.
fsmbot_builder *fsb_loader_open_builder(fsb_loader *loader);
fsmbot_behaviour *fsb_loader_finish(fsb_loader *loader, fsmbot_builder *builder);

// Fills the open node, a machine or a tree, from the file `name`. `id` chooses among its trees.
void fsb_read_nested_file(fsb_loader *loader, fsmbot_builder *builder, const char *name,
                          const char *id);

// Fills the open machine from the value of its key `states`.
void fsb_read_states(fsb_loader *loader, fsmbot_builder *builder, const fsb_doc_node *states);

// Checks the behaviour in the reporter's file, be it a machine or a tree.
void fsb_check_behaviour_file(fsb_loader *loader);

// tree/xml/tree_file.c. The third reads the builder's file, or `text` if that is not NULL.
bool fsb_is_xml(const char *path, const char *text, size_t length);
// Whether the file holds a TreeNodesModel and nothing else.
bool fsb_is_nodes_model(const fsmbot_env *env, const char *text, size_t length);
void fsb_read_tree_file(fsb_loader *loader, fsmbot_builder *builder, const char *text,
                        size_t length, const char *id);
// A file of several trees and no main one is a library, and each of its trees is checked.
void fsb_check_tree_file(fsb_loader *loader, const char *text, size_t length);

// Each returns NULL after reporting what is wrong.
fsmbot_behaviour *fsb_read_behaviour_document(fsb_loader *loader, const fsb_doc_node *root);
fsmbot_behaviour *fsb_read_agent(fsb_loader *loader, const fsb_doc_node *root);
fsmbot_radar_map *fsb_read_ros_map(fsb_reporter *reporter, const fsb_doc_node *root);
fsmbot_radar_map *fsb_load_moving_ai_map(fsb_reporter *reporter);

// maze/maze_file.c and maze/route_file.c. A maze's bytes become text.
#define FSB_ROUTE_CLASS "MazeRoute"
bool fsb_is_maze(const char *text, size_t length);
void fsb_check_maze(fsb_reporter *reporter, fsb_bytes *bytes);
void fsb_check_route(fsb_reporter *reporter, const fsb_doc_node *root);

// A map whose cells are yet to be set.
fsmbot_radar_map *fsb_blank_map(fsb_reporter *reporter, fsb_location location, fsmbot_grid grid);

static inline bool fsb_is_moving_ai_path(const char *path) {
    return fsb_has_extension(path, ".map");
}

static inline bool fsb_is_ros_map(const fsb_doc_node *root) {
    return fsb_lookup(root, "image") || fsb_lookup(root, "resolution");
}

#endif
