// What reflexes and plans have learned, as a JSON object with a class, a version and the variables.
// Values are known by name, so the file outlives edits of the behaviour. A value that the behaviour
// does not learn is kept when the file is saved again, and one that is out of range is never saved.
#include <fsmbot/learning.h>

#include "actions/reflex/nodes.h"
#include "base/json_writer.h"
#include "base/maths.h"
#include "base/number.h"
#include "base/value_parsing.h"
#include "load/behaviour/readers.h"
#include "load/text/section.h"

#define LEARNING_CLASS "Learning"

enum { VERSION = 1 };

// Whose a learned variable is.
typedef struct learned_value {
    const fsb_node *node;
    const fsmbot_port *port;
} learned_value;

typedef struct learner {
    const fsmbot_behaviour *behaviour;
    const fsmbot_store *store;
    learned_value *learned_values; // By slot; zero for one that is not learned.
    const fsb_doc_node *earlier; // In a save, the variables of the file that it replaces, or NULL.
} learner;

static double number_at(const learner *l, const fsb_node *node, size_t port, double otherwise) {
    double number;
    return fsb_cell_number(&l->store->cells[fsb_port_slot(l->behaviour, node, port)], &number)
               ? number
               : otherwise;
}

// The learned ports are a node's first.
static size_t learned_port_count(const learner *l, const fsb_node *node) {
    if (FSB_IS(node, fsb_plan_node))
        return FSB_PLAN_RUNS_PORT + 1;
    return FSB_IS(node, fsb_reflex_node) && number_at(l, node, FSB_FEEDBACK_STEP_PORT, 1) != 0;
}

// False if there is no memory for them.
static bool find_learned_values(learner *l, const fsmbot_env *env) {
    l->learned_values =
        fsb_allocate(env, l->behaviour->bytecode.cells.count + 1, sizeof *l->learned_values);
    for (uint32_t i = 0; l->learned_values && i < l->behaviour->nodes.count; i++) {
        const fsb_node *node = &l->behaviour->nodes.items[i];
        for (size_t port = 0; port < learned_port_count(l, node); port++)
            l->learned_values[fsb_port_slot(l->behaviour, node, port)] =
                (learned_value){node, &node->action->ports[port]};
    }
    return l->learned_values != NULL;
}

// The mapping of the variables, or NULL after a report.
static const fsb_doc_node *read_variables(fsb_reporter *reporter, const fsb_doc_node *root) {
    if (!fsb_expect_class(reporter, root, LEARNING_CLASS, "a learning"))
        return NULL;
    fsb_section section = fsb_section_open_root(reporter, root, "the file");
    if (!fsb_take_version(&section, "version", VERSION, "the file has"))
        return NULL;
    fsb_require(&section, (const char *const[]){"class", "version", "variables", NULL});
    const fsb_doc_node *variables = fsb_take(&section, "variables");
    fsb_section_close(&section);
    if (fsb_is_kind(reporter, variables, FSB_MAPPING, "variables"))
        return variables;
    if (reporter->status == FSMBOT_OK)
        FSB_ERROR(reporter, root->location, "missing-key", "the file needs 'variables'");
    return NULL;
}

// The slot of the learned variable so named, or FSB_NONE.
static uint32_t slot_named(const learner *l, const fsb_doc_node *name) {
    const uint32_t slot = fsb_bytecode_find(&l->behaviour->bytecode, name->text);
    return slot != FSB_NONE && l->learned_values[slot].port ? slot : FSB_NONE;
}

static bool is_saved(const learner *l, uint32_t slot) {
    return l->learned_values[slot].port && l->store->cells[slot].type != FSMBOT_UNSET;
}

static void write_variable(fsb_byte_writer *out, const char *name, double number,
                           const char **separator) {
    fsb_json_text(out, *separator, name);
    fsb_json_number(out, ": ", number);
    *separator = ",\n    ";
}

static void write_learned_values(fsb_byte_writer *out, const learner *l) {
    const char *separator = "\n    ";
    fsb_json_text(out, "{\n  \"class\": ", LEARNING_CLASS);
    fsb_json_integer(out, ",\n  \"version\": ", VERSION);
    fsb_json_raw(out, ",\n  \"variables\": {");
    for (uint32_t slot = 0; slot < l->behaviour->bytecode.cells.count; slot++)
        if (is_saved(l, slot))
            write_variable(out, fsb_bytecode_slot_name(&l->behaviour->bytecode, slot),
                           fsb_store_read(l->store, slot).as.number, &separator);
    // A plan that has been taken out for a while finds what it had learned when it is back.
    for (uint32_t i = 0; l->earlier && i < l->earlier->count; i++) {
        double number;
        if (slot_named(l, fsb_key(l->earlier, i)) == FSB_NONE &&
            fsb_parse_decimal(fsb_value(l->earlier, i)->text, &number))
            write_variable(out, fsb_key(l->earlier, i)->text, number, &separator);
    }
    fsb_json_raw(out, "\n  }\n}\n");
}

bool fsb_is_store_of(const fsmbot_store *store, const fsmbot_behaviour *behaviour) {
    return behaviour && store && store->bytecode == &behaviour->bytecode;
}

static fsmbot_status replace(learner *l, const char *path, fsmbot_diagnostic *error) {
    fsb_reporter quiet = {.env = l->behaviour->env, .file = path};
    quiet.env.log = NULL;
    fsb_document earlier = {0};
    if (fsb_is_plain_file(path) && fsb_document_load(&earlier, &quiet))
        l->earlier = read_variables(&quiet, earlier.root);
    fsb_byte_writer out = {.env = &quiet.env};
    write_learned_values(&out, l);
    const fsmbot_status status = quiet.status == FSMBOT_E_MEMORY
                                     ? fsb_load_status(&quiet, error)
                                     : fsb_replace_file_with(path, &out, error);
    fsb_byte_writer_release(&out);
    fsb_document_release(&earlier, &quiet.env);
    return status;
}

static fsmbot_status save(learner *l, const char *path, fsmbot_diagnostic *error) {
    for (uint32_t slot = 0; slot < l->behaviour->bytecode.cells.count; slot++) {
        const fsmbot_value value = fsb_store_read(l->store, slot);
        const fsmbot_port *port = l->learned_values[slot].port;
        if (is_saved(l, slot) && !(value.type == FSMBOT_NUMBER && value.as.number >= port->min &&
                                   value.as.number <= port->max))
            return fsb_set_error(error, FSMBOT_E_INPUT,
                                 "'%.100s' must be a number from %g to %g, so nothing was saved",
                                 fsb_bytecode_slot_name(&l->behaviour->bytecode, slot), port->min,
                                 port->max);
    }
    return replace(l, path, error);
}

fsmbot_status fsmbot_learning_save(const fsmbot_behaviour *behaviour, const fsmbot_store *store,
                                   const char *path, fsmbot_diagnostic *error) {
    if (!path || !fsb_is_store_of(store, behaviour))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    learner l = {.behaviour = behaviour, .store = store};
    const fsmbot_status status = find_learned_values(&l, &behaviour->env)
                                     ? save(&l, path, error)
                                     : fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    fsb_release(&behaviour->env, l.learned_values);
    return status;
}

static const char *nearest_learned_value(const learner *l, const fsb_reporter *reporter,
                                         fsb_suggestion *suggestion) {
    const fsb_bytecode *bytecode = &l->behaviour->bytecode;
    for (uint32_t slot = 0; slot < bytecode->cells.count && fsb_wants_hints(reporter); slot++)
        if (l->learned_values[slot].port)
            fsb_suggestion_offer(suggestion, fsb_bytecode_slot_name(bytecode, slot));
    return fsb_suggestion_hint(suggestion);
}

// With no learner it can only check that they are numbers.
static void check_variables(const learner *l, fsb_reporter *reporter,
                            const fsb_doc_node *variables) {
    for (uint32_t i = 0; variables && i < variables->count; i++) {
        const fsb_doc_node *name = fsb_key(variables, i), *value = fsb_value(variables, i);
        const uint32_t slot = l ? slot_named(l, name) : FSB_NONE;
        double number;
        if (!fsb_parse_decimal(value->text, &number))
            FSB_ERROR(reporter, value->location, "bad-value", "'%.100s' must be a number",
                      name->text);
        else if (slot != FSB_NONE)
            fsb_check_range(reporter, value->location, name->text, number,
                            l->learned_values[slot].port->min, l->learned_values[slot].port->max);
        else if (l)
            FSB_WARN(reporter, name->location, "unknown-key",
                     "this behaviour does not learn '%.100s', so it is kept and not used%s",
                     name->text,
                     nearest_learned_value(l, reporter, &(fsb_suggestion){.word = name->text}));
    }
}

bool fsb_is_learning_file(const fsb_input *input) {
    return strcmp(fsb_class_of(input->root), LEARNING_CLASS) == 0;
}

void fsb_check_learning_file(fsb_loader *loader, const fsb_input *input) {
    check_variables(NULL, &loader->reporter, read_variables(&loader->reporter, input->root));
}

static bool is_anothers(const learner *l, const fsb_doc_node *variables) {
    for (uint32_t i = 0; i < variables->count; i++)
        if (slot_named(l, fsb_key(variables, i)) != FSB_NONE)
            return false;
    return variables->count > 0;
}

static void set_variables(const learner *l, fsmbot_store *store, const fsb_doc_node *variables) {
    for (uint32_t i = 0; i < variables->count; i++) {
        const uint32_t slot = slot_named(l, fsb_key(variables, i));
        double number;
        if (slot == FSB_NONE || !fsb_parse_decimal(fsb_value(variables, i)->text, &number))
            continue;
        const fsb_node *node = l->learned_values[slot].node;
        // The bounds may have been drawn in since.
        if (FSB_IS(node, fsb_reflex_node))
            number = fsb_clamp(number, number_at(l, node, FSB_MIN_PRIORITY_PORT, -HUGE_VAL),
                               number_at(l, node, FSB_MAX_PRIORITY_PORT, HUGE_VAL));
        fsb_store_write(store, slot, fsmbot_number(number));
    }
}

void fsb_load_learning(fsb_reporter *reporter, const fsmbot_behaviour *behaviour,
                       fsmbot_store *store) {
    learner l = {.behaviour = behaviour, .store = store};
    if (!find_learned_values(&l, &reporter->env)) {
        fsb_check_alloc(reporter, NULL);
        return;
    }
    fsb_document document = {0};
    const fsb_doc_node *variables =
        fsb_document_load(&document, reporter) ? read_variables(reporter, document.root) : NULL;
    if (variables && is_anothers(&l, variables))
        FSB_ERROR(reporter, variables->location, "wrong-file",
                  "this behaviour learns none of these; is the file another behaviour's?");
    else
        check_variables(&l, reporter, variables);
    if (variables && reporter->status == FSMBOT_OK)
        set_variables(&l, store, variables);
    fsb_release(&reporter->env, l.learned_values);
    fsb_document_release(&document, &reporter->env);
}
