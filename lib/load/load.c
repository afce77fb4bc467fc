// The public loaders of single files, and telling one kind of file from another.
#include "load/load.h"

#include "builder/builder.h"
#include "load/behaviour/learning_file.h"
#include "load/behaviour/list_file.h"
#include "load/config/setup.h"
#include "load/maps/ros_map.h"
#include "map/bits.h"

#include <fsmbot/tree.h>
#include <string.h>

bool fsb_loader_init(fsb_loader *loader, const fsmbot_load_options *options, const char *file) {
    *loader = (fsb_loader){.reporter = {.file = file, .loader = loader}};
    if (!fsb_copy_sized(&loader->options, sizeof loader->options, options))
        return false;
    loader->reporter.strict = loader->options.strict;
    loader->reporter.forgives_slips = loader->options.flags & FSMBOT_LOAD_FORGIVE_SLIPS;
    return fsb_copy_env(&loader->reporter.env, loader->options.env);
}

void fsb_loader_absorb(fsb_loader *loader, fsmbot_status status, const fsmbot_diagnostic *error) {
    if (status < 0 && (loader->reporter.status == FSMBOT_OK || status == FSMBOT_E_MEMORY)) {
        loader->reporter.status = status;
        loader->reporter.first_error = *error;
    }
}

bool fsb_expect_class(fsb_reporter *reporter, const fsb_doc_node *root, const char *expected,
                      const char *role) {
    const fsb_doc_node *given = fsb_lookup(root, "class");
    if (root->kind != FSB_MAPPING)
        FSB_ERROR(reporter, root->location, "wrong-file", "this is not %s file: it has no keys",
                  role);
    else if (given && strcmp(fsb_class_of(root), expected) != 0)
        FSB_ERROR(reporter, given->location, "unknown-class", "%s file has class '%s', not '%.60s'",
                  role, expected, fsb_class_of(root));
    else
        return true;
    return false;
}

fsmbot_builder *fsb_loader_open_builder(fsb_loader *loader) {
    fsb_reporter *reporter = &loader->reporter;
    const fsmbot_builder_config config = {sizeof config, reporter->file, reporter->strict,
                                          fsb_regex_match, &loader->regex};
    fsmbot_builder *builder;
    if (fsmbot_tree_builder_new(&config, &reporter->env, &builder, NULL) != FSMBOT_OK)
        return fsb_check_alloc(reporter, NULL);
    builder->reporter.loader = loader;
    builder->reporter.forgives_slips = reporter->forgives_slips;
    if (!loader->budget.builder)
        loader->budget.builder = builder;
    if (loader->options.actions)
        fsmbot_builder_add_actions(builder, loader->options.actions);
    fsmbot_builder_add_actions(builder, fsmbot_builtin_actions());
    for (const char *const *input = loader->options.inputs; input && *input; input++)
        fsmbot_builder_add_input(builder, *input);
    return builder;
}

fsmbot_behaviour *fsb_loader_finish(fsb_loader *loader, fsmbot_builder *builder) {
    fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    if (loader->budget.builder == builder)
        loader->budget.builder = NULL;
    loader->regex = (fsb_regex){.env = loader->reporter.env, .budget = &loader->budget};
    fsb_loader_absorb(loader, fsmbot_builder_finish(builder, &behaviour, &error), &error);
    fsb_regex_release(&loader->regex);
    if (loader->reporter.status == FSMBOT_OK)
        return behaviour;
    fsmbot_behaviour_free(behaviour);
    return NULL;
}

fsmbot_behaviour *fsb_read_behaviour_document(fsb_loader *loader, const fsb_doc_node *root) {
    if (loader->options.tree && !fsb_is_list(root))
        FSB_ERROR(&loader->reporter, root->location, "unknown-tree",
                  "there is no tree '%.100s' in a state machine's file", loader->options.tree);
    return (fsb_is_list(root) ? fsb_read_list : fsb_read_agent)(loader, root);
}

static fsmbot_behaviour *read_behaviour(fsb_loader *loader, const char *text, size_t length) {
    if (fsb_is_xml(loader->reporter.file, text, length)) {
        fsmbot_builder *builder = fsb_loader_open_builder(loader);
        if (!builder)
            return NULL;
        fsb_read_tree_file(loader, builder, text, length, loader->options.tree);
        return fsb_loader_finish(loader, builder);
    }
    fsb_document document;
    fsmbot_behaviour *behaviour = fsb_document_parse(&document, &loader->reporter, text, length)
                                      ? fsb_read_behaviour_document(loader, document.root)
                                      : NULL;
    fsb_document_release(&document, &loader->reporter.env);
    return behaviour;
}

static fsmbot_behaviour *read_behaviour_file(fsb_loader *loader) {
    fsb_bytes bytes = {0};
    fsmbot_behaviour *behaviour = fsb_read_file(&loader->reporter, &bytes)
                                      ? read_behaviour(loader, bytes.items, bytes.count)
                                      : NULL;
    fsb_release(&loader->reporter.env, bytes.items);
    return behaviour;
}

void fsb_check_behaviour_file(fsb_loader *loader) {
    fsmbot_behaviour_free(read_behaviour_file(loader));
}

static fsmbot_status load_behaviour(const char *name, const char *text, size_t length,
                                    const fsmbot_load_options *options, fsmbot_behaviour **out,
                                    fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !name || length > FSB_MAX_FILE_SIZE || !fsb_loader_init(&loader, options, name))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    *out = text ? read_behaviour(&loader, text, length) : read_behaviour_file(&loader);
    return fsb_load_status(&loader.reporter, error);
}

fsmbot_status fsmbot_behaviour_load(const char *path, const fsmbot_load_options *options,
                                    fsmbot_behaviour **out, fsmbot_diagnostic *error) {
    return load_behaviour(path, NULL, 0, options, out, error);
}

fsmbot_status fsmbot_behaviour_load_text(const char *text, size_t length, const char *name,
                                         const fsmbot_load_options *options, fsmbot_behaviour **out,
                                         fsmbot_diagnostic *error) {
    return load_behaviour(!text ? NULL : name ? name : "", text, length, options, out, error);
}

fsmbot_radar_map *fsb_blank_map(fsb_reporter *reporter, fsb_location location, fsmbot_grid grid) {
    if (!fsb_grid_is_valid(&grid)) {
        FSB_ERROR(reporter, location, "limit", FSB_BAD_GRID, FSB_MAX_GRID_SIDE);
        return NULL;
    }
    const fsmbot_radar_map_config config = {.size = sizeof config, .grid = grid};
    fsmbot_radar_map *map;
    return fsb_check_alloc(
        reporter,
        fsmbot_radar_map_new(&config, &reporter->env, &map, NULL) == FSMBOT_OK ? map : NULL);
}

fsmbot_status fsmbot_radar_map_load(const char *path, const fsmbot_load_options *options,
                                    fsmbot_radar_map **out, fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !path || !fsb_loader_init(&loader, options, path))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (fsb_is_moving_ai_path(path))
        *out = fsb_load_moving_ai_map(&loader.reporter);
    else if (fsb_has_extension(path, ".pgm"))
        FSB_ERROR(&loader.reporter, FSB_NOWHERE, "wrong-file",
                  "an image has no scale; give the YAML file that names it");
    else
        *out = fsb_load_ros_map(&loader.reporter);
    if (loader.reporter.status != FSMBOT_OK) {
        fsmbot_radar_map_free(*out);
        *out = NULL;
    }
    return fsb_load_status(&loader.reporter, error);
}

static void check_document(fsb_loader *loader, const fsb_doc_node *root) {
    if (fsb_is_list(root) || fsb_lookup(root, "flow") ||
        strcmp(fsb_class_of(root), "StateMachineAgent") == 0)
        fsmbot_behaviour_free(fsb_read_behaviour_document(loader, root));
    else if (strcmp(fsb_class_of(root), FSB_LEARNING_CLASS) == 0)
        fsb_check_learning(&loader->reporter, root);
    else if (fsb_is_ros_map(root))
        fsmbot_radar_map_free(fsb_read_ros_map(&loader->reporter, root));
    else if (strcmp(fsb_class_of(root), FSB_ROUTE_CLASS) == 0)
        fsb_check_route(&loader->reporter, root);
    else
        fsb_check_setup_document(loader, root);
}

static void check_bytes(fsb_loader *loader, fsb_bytes *bytes) {
    const char *text = bytes->items;
    const size_t length = bytes->count;
    fsb_document document = {0};
    if (fsb_is_maze(text, length)) {
        fsb_check_maze(&loader->reporter, bytes);
    } else if (fsb_is_moving_ai_path(loader->reporter.file)) {
        fsmbot_radar_map_free(fsb_load_moving_ai_map(&loader->reporter));
    } else if (!fsb_is_xml(loader->reporter.file, text, length)) {
        if (fsb_document_parse(&document, &loader->reporter, text, length))
            check_document(loader, document.root);
    } else if (!fsb_is_nodes_model(&loader->reporter.env, text, length)) {
        fsb_check_tree_file(loader, text, length);
    }
    fsb_document_release(&document, &loader->reporter.env);
}

fsmbot_status fsmbot_check_file(const char *path, const fsmbot_load_options *options,
                                fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (!path || !fsb_loader_init(&loader, options, path))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsb_bytes bytes = {0};
    if (fsb_read_file(&loader.reporter, &bytes))
        check_bytes(&loader, &bytes);
    fsb_release(&loader.reporter.env, bytes.items);
    return fsb_load_status(&loader.reporter, error);
}
