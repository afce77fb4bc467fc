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

static void check_unused_trees(fsb_loader *loader, fsb_tree_index *tree_index, bool is_shallow) {
    for (uint32_t entry = 0;
         entry < tree_index->entries.count && !fsb_is_overspent(&loader->budget); entry++) {
        const fsb_shelved each = tree_index->entries.items[entry];
        if (each.is_used || !each.tree.source || each.tree.source->library)
            continue;
        fsb_tree_reader reader = {.loader = loader,
                                  .builder = fsb_loader_open_builder(loader),
                                  .tree_index = tree_index,
                                  .is_shallow = is_shallow};
        if (!reader.builder)
            return;
        // Its entries may be its caller's.
        reader.builder->has_unknowns = true;
        fsb_reporter *outer = tree_index->reporter;
        tree_index->reporter = &reader.builder->reporter;
        fsb_read_shelved_tree(&reader, entry);
        tree_index->reporter = outer;
        fsmbot_behaviour_free(fsb_loader_finish(loader, reader.builder));
    }
}

// `last` gets the entry of the last of them.
static uint32_t count_trees(const fsb_tree_index *tree_index, uint32_t *last) {
    uint32_t count = 0;
    for (uint32_t entry = 0; entry < tree_index->entries.count; entry++)
        if (tree_index->entries.items[entry].tree.source) {
            *last = entry;
            count++;
        }
    return count;
}

static uint32_t choose_tree(fsb_tree_index *tree_index, const fsb_source *source, const char *id) {
    const fsb_location location = source->xml.elements.items->location;
    if (!id)
        id = fsb_main_tree(source);
    if (id)
        return fsb_tree_index_find(tree_index, id, location);
    uint32_t only = FSB_NONE;
    const uint32_t count = count_trees(tree_index, &only);
    if (count != 1)
        FSB_ERROR(tree_index->reporter, location, "no-main-tree", "%s",
                  count == 0 ? "the file has no BehaviorTree"
                             : "the file has several trees; name one in 'main_tree_to_execute'");
    return count == 1 ? only : FSB_NONE;
}

static void read_main_tree(fsb_loader *loader, fsmbot_builder *builder, fsb_tree_index *tree_index,
                           const fsb_source *source, const char *id) {
    const uint32_t entry = choose_tree(tree_index, source, id);
    if (entry == FSB_NONE)
        return;
    fsb_read_shelved_tree(
        &(fsb_tree_reader){.loader = loader, .builder = builder, .tree_index = tree_index}, entry);
    if (!builder->is_overgrown)
        check_unused_trees(loader, tree_index, true);
}

void fsb_read_tree_file(fsb_loader *loader, fsmbot_builder *builder, const char *text,
                        size_t length, const char *id) {
    fsb_tree_index tree_index = {.reporter = &builder->reporter,
                                 .libraries = loader->options.libraries};
    const fsb_source *source = fsb_tree_index_add(&tree_index, text, length);
    if (source)
        read_main_tree(loader, builder, &tree_index, source, id);
    fsb_tree_index_release(&tree_index);
}

void fsb_check_tree_file(fsb_loader *loader, const char *text, size_t length) {
    const char *id = loader->options.tree;
    fsb_tree_index tree_index = {.reporter = &loader->reporter,
                                 .libraries = loader->options.libraries};
    const fsb_source *source = fsb_tree_index_add(&tree_index, text, length);
    uint32_t last;
    if (source && !id && !fsb_main_tree(source) && count_trees(&tree_index, &last) > 1) {
        check_unused_trees(loader, &tree_index, false);
    } else if (source) {
        fsmbot_builder *builder = fsb_loader_open_builder(loader);
        if (builder) {
            tree_index.reporter = &builder->reporter;
            read_main_tree(loader, builder, &tree_index, source, id);
            tree_index.reporter = &loader->reporter;
            fsmbot_behaviour_free(fsb_loader_finish(loader, builder));
        }
    }
    fsb_tree_index_release(&tree_index);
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
