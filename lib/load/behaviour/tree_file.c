// Loading a tree's file: choosing its main tree, and checking the others.
#include "load/behaviour/tree_reader.h"

bool fsb_is_xml(const char *path, const char *text, size_t length) {
    // Past a byte order mark, blanks, and the zeros of UTF-16.
    size_t at = 0;
    while (at < length && strchr("\xef\xbb\xbf\xfe\xff \t\r\n", text[at]))
        at++;
    return fsb_has_extension(path, ".xml") ||
           (at + 1 < length && text[at] == '<' && text[at + 1] != '<');
}

static void check_unused_trees(fsb_loader *loader, fsb_shelf *shelf, bool is_shallow) {
    for (uint32_t entry = 0; entry < shelf->entries.count && !fsb_is_overspent(&loader->budget);
         entry++) {
        const fsb_shelved each = shelf->entries.items[entry];
        if (each.is_used || !each.tree.source || each.tree.source->library)
            continue;
        fsb_tree_reader reader = {.loader = loader,
                                  .builder = fsb_loader_open_builder(loader),
                                  .shelf = shelf,
                                  .is_shallow = is_shallow};
        if (!reader.builder)
            return;
        // Its entries may be its caller's.
        reader.builder->has_unknowns = true;
        fsb_reporter *outer = shelf->reporter;
        shelf->reporter = &reader.builder->reporter;
        fsb_read_shelved_tree(&reader, entry);
        shelf->reporter = outer;
        fsmbot_behaviour_free(fsb_loader_finish(loader, reader.builder));
    }
}

// `last` gets the entry of the last of them.
static uint32_t count_trees(const fsb_shelf *shelf, uint32_t *last) {
    uint32_t count = 0;
    for (uint32_t entry = 0; entry < shelf->entries.count; entry++)
        if (shelf->entries.items[entry].tree.source) {
            *last = entry;
            count++;
        }
    return count;
}

static uint32_t choose_tree(fsb_shelf *shelf, const fsb_source *source, const char *id) {
    const fsb_place place = source->xml.elements.items->place;
    if (!id)
        id = fsb_main_tree(source);
    if (id)
        return fsb_shelf_find(shelf, id, place);
    uint32_t only = FSB_NONE;
    const uint32_t count = count_trees(shelf, &only);
    if (count != 1)
        FSB_ERROR(shelf->reporter, place, "no-main-tree", "%s",
                  count == 0 ? "the file has no BehaviorTree"
                             : "the file has several trees; name one in 'main_tree_to_execute'");
    return count == 1 ? only : FSB_NONE;
}

static void read_main_tree(fsb_loader *loader, fsmbot_builder *builder, fsb_shelf *shelf,
                           const fsb_source *source, const char *id) {
    const uint32_t entry = choose_tree(shelf, source, id);
    if (entry == FSB_NONE)
        return;
    fsb_read_shelved_tree(&(fsb_tree_reader){.loader = loader, .builder = builder, .shelf = shelf},
                          entry);
    if (!builder->is_overgrown)
        check_unused_trees(loader, shelf, true);
}

void fsb_read_tree_file(fsb_loader *loader, fsmbot_builder *builder, const char *text,
                        size_t length, const char *id) {
    fsb_shelf shelf = {.reporter = &builder->reporter, .libraries = loader->options.libraries};
    const fsb_source *source = fsb_shelf_add(&shelf, text, length);
    if (source)
        read_main_tree(loader, builder, &shelf, source, id);
    fsb_shelf_release(&shelf);
}

void fsb_check_tree_file(fsb_loader *loader, const char *text, size_t length) {
    const char *id = loader->options.tree;
    fsb_shelf shelf = {.reporter = &loader->reporter, .libraries = loader->options.libraries};
    const fsb_source *source = fsb_shelf_add(&shelf, text, length);
    uint32_t last;
    if (source && !id && !fsb_main_tree(source) && count_trees(&shelf, &last) > 1) {
        check_unused_trees(loader, &shelf, false);
    } else if (source) {
        fsmbot_builder *builder = fsb_loader_open_builder(loader);
        if (builder) {
            shelf.reporter = &builder->reporter;
            read_main_tree(loader, builder, &shelf, source, id);
            shelf.reporter = &loader->reporter;
            fsmbot_behaviour_free(fsb_loader_finish(loader, builder));
        }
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
