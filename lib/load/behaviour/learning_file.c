// What was learned, as a JSON object with a class, a version and the variables.
#include <fsmbot/learning.h>

#include "actions/reflex/nodes.h"
#include "base/maths.h"
#include "base/number.h"
#include "base/value_parsing.h"
#include "load/behaviour/learning_file.h"
#include "load/load.h"

enum { VERSION = 1 };

// Whose a learned variable is.
typedef struct lesson {
    const fsb_node *node;
    const fsmbot_port *port;
} lesson;

typedef struct learner {
    const fsmbot_behaviour *behaviour;
    const fsmbot_store *store;
    lesson *lessons;         // By slot; zero for one that is not learned.
    const fsb_yaml *earlier; // In a save, the variables of the file that it replaces, or NULL.
} learner;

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

// False if there is no memory for them.
static bool find_lessons(learner *l, const fsmbot_env *env) {
    l->lessons = fsb_allocate(env, l->behaviour->image.cells.count + 1, sizeof *l->lessons);
    for (uint32_t i = 0; l->lessons && i < l->behaviour->nodes.count; i++) {
        const fsb_node *node = &l->behaviour->nodes.items[i];
        for (size_t port = 0; port < learned_port_count(l, node); port++)
            l->lessons[fsb_port_slot(l->behaviour, node, port)] =
                (lesson){node, &node->action->ports[port]};
    }
    return l->lessons != NULL;
}

// The mapping of the variables, or NULL after a report.
static const fsb_yaml *read_variables(fsb_reporter *reporter, const fsb_yaml *root) {
    if (!fsb_expect_class(reporter, root, FSB_LEARNING_CLASS, "a learning"))
        return NULL;
    fsb_section section = fsb_section_open_root(reporter, root, "the file");
    int32_t version = 0;
    if (fsb_take_count(&section, "version", 1, INT32_MAX, &version) && version > VERSION) {
        FSB_ERROR(reporter, fsb_lookup(root, "version")->place, "version",
                  "the file has version %d, and this release reads up to %d", (int)version,
                  VERSION);
        return NULL;
    }
    fsb_require(&section, (const char *const[]){"class", "version", "variables", NULL});
    const fsb_yaml *variables = fsb_take(&section, "variables");
    fsb_section_close(&section);
    if (fsb_is_kind(reporter, variables, FSB_MAPPING, "variables"))
        return variables;
    if (reporter->status == FSMBOT_OK)
        FSB_ERROR(reporter, root->place, "missing-key", "the file needs 'variables'");
    return NULL;
}

// The slot of the learned variable so named, or FSB_NONE.
static uint32_t slot_named(const learner *l, const fsb_yaml *name) {
    const uint32_t slot = fsb_image_find(&l->behaviour->image, name->text);
    return slot != FSB_NONE && l->lessons[slot].port ? slot : FSB_NONE;
}

static bool is_saved(const learner *l, uint32_t slot) {
    return l->lessons[slot].port && l->store->cells[slot].type != FSMBOT_UNSET;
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

static void write_variable(FILE *file, const char *name, double number, const char **separator) {
    char text[FSB_NUMBER_TEXT_SIZE];
    fprintf(file, "%s\n    ", *separator);
    write_name(file, name);
    fprintf(file, ": %s", fsb_format_number(number, text));
    *separator = ",";
}

static void write_lessons(FILE *file, const void *data) {
    const learner *l = data;
    const char *separator = "";
    fprintf(file,
            "{\n  \"class\": \"" FSB_LEARNING_CLASS "\",\n  \"version\": %d,\n  \"variables\": {",
            VERSION);
    for (uint32_t slot = 0; slot < l->behaviour->image.cells.count; slot++)
        if (is_saved(l, slot))
            write_variable(file, fsb_image_slot_name(&l->behaviour->image, slot),
                           fsb_store_read(l->store, slot).as.number, &separator);
    // A plan that has been taken out for a while finds what it had learned when it is back.
    for (uint32_t i = 0; l->earlier && i < l->earlier->count; i++) {
        double number;
        if (slot_named(l, fsb_key(l->earlier, i)) == FSB_NONE &&
            fsb_parse_decimal(fsb_value(l->earlier, i)->text, &number))
            write_variable(file, fsb_key(l->earlier, i)->text, number, &separator);
    }
    fputs("\n  }\n}\n", file);
}

static bool belong_together(const fsmbot_behaviour *behaviour, const fsmbot_store *store) {
    return behaviour && store && store->image == &behaviour->image;
}

static fsmbot_status replace(learner *l, const char *path, fsmbot_diagnostic *error) {
    fsb_reporter quiet = {.env = l->behaviour->env, .file = path};
    quiet.env.log = NULL;
    fsb_document earlier = {0};
    if (fsb_is_plain_file(path) && fsb_document_load(&earlier, &quiet))
        l->earlier = read_variables(&quiet, earlier.root);
    const fsmbot_status status = quiet.status == FSMBOT_E_MEMORY
                                     ? fsb_conclude(&quiet, error)
                                     : fsb_replace_file(path, write_lessons, l, error);
    fsb_document_release(&earlier, &quiet.env);
    return status;
}

static fsmbot_status save(learner *l, const char *path, fsmbot_diagnostic *error) {
    for (uint32_t slot = 0; slot < l->behaviour->image.cells.count; slot++) {
        const fsmbot_value value = fsb_store_read(l->store, slot);
        const fsmbot_port *port = l->lessons[slot].port;
        if (is_saved(l, slot) && !(value.type == FSMBOT_NUMBER && value.as.number >= port->min &&
                                   value.as.number <= port->max))
            return fsb_refuse(error, FSMBOT_E_INPUT,
                              "'%.100s' must be a number from %g to %g, so nothing was saved",
                              fsb_image_slot_name(&l->behaviour->image, slot), port->min,
                              port->max);
    }
    return replace(l, path, error);
}

fsmbot_status fsmbot_learning_save(const fsmbot_behaviour *behaviour, const fsmbot_store *store,
                                   const char *path, fsmbot_diagnostic *error) {
    if (!path || !belong_together(behaviour, store))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    learner l = {.behaviour = behaviour, .store = store};
    const fsmbot_status status = find_lessons(&l, &behaviour->env)
                                     ? save(&l, path, error)
                                     : fsb_refuse(error, FSMBOT_E_MEMORY, "out of memory");
    fsb_release(&behaviour->env, l.lessons);
    return status;
}

static const char *nearest_lesson(const learner *l, const fsb_reporter *reporter,
                                  fsb_speller *speller) {
    const fsb_image *image = &l->behaviour->image;
    for (uint32_t slot = 0; slot < image->cells.count && fsb_wants_hints(reporter); slot++)
        if (l->lessons[slot].port)
            fsb_speller_offer(speller, fsb_image_slot_name(image, slot));
    return fsb_speller_hint(speller);
}

// With no learner it can only check that they are numbers.
static void check_variables(const learner *l, fsb_reporter *reporter, const fsb_yaml *variables) {
    for (uint32_t i = 0; variables && i < variables->count; i++) {
        const fsb_yaml *name = fsb_key(variables, i), *value = fsb_value(variables, i);
        const uint32_t slot = l ? slot_named(l, name) : FSB_NONE;
        double number;
        if (!fsb_parse_decimal(value->text, &number))
            FSB_ERROR(reporter, value->place, "bad-value", "'%.100s' must be a number", name->text);
        else if (slot != FSB_NONE)
            fsb_check_range(reporter, value->place, name->text, number, l->lessons[slot].port->min,
                            l->lessons[slot].port->max);
        else if (l)
            FSB_WARN(reporter, name->place, "unknown-key",
                     "this behaviour does not learn '%.100s', so it is kept and not used%s",
                     name->text, nearest_lesson(l, reporter, &(fsb_speller){.word = name->text}));
    }
}

void fsb_check_learning(fsb_reporter *reporter, const fsb_yaml *root) {
    check_variables(NULL, reporter, read_variables(reporter, root));
}

static bool is_anothers(const learner *l, const fsb_yaml *variables) {
    for (uint32_t i = 0; i < variables->count; i++)
        if (slot_named(l, fsb_key(variables, i)) != FSB_NONE)
            return false;
    return variables->count > 0;
}

static void set_variables(const learner *l, fsmbot_store *store, const fsb_yaml *variables) {
    for (uint32_t i = 0; i < variables->count; i++) {
        const uint32_t slot = slot_named(l, fsb_key(variables, i));
        double number;
        if (slot == FSB_NONE || !fsb_parse_decimal(fsb_value(variables, i)->text, &number))
            continue;
        const fsb_node *node = l->lessons[slot].node;
        // The bounds may have been drawn in since.
        if (node->action == FSB_REFLEX)
            number = fsb_clamp(number, number_at(l, node, FSB_MIN_PRIORITY_PORT, -HUGE_VAL),
                               number_at(l, node, FSB_MAX_PRIORITY_PORT, HUGE_VAL));
        fsb_store_write(store, slot, fsmbot_number(number));
    }
}

fsmbot_status fsmbot_learning_load(const fsmbot_behaviour *behaviour, fsmbot_store *store,
                                   const char *path, const fsmbot_load_options *options,
                                   fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (!path || !belong_together(behaviour, store) || !fsb_loader_init(&loader, options, path))
        return fsb_refuse(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    learner l = {.behaviour = behaviour, .store = store};
    if (!find_lessons(&l, &loader.reporter.env))
        return fsb_refuse(error, FSMBOT_E_MEMORY, "out of memory");
    fsb_document document = {0};
    const fsb_yaml *variables = fsb_document_load(&document, &loader.reporter)
                                    ? read_variables(&loader.reporter, document.root)
                                    : NULL;
    if (variables && is_anothers(&l, variables))
        FSB_ERROR(&loader.reporter, variables->place, "wrong-file",
                  "this behaviour learns none of these; is the file another behaviour's?");
    else
        check_variables(&l, &loader.reporter, variables);
    if (variables && loader.reporter.status == FSMBOT_OK)
        set_variables(&l, store, variables);
    fsb_release(&loader.reporter.env, l.lessons);
    fsb_document_release(&document, &loader.reporter.env);
    return fsb_conclude(&loader.reporter, error);
}
