#include "tree/xml/shelf.h"

#include "load/load.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDE = 32, DEEPEST_FOLDER = 8 };

static fsb_shelved *entry_for(fsb_shelf *shelf, const char *id) {
    const uint32_t index = fsb_names_add(&shelf->ids, &shelf->reporter->env, id);
    if (index == FSB_NONE ||
        (index >= shelf->entries.count &&
         !FSB_EXTEND(&shelf->reporter->env, shelf->entries, index + 1 - shelf->entries.count)))
        return fsb_got(shelf->reporter, NULL);
    return &shelf->entries.items[index];
}

// A later definition replaces an earlier, but not from another file of a library.
static bool replaces(const fsb_source *source, fsb_definition earlier) {
    return !earlier.source || !source->is_in_library || earlier.source == source;
}

static void shelve(fsb_shelf *shelf, const fsb_source *source, const fsb_element *element,
                   bool is_model) {
    fsb_shelved *entry = entry_for(shelf, fsb_xml_get(&source->xml, element, "ID", ""));
    if (!entry || !replaces(source, is_model ? entry->model : entry->tree))
        return;
    if (!is_model && entry->tree.source == source && !source->is_in_library)
        FSB_WARN(shelf->reporter, element->place, "duplicate-name",
                 "this tree takes the place of the one with the same ID on line %d",
                 (int)entry->tree.element->place.line);
    // The model of a hidden tree is hidden with it.
    if (!is_model)
        entry->tree = (fsb_definition){source, element};
    else if (replaces(source, entry->tree))
        entry->model = (fsb_definition){source, element};
}

static bool find_in_package(const fsb_reporter *reporter, char found[FSB_PATH_SIZE],
                            const char *package, const char *path) {
    char name[FSB_PATH_SIZE];
    return snprintf(name, sizeof name, FSB_PACKAGE_PREFIX "%s/%s", package, path) < FSB_PATH_SIZE &&
           fsb_find_from(reporter, found, name, NULL, 0);
}

static fsb_source *add_source(fsb_shelf *shelf, const char *text, size_t length, bool is_in_library,
                              int depth);

static void include(fsb_shelf *shelf, const fsb_source *source, const fsb_element *element,
                    int depth) {
    fsb_reporter *reporter = shelf->reporter;
    const char *path = fsb_xml_get(&source->xml, element, "path", ""),
               *package = fsb_xml_get(&source->xml, element, "ros_pkg", NULL);
    char found[FSB_PATH_SIZE];
    if (!*path || !(package ? find_in_package(reporter, found, package, path)
                            : fsb_find_from(reporter, found, path, source->path, 0))) {
        FSB_ERROR(reporter, element->place, "file", "cannot find the path '%.200s' %s", path,
                  package ? "in that package, under AMENT_PREFIX_PATH" : "from this file's folder");
        return;
    }
    reporter->file = found;
    const fsb_source *included = depth < DEEPEST_INCLUDE
                                     ? add_source(shelf, NULL, 0, source->is_in_library, depth + 1)
                                     : source;
    reporter->file = source->path;
    if (included && included->is_being_read)
        FSB_ERROR(reporter, element->place, "recursion",
                  "'%.200s' includes itself, or includes go more than %d deep", path,
                  DEEPEST_INCLUDE);
}

static void read_source(fsb_shelf *shelf, const fsb_source *source, int depth) {
    const fsb_xml *xml = &source->xml;
    const fsb_element *root = xml->elements.items;
    FSB_EACH_CHILD(child, xml, root)
    if (fsb_has_tag(xml, child, "include"))
        include(shelf, source, child, depth);
    FSB_EACH_CHILD(child, xml, root) {
        if (fsb_has_tag(xml, child, "BehaviorTree")) {
            shelve(shelf, source, child, false);
        } else if (fsb_has_tag(xml, child, "TreeNodesModel")) {
            FSB_EACH_CHILD(model, xml, child)
            if (fsb_has_tag(xml, model, "SubTree"))
                shelve(shelf, source, model, true);
        } else if (!fsb_has_tag(xml, child, "include") && !source->is_in_library) {
            FSB_WARN(shelf->reporter, child->place, "unknown-key",
                     "<%.80s> is ignored; <root> holds BehaviorTree, include and TreeNodesModel",
                     fsb_xml_text(xml, child->tag));
        }
    }
}

static bool parse_source(fsb_source *source, fsb_reporter *reporter, const char *text,
                         size_t length) {
    fsb_bytes bytes = {0};
    const bool is_parsed =
        text ? fsb_xml_parse(&source->xml, reporter, text, length)
             : fsb_read_file(reporter, &bytes) &&
                   fsb_xml_parse(&source->xml, reporter, bytes.items, bytes.count);
    fsb_release(&reporter->env, bytes.items);
    if (!is_parsed)
        return false;
    const fsb_element *root = source->xml.elements.items;
    const char *format = fsb_xml_get(&source->xml, root, "BTCPP_format", "4");
    if (!fsb_has_tag(&source->xml, root, "root"))
        FSB_ERROR(reporter, root->place, "wrong-file",
                  "a tree's file begins with <root>, not <%.80s>",
                  fsb_xml_text(&source->xml, root->tag));
    else if (strcmp(format, "3") != 0 && strcmp(format, "4") != 0)
        FSB_ERROR(reporter, root->place, "unsupported", "BTCPP_format must be 3 or 4, not '%.20s'",
                  format);
    else
        return true;
    return false;
}

// One bad file must not make a whole library useless.
static bool parse_or_pass_over(fsb_source *source, fsb_reporter *reporter) {
    fsb_reporter quiet = {.env = reporter->env, .file = reporter->file, .loader = reporter->loader};
    quiet.env.log = NULL;
    if (parse_source(source, &quiet, NULL, 0))
        return true;
    const fsmbot_diagnostic *cause = &quiet.first_error;
    if (quiet.status == FSMBOT_E_MEMORY)
        fsb_got(reporter, NULL);
    else if (fsb_is_overspent(&reporter->loader->budget))
        FSB_ERROR(reporter, FSB_NOWHERE, cause->code, "%s", cause->text);
    else if (strcmp(cause->code, "wrong-file") != 0)
        fsb_report(reporter, FSMBOT_SEVERITY_NOTE, (fsb_place){cause->line, cause->column},
                   cause->code, "this file of the library is passed over: %s", cause->text);
    return false;
}

static fsb_source *add_source(fsb_shelf *shelf, const char *text, size_t length, bool is_in_library,
                              int depth) {
    fsb_reporter *reporter = shelf->reporter;
    char path[FSB_PATH_SIZE];
    snprintf(path, sizeof path, "%s", reporter->file);
    fsb_tidy_path(path);
    const uint32_t known = fsb_names_add(&shelf->paths, &reporter->env, path);
    if (known < shelf->sources.count)
        return shelf->sources.items[known];
    fsb_source **entry = fsb_got(
        reporter, known == shelf->sources.count ? FSB_PUSH(&reporter->env, shelf->sources) : NULL);
    fsb_source *source =
        entry ? fsb_got(reporter, fsb_allocate(&reporter->env, 1, sizeof *source)) : NULL;
    if (!source)
        return NULL;
    *entry = source;
    *source = (fsb_source){.path = fsb_got(reporter, fsb_copy_text(&reporter->env, reporter->file,
                                                                   strlen(reporter->file))),
                           .is_in_library = is_in_library};
    if (!source->path || !(is_in_library ? parse_or_pass_over(source, reporter)
                                         : parse_source(source, reporter, text, length)))
        return NULL;
    const char *outer = reporter->file;
    source->is_being_read = true;
    read_source(shelf, source, depth);
    source->is_being_read = false;
    reporter->file = outer;
    return source;
}

const fsb_source *fsb_shelf_add(fsb_shelf *shelf, const char *text, size_t length) {
    return add_source(shelf, text, length, false, 0);
}

typedef FSB_ARRAY(char *) name_list;

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// Cuts `listing` into its lines, and sorts them.
static void list_names(fsb_reporter *reporter, char *listing, name_list *names) {
    while (*listing) {
        char **entry = fsb_got(reporter, FSB_PUSH(&reporter->env, *names));
        if (!entry)
            return;
        *entry = listing;
        listing += strcspn(listing, "\n");
        if (*listing)
            *listing++ = '\0';
    }
    if (names->count > 1)
        qsort((void *)names->items, names->count, sizeof *names->items, compare_names);
}

static bool names_folder(const char *path) {
    return *path && path[strlen(path) - 1] == '/';
}

static void add_folder(fsb_shelf *shelf, const char *given, int depth) {
    fsb_reporter *reporter = shelf->reporter;
    const char *outer = reporter->file;
    fsb_bytes listing = {0};
    name_list names = {0};
    char path[FSB_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s", given, !*given || names_folder(given) ? "" : "/");
    const size_t length = strlen(path), room = sizeof path - length;
    reporter->file = path;
    if (fsb_read_folder(reporter, &listing))
        list_names(reporter, listing.items, &names);
    for (uint32_t i = 0; i < names.count && !fsb_is_overspent(&reporter->loader->budget); i++) {
        if ((size_t)snprintf(path + length, room, "%s", names.items[i]) >= room)
            continue;
        if (names_folder(names.items[i]) && depth < DEEPEST_FOLDER)
            add_folder(shelf, path, depth + 1);
        else if (fsb_has_extension(path, ".xml"))
            add_source(shelf, NULL, 0, true, 0);
    }
    fsb_release(&reporter->env, (void *)names.items);
    fsb_release(&reporter->env, listing.items);
    reporter->file = outer;
}

void fsb_shelf_add_libraries(fsb_shelf *shelf) {
    // A library is read for each tree file of a load, and little of it is built.
    fsb_budget *budget = &shelf->reporter->loader->budget;
    const bool was_repeating = budget->is_repeating;
    budget->is_repeating = false;
    for (; shelf->libraries && *shelf->libraries; shelf->libraries++)
        add_folder(shelf, *shelf->libraries, 0);
    budget->is_repeating = was_repeating;
}

static bool has_tree(const fsb_shelf *shelf, uint32_t index) {
    return index < shelf->entries.count && shelf->entries.items[index].tree.source;
}

uint32_t fsb_shelf_find(fsb_shelf *shelf, const char *id, fsb_place place) {
    if (!has_tree(shelf, fsb_names_find(&shelf->ids, id)))
        fsb_shelf_add_libraries(shelf);
    const uint32_t index = fsb_names_find(&shelf->ids, id);
    if (has_tree(shelf, index))
        return index;
    fsb_speller speller = {.word = id};
    for (uint32_t other = 0; other < shelf->entries.count && fsb_wants_hints(shelf->reporter);
         other++)
        if (has_tree(shelf, other))
            fsb_speller_offer(&speller, fsb_name_text(&shelf->ids, other));
    FSB_ERROR(shelf->reporter, place, "unknown-tree", "there is no tree '%.100s'%s", id,
              speller.best ? fsb_speller_hint(&speller)
                           : "; is its library or an include missing?");
    return FSB_NONE;
}

const char *fsb_main_tree(const fsb_source *source) {
    const fsb_xml *xml = &source->xml;
    const char *only = NULL;
    bool has_several = false;
    FSB_EACH_CHILD(child, xml, xml->elements.items) {
        if (!fsb_has_tag(xml, child, "BehaviorTree"))
            continue;
        const char *id = fsb_xml_get(xml, child, "ID", "");
        has_several = has_several || (only && strcmp(only, id) != 0);
        only = id;
    }
    return fsb_xml_get(xml, xml->elements.items, "main_tree_to_execute", has_several ? NULL : only);
}

void fsb_shelf_release(fsb_shelf *shelf) {
    const fsmbot_env *env = &shelf->reporter->env;
    for (uint32_t i = 0; i < shelf->sources.count; i++) {
        fsb_source *source = shelf->sources.items[i];
        if (!source)
            continue;
        fsb_xml_release(&source->xml, env);
        fsb_release(env, source->path);
        fsb_release(env, source);
    }
    fsb_release(env, (void *)shelf->sources.items);
    fsb_names_release(&shelf->paths, env);
    fsb_names_release(&shelf->ids, env);
    fsb_release(env, shelf->entries.items);
}
