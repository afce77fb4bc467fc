// Loading a tree's file: choosing its main tree, and checking the others.
#include "tree/xml/reader.h"

bool fsb_is_xml(const char *path, const char *text, size_t length) {
    // Past a byte order mark, blanks, and the zeros of UTF-16.
    size_t at = 0;
    while (at < length && strchr("\xef\xbb\xbf\xfe\xff \t\r\n", text[at]))
        at++;
    return fsb_has_extension(path, ".xml") ||
           (at + 1 < length && text[at] == '<' && text[at + 1] != '<');
}

static void check_unused_trees(fsb_loader *loader, fsmbot_builder *outer, fsb_shelf *shelf) {
    for (uint32_t entry = 0;
         entry < shelf->entries.count && !outer->is_overgrown && !fsb_is_overspent(&loader->budget);
         entry++) {
        const fsb_shelved each = shelf->entries.items[entry];
        if (each.is_used || !each.tree.source || each.tree.source->is_in_library)
            continue;
        fsb_tree_reader reader = {loader, fsb_loader_open_builder(loader), shelf, true};
        if (!reader.builder)
            return;
        // Its entries may be its caller's.
        reader.builder->has_unknowns = true;
        fsb_read_shelved_tree(&reader, entry);
        fsmbot_behaviour_free(fsb_loader_finish(loader, reader.builder));
    }
}

static uint32_t choose_tree(fsb_shelf *shelf, const fsb_source *source, const char *id) {
    const fsb_place place = source->xml.elements.items->place;
    uint32_t count = 0, only = FSB_NONE;
    if (!id)
        id = fsb_main_tree(source);
    if (id)
        return fsb_shelf_find(shelf, id, place);
    for (uint32_t entry = 0; entry < shelf->entries.count; entry++)
        if (shelf->entries.items[entry].tree.source) {
            only = entry;
            count++;
        }
    if (count != 1)
        FSB_ERROR(shelf->reporter, place, "no-main-tree", "%s",
                  count == 0 ? "the file has no BehaviorTree"
                             : "the file has several trees; name one in 'main_tree_to_execute'");
    return count == 1 ? only : FSB_NONE;
}

void fsb_read_tree_file(fsb_loader *loader, fsmbot_builder *builder, const char *text,
                        size_t length, const char *id) {
    fsb_shelf shelf = {.reporter = &builder->reporter, .libraries = loader->options.libraries};
    fsb_tree_reader reader = {loader, builder, &shelf, false};
    const fsb_source *source = fsb_shelf_add(&shelf, text, length);
    const uint32_t entry = source ? choose_tree(&shelf, source, id) : FSB_NONE;
    if (entry != FSB_NONE) {
        fsb_read_shelved_tree(&reader, entry);
        check_unused_trees(loader, builder, &shelf);
    }
    fsb_shelf_release(&shelf);
}

bool fsb_is_nodes_model(const fsmbot_env *env, const char *text, size_t length) {
    fsb_reporter quiet = {.env = *env};
    fsb_xml xml;
    quiet.env.log = NULL;
    bool is_model = fsb_xml_parse(&xml, &quiet, text, length) && xml.elements.count > 1;
    if (is_model) {
        FSB_EACH_CHILD(child, &xml, xml.elements.items)
        is_model = is_model && fsb_has_tag(&xml, child, "TreeNodesModel");
    }
    fsb_xml_release(&xml, env);
    return is_model;
}
