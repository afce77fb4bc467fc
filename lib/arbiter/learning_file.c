// What was learned, as a JSON object with a class, a version and the variables.
#include <fsmbot/learning.h>

#include "arbiter/nodes.h"
#include "core/maths.h"
#include "core/number.h"
#include "core/spelling.h"
#include "load/load.h"

#define LEARNING_CLASS "Learning"
enum { VERSION = 1 };

typedef struct learner {
    const fsmbot_behaviour *behaviour;
    const fsmbot_store *store;
} learner;

// One learned variable. Start it at zero to walk them.
typedef struct lesson {
    uint32_t node;
    size_t next_port;
    const fsmbot_port *port;
    uint32_t slot;
    const char *name;
} lesson;

static double number_at(const learner *l, const fsb_node *node, size_t port, double otherwise) {
    double number;
    return fsb_cell_number(&l->store->cells[fsb_port_slot(l->behaviour, node, port)], &number)
               ? number
               : otherwise;
}

// The learned ports are a node's first.
static size_t learned_port_count(const learner *l, const fsb_node *node) {
    if (node->action == FSB_PLAN)
        return FSB_PLAN_RUNS_PORT + 1;
    return node->action == FSB_REFLEX && number_at(l, node, FSB_FEEDBACK_STEP_PORT, 1) != 0;
}

static bool next_port(const learner *l, lesson *each) {
    for (; each->node < l->behaviour->nodes.count; each->node++, each->next_port = 0) {
        const fsb_node *node = &l->behaviour->nodes.items[each->node];
        if (each->next_port < learned_port_count(l, node)) {
            each->port = &node->action->ports[each->next_port];
            each->slot = fsb_port_slot(l->behaviour, node, each->next_port++);
            each->name = fsb_image_slot_name(&l->behaviour->image, each->slot);
            return true;
        }
    }
    return false;
}

static bool find_lesson(const learner *l, uint32_t slot, lesson *found) {
    for (*found = (lesson){0}; next_port(l, found);)
        if (found->slot == slot)
            return true;
    return false;
}

// Each variable once, though two ports may share it, and only if it has a value.
static bool next_lesson(const learner *l, lesson *each) {
    lesson first;
    while (next_port(l, each))
        if (l->store->cells[each->slot].type != FSMBOT_UNSET &&
            find_lesson(l, each->slot, &first) && first.node == each->node &&
            first.port == each->port)
            return true;
    return false;
}

static void write_name(FILE *file, const char *name) {
    fputc('"', file);
    for (; *name; name++)
        if (*name == '"' || *name == '\\' || (unsigned char)*name < ' ' || *name == '\x7f')
            fprintf(file, "\\u%04x", (unsigned)*name);
        else
            fputc(*name, file);
    fputc('"', file);
}

static void write_lessons(FILE *file, const void *data) {
    const learner *l = data;
    const char *separator = "";
    fprintf(file, "{\n  \"class\": \"" LEARNING_CLASS "\",\n  \"version\": %d,\n  \"variables\": {",
            VERSION);
    for (lesson each = {0}; next_lesson(l, &each); separator = ",") {
        char text[FSB_NUMBER_TEXT_SIZE];
        fprintf(file, "%s\n    ", separator);
        write_name(file, each.name);
        fprintf(file, ": %s",
                fsb_format_number(fsb_store_read(l->store, each.slot).as.number, text));
    }
    fputs("\n  }\n}\n", file);
}

static bool belong_together(const fsmbot_behaviour *behaviour, const fsmbot_store *store) {
    return behaviour && store && store->image == &behaviour->image;
}

fsmbot_status fsmbot_learning_save(const fsmbot_behaviour *behaviour, const fsmbot_store *store,
                                   const char *path, fsmbot_diagnostic *error) {
    if (!path || !belong_together(behaviour, store))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const learner l = {behaviour, store};
    for (lesson each = {0}; next_lesson(&l, &each);) {
        const fsmbot_value value = fsb_store_read(store, each.slot);
        if (value.type != FSMBOT_NUMBER ||
            !(value.as.number >= each.port->min && value.as.number <= each.port->max))
            return fsb_refuse(error, FSMBOT_E_INPUT,
                              "'%.100s' must be a number from %g to %g, so nothing was saved",
                              each.name, each.port->min, each.port->max);
    }
    return fsb_replace_file(path, write_lessons, &l, error);
}

// The mapping of the variables, or NULL after a report.
static const fsb_yaml *read_variables(fsb_reporter *reporter, const fsb_yaml *root) {
    if (!fsb_expect_class(reporter, root, LEARNING_CLASS, "a record of learning"))
        return NULL;
    fsb_section section = fsb_section_open(reporter, root, "a record of learning");
    int32_t version = 0;
    if (fsb_take_count(&section, "version", 1, INT32_MAX, &version) && version > VERSION) {
        FSB_ERROR(reporter, fsb_lookup(root, "version")->place, "version",
                  "the file has version %d, and this release reads up to %d", (int)version,
                  VERSION);
        return NULL;
    }
    fsb_accept(&section, (const char *const[]){"class", NULL});
    fsb_require(&section, (const char *const[]){"class", "version", "variables", NULL});
    const fsb_yaml *variables = fsb_take(&section, "variables");
    fsb_section_close(&section);
    if (fsb_is_kind(reporter, variables, FSB_MAPPING, "variables"))
        return variables;
    if (reporter->status == FSMBOT_OK)
        FSB_ERROR(reporter, root->place, "missing-key", "a record of learning needs 'variables'");
    return NULL;
}

static bool find_named(const learner *l, const fsb_yaml *name, lesson *found) {
    return find_lesson(l, fsb_image_find(&l->behaviour->image, name->text), found);
}

static void check_variables(const learner *l, fsb_reporter *reporter, const fsb_yaml *variables) {
    for (uint32_t i = 0; i < variables->count; i++) {
        const fsb_yaml *name = fsb_key(variables, i), *value = fsb_value(variables, i);
        lesson found;
        double number;
        if (!fsb_parse_decimal(value->text, &number))
            FSB_ERROR(reporter, value->place, "bad-value", "'%.100s' must be a number", name->text);
        else if (find_named(l, name, &found))
            fsb_check_range(reporter, value->place, name->text, number, found.port->min,
                            found.port->max);
        else
            FSB_WARN(reporter, name->place, "unknown-key",
                     "this behaviour does not learn '%.100s', so a save will drop it", name->text);
    }
}

static void set_variables(const learner *l, fsmbot_store *store, const fsb_yaml *variables) {
    for (uint32_t i = 0; i < variables->count; i++) {
        lesson found;
        double number;
        if (!find_named(l, fsb_key(variables, i), &found) ||
            !fsb_parse_decimal(fsb_value(variables, i)->text, &number))
            continue;
        const fsb_node *node = &l->behaviour->nodes.items[found.node];
        // The bounds may have been drawn in since.
        if (node->action == FSB_REFLEX)
            number = fsb_clamp(number, number_at(l, node, FSB_MIN_PRIORITY_PORT, number),
                               number_at(l, node, FSB_MAX_PRIORITY_PORT, number));
        fsb_store_write(store, found.slot, fsmbot_number(number));
    }
}

fsmbot_status fsmbot_learning_load(const fsmbot_behaviour *behaviour, fsmbot_store *store,
                                   const char *path, const fsmbot_load_options *options,
                                   fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (!path || !belong_together(behaviour, store) || !fsb_loader_init(&loader, options, path))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const learner l = {behaviour, store};
    fsb_document document = {0};
    const fsb_yaml *variables = fsb_document_load(&document, &loader.reporter)
                                    ? read_variables(&loader.reporter, document.root)
                                    : NULL;
    if (variables)
        check_variables(&l, &loader.reporter, variables);
    if (variables && loader.reporter.status == FSMBOT_OK)
        set_variables(&l, store, variables);
    fsb_document_release(&document, &loader.reporter.env);
    return fsb_conclude(&loader.reporter, error);
}
