// The files of a priority list, and finding a behaviour or a condition by its ID. An ID is sought
// in its own file, then as the name of a file beside that, then in each library, and last among the
// installed behaviours. Each file is parsed once, and kept until the whole list has been read.
#include "load/behaviour/list_reader.h"

#include <string.h>

bool fsb_is_list(const fsb_doc_node *root) {
    if (root->kind == FSB_LIST && root->count > 0)
        root = fsb_item(root, 0);
    return fsb_lookup(root, "behaviorID") || fsb_lookup(root, "behaviorClass") ||
           fsb_lookup(root, "behavior") || fsb_lookup(root, "behaviors") ||
           fsb_lookup(root, "conditionID");
}

fsb_reporter *fsb_go_to(fsb_list_reader *r, fsb_clause clause) {
    fsb_return_to_file(r->builder, clause.source->file);
    r->builder->location = clause.node->location;
    return &r->builder->reporter;
}

static void define(fsb_reporter *reporter, fsb_list_source *source, const fsb_doc_node *node) {
    const fsb_doc_node *id =
        fsb_lookup(node, fsb_lookup(node, "conditionID") ? "conditionID" : "behaviorID");
    if (!id || id->text[0] == '\0') {
        if (node != source->root)
            FSB_ERROR(reporter, node->location, "missing-key",
                      "each item of the file needs a 'behaviorID' or a 'conditionID'");
    } else if (fsb_names_find(&source->ids, id->text) != FSB_NONE) {
        FSB_ERROR(reporter, id->location, "duplicate-name", "this file already has a '%.100s'",
                  id->text);
    } else {
        fsb_list_definition *added =
            fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, source->definitions));
        if (added && fsb_names_add(&source->ids, &reporter->env, id->text) != FSB_NONE)
            added->node = node;
        else if (added && !fsb_check_alloc(reporter, NULL))
            source->definitions.count--;
    }
}

fsb_list_source *fsb_open_source(fsb_list_reader *r, const fsb_doc_node *root) {
    fsb_reporter *reporter = &r->builder->reporter;
    for (fsb_list_source *known = r->sources; known; known = known->next)
        if (known->file == r->builder->file)
            return known->root ? known : NULL;
    fsb_list_source *source =
        fsb_check_alloc(reporter, fsb_allocate(&reporter->env, 1, sizeof *source));
    if (!source)
        return NULL;
    *source = (fsb_list_source){.next = r->sources, .file = r->builder->file};
    r->sources = source;
    if (!root && !fsb_document_load(&source->document, reporter))
        return NULL;
    source->root = root = root ? root : source->document.root;
    if (root->kind != FSB_LIST)
        define(reporter, source, root);
    for (uint32_t i = 0; root->kind == FSB_LIST && fsb_is_list(root) && i < root->count; i++)
        define(reporter, source, fsb_item(root, i));
    return source;
}

static FSB_OUT_OF_LINE fsb_list_source *open_path(fsb_list_reader *r, const char *path) {
    char tidy[FSB_PATH_SIZE], found[FSB_PATH_SIZE];
    snprintf(tidy, sizeof tidy, "%s", path);
    fsb_tidy_path(tidy);
    // After a link, `..` does not lead back.
    const bool is_there =
        strcmp(tidy, path) == 0 || fsb_find_from(&r->builder->reporter, found, tidy, NULL, 0);
    fsb_enter_file(r->builder, is_there ? tidy : path);
    return fsb_is_out_of_memory(r->builder) ? NULL : fsb_open_source(r, NULL);
}

fsb_list_source *fsb_open_named_source(fsb_list_reader *r, fsb_clause name) {
    char path[FSB_PATH_SIZE];
    if (fsb_find_beside(fsb_go_to(r, name), path, name.node->text))
        return open_path(r, path);
    FSB_CLAUSE_ERROR(r, name, "file", "cannot find '%.200s' from this file's folder",
                     name.node->text);
    return NULL;
}

static fsb_clause definition_in(fsb_list_source *source, const char *id) {
    const uint32_t index = fsb_names_find(&source->ids, id);
    if (index == FSB_NONE)
        return (fsb_clause){.node = NULL, .source = source};
    source->definitions.items[index].is_used = true;
    return (fsb_clause){.node = source->definitions.items[index].node, .source = source};
}

static const char *nearest_id(const fsb_list_reader *r, const fsb_list_source *source,
                              fsb_suggestion *suggestion) {
    for (uint32_t i = 0; i < source->definitions.count && fsb_wants_hints(&r->builder->reporter);
         i++)
        fsb_suggestion_offer(suggestion, fsb_name_text(&source->ids, i));
    return fsb_suggestion_hint(suggestion);
}

fsb_clause fsb_main_behaviour(fsb_list_reader *r, fsb_list_source *source, const char *id) {
    const fsb_clause root = {.node = source->root, .source = source};
    if (!fsb_is_list(root.node)) {
        FSB_CLAUSE_ERROR(r, root, "wrong-file", "this is not a priority list: it has no behaviour");
        return (fsb_clause){0};
    }
    if (id) {
        const fsb_clause found = definition_in(source, id);
        if (!found.node)
            FSB_CLAUSE_ERROR(r, root, "unknown-behaviour", "the file has no behaviour '%.100s'%s",
                             id, nearest_id(r, source, &(fsb_suggestion){.word = id}));
        return found;
    }
    for (uint32_t i = 0; i < source->definitions.count; i++)
        if (!fsb_lookup(source->definitions.items[i].node, "conditionID"))
            return definition_in(source, fsb_name_text(&source->ids, i));
    return source->definitions.count > 0 ? definition_in(source, fsb_name_text(&source->ids, 0))
           : root.node->kind == FSB_LIST ? (fsb_clause){0}
                                         : root;
}

// `folder` is NULL for that of the reporter's file, which never finds itself.
static bool find_in_folder(fsb_reporter *reporter, char path[FSB_PATH_SIZE], const fsb_doc_node *id,
                           const char *folder) {
    char name[FSB_PATH_SIZE], found[FSB_PATH_SIZE];
    bool is_found = false;
    for (const char *const *extension = fsb_document_extensions; *extension; extension++) {
        if (snprintf(name, sizeof name, "%s%s%s%s", folder ? folder : "", folder ? "/" : "",
                     id->text, *extension) >= FSB_PATH_SIZE ||
            !fsb_find_from(reporter, found, name, folder ? NULL : reporter->file, 0) ||
            strcmp(found, reporter->file) == 0)
            continue;
        if (is_found)
            FSB_SLIP(reporter, id->location, "duplicate-name",
                     "both '%.100s' and '%.100s' are so named; keep one", path, found);
        else
            memcpy(path, found, sizeof found);
        is_found = true;
    }
    return is_found;
}

static FSB_OUT_OF_LINE fsb_list_source *source_for(fsb_list_reader *r, fsb_clause id) {
    char path[FSB_PATH_SIZE];
    const char *text = id.node->text;
    fsb_reporter *reporter = fsb_go_to(r, id);
    bool is_found = find_in_folder(reporter, path, id.node, NULL);
    for (const char *const *folder = r->loader->options.libraries; folder && *folder && !is_found;
         folder++)
        is_found = find_in_folder(reporter, path, id.node, *folder);
    if (is_found || find_in_folder(reporter, path, id.node, FSB_DATA_FOLDER))
        return open_path(r, path);
    fsb_suggestion suggestion = {.word = text};
    FSB_CLAUSE_ERROR(r, id, "unknown-behaviour",
                     "'%.60s' is not in this file, and there is no %.60s.json or .yml beside it or "
                     "in a library folder%s",
                     text, text, nearest_id(r, id.source, &suggestion));
    return NULL;
}

fsb_clause fsb_find_definition(fsb_list_reader *r, fsb_clause id) {
    // Its faults have been reported, and once is enough.
    const uint32_t index = fsb_names_find(&id.source->ids, id.node->text);
    if (r->builder->reporter.status != FSMBOT_OK && index != FSB_NONE &&
        id.source->definitions.items[index].is_used)
        return (fsb_clause){0};
    fsb_clause found = definition_in(id.source, id.node->text);
    fsb_list_source *source = found.node ? NULL : source_for(r, id);
    if (source) {
        found = definition_in(source, id.node->text);
        if (!found.node)
            found = fsb_main_behaviour(r, source, NULL);
    }
    return found;
}

void fsb_warn_of_unused(fsb_list_reader *r, const fsb_list_source *source) {
    fsb_return_to_file(r->builder, source->file);
    for (uint32_t i = 0; i < source->definitions.count; i++)
        if (!source->definitions.items[i].is_used)
            FSB_WARN(&r->builder->reporter, source->definitions.items[i].node->location,
                     "unreachable",
                     "nothing names '%.100s'; the file's first behaviour is the one that runs",
                     fsb_name_text(&source->ids, i));
}

void fsb_close_sources(fsb_list_reader *r) {
    const fsmbot_env *env = &r->builder->reporter.env;
    while (r->sources) {
        fsb_list_source *source = r->sources;
        r->sources = source->next;
        fsb_document_release(&source->document, env);
        fsb_names_release(&source->ids, env);
        fsb_release(env, source->definitions.items);
        fsb_release(env, source);
    }
}
