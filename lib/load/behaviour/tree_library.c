// Listing the trees of library folders, and loading one by its ID.
#include "load/behaviour/tree_reader.h"

static bool says(const fsb_xml *xml, const fsb_element *element, const char *name,
                 const char *value) {
    return strcmp(fsb_xml_get(xml, element, name, ""), value) == 0;
}

// MoveIt Pro keeps some facts on the tree and others in its model.
static fsmbot_tree_info describe(const fsb_shelved *entry) {
    const fsb_xml *xml = &entry->tree.source->xml;
    const fsb_element *tree = entry->tree.element;
    const char *main_tree = fsb_main_tree(entry->tree.source),
               *id = fsb_xml_get(xml, tree, "ID", "");
    fsmbot_tree_info info = {.id = id,
                             .file = entry->tree.source->path,
                             .description = fsb_xml_get(xml, tree, "_description", ""),
                             .subcategory = "",
                             .is_runnable = main_tree && strcmp(main_tree, id) == 0 &&
                                            !says(xml, tree, "_subtreeOnly", "true"),
                             .is_favorite = says(xml, tree, "_favorite", "true")};
    if (!entry->model.source)
        return info;
    xml = &entry->model.source->xml;
    for (const fsb_element *each = entry->model.element;
         each != fsb_next_sibling(xml, entry->model.element); each++)
        if (fsb_has_tag(xml, each, "Metadata")) {
            info.subcategory = fsb_xml_get(xml, each, "subcategory", info.subcategory);
            info.is_runnable = info.is_runnable && !says(xml, each, "runnable", "false");
        }
    return info;
}

fsmbot_status fsmbot_library_list(const fsmbot_load_options *options,
                                  void (*each)(void *data, const fsmbot_tree_info *info),
                                  void *data, fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (!each || !fsb_loader_init(&loader, options, ""))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsb_tree_index tree_index = {.reporter = &loader.reporter,
                                 .libraries = loader.options.libraries};
    fsb_tree_index_add_libraries(&tree_index);
    for (uint32_t i = 0; i < tree_index.entries.count && loader.reporter.status == FSMBOT_OK; i++)
        if (tree_index.entries.items[i].tree.source) {
            const fsmbot_tree_info info = describe(&tree_index.entries.items[i]);
            if (info.id[0])
                fsb_report_rivals(&loader.reporter, &tree_index.entries.items[i], true);
            each(data, &info);
        }
    fsb_tree_index_release(&tree_index);
    return fsb_load_status(&loader.reporter, error);
}

fsmbot_status fsmbot_library_load(const char *id, const fsmbot_load_options *options,
                                  fsmbot_behaviour **out, fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !id || !fsb_loader_init(&loader, options, ""))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsmbot_builder *builder = fsb_loader_open_builder(&loader);
    if (builder) {
        fsb_tree_index tree_index = {.reporter = &builder->reporter,
                                     .libraries = loader.options.libraries};
        const uint32_t entry = fsb_tree_index_find(&tree_index, id, FSB_NOWHERE);
        if (entry != FSB_NONE)
            fsb_read_shelved_tree(&(fsb_tree_reader){.loader = &loader,
                                                     .builder = builder,
                                                     .tree_index = &tree_index},
                                  entry);
        fsb_tree_index_release(&tree_index);
        *out = fsb_loader_finish(&loader, builder);
    }
    return fsb_load_status(&loader.reporter, error);
}
