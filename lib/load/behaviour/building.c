#include "load/behaviour/building.h"

#include "base/assert.h"
#include "engine/machine.h"
#include "load/behaviour/regex.h"

#include <fsmbot/tree.h>
#include <string.h>

enum { MAX_FILE_DEPTH = 16 };

#define BYTES(array) ((uint64_t)(array).count * sizeof *(array).items)

static uint64_t bytes_of_names(const fsb_names *names) {
    return BYTES(names->text) + BYTES(names->entries) + names->bucket_count * sizeof(uint32_t);
}

static uint64_t bytes_built(const fsmbot_builder *builder) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_bytecode *bytecode = &behaviour->bytecode;
    return bytes_of_names(&bytecode->names) + BYTES(bytecode->name_slots) +
           BYTES(bytecode->slot_names) + BYTES(bytecode->cells) + BYTES(bytecode->constants) +
           BYTES(bytecode->ops) + BYTES(bytecode->op_locations) + BYTES(bytecode->scopes) +
           BYTES(behaviour->nodes) + BYTES(behaviour->port_slots) + BYTES(behaviour->transitions) +
           BYTES(behaviour->hooks) + behaviour->state_bytes + builder->block_bytes +
           BYTES(builder->nodes) + BYTES(builder->transitions) + BYTES(builder->words) +
           BYTES(builder->facts) + BYTES(builder->key_uses);
}

static fsmbot_status match(void *data, const char *pattern, const char *signal, char *why,
                           size_t capacity) {
    const fsb_loader *loader = data;
    FSB_ASSERT(loader->regex);
    return fsb_regex_match(loader->regex, pattern, signal, why, capacity);
}

fsmbot_builder *fsb_loader_open_builder(fsb_loader *loader) {
    fsb_reporter *reporter = &loader->reporter;
    const fsmbot_builder_config config = {sizeof config, reporter->file, reporter->strict, match,
                                          loader};
    fsmbot_builder *builder;
    if (fsmbot_tree_builder_new(&config, &reporter->env, &builder, NULL) != FSMBOT_OK)
        return fsb_check_alloc(reporter, NULL);
    builder->reporter.loader = loader;
    builder->reporter.forgives_slips = reporter->forgives_slips;
    if (!loader->budget.builder) {
        loader->budget.builder = builder;
        loader->budget.measure = bytes_built;
    }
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
    fsb_regex regex = {.env = loader->reporter.env, .budget = &loader->budget};
    loader->regex = &regex;
    fsb_loader_absorb(loader, fsmbot_builder_finish(builder, &behaviour, &error), &error);
    loader->regex = NULL;
    fsb_regex_release(&regex);
    if (loader->reporter.status == FSMBOT_OK)
        return behaviour;
    fsmbot_behaviour_free(behaviour);
    return NULL;
}

// The file's own would take their place.
static void refuse_settings_beside_file(fsmbot_builder *builder) {
    const fsb_node *machine = fsb_open_node(builder);
    for (size_t port = FSB_ENTRY_PORT; port <= FSB_EXIT_FIRST_PORT; port++) {
        const uint32_t slot = fsb_port_slot(builder->behaviour, machine, port);
        if (slot != FSB_NONE && builder->facts.items[slot].is_given)
            FSB_ERROR(&builder->reporter, builder->facts.items[slot].given_at, "bad-value",
                      "'%s' does not go with 'file', whose flow has its own",
                      machine->action->ports[port].name);
    }
}

static void fill_from_file(fsb_loader *loader, fsmbot_builder *builder, const char *path,
                           const char *id) {
    const uint16_t outer = builder->file;
    const bool was_repeating = loader->budget.is_repeating;
    const uint32_t known_files = builder->behaviour->files.count;
    if (fsb_is_machine(fsb_open_node(builder)))
        refuse_settings_beside_file(builder);
    loader->nested_files++;
    fsb_enter_file(builder, path);
    loader->budget.is_repeating = was_repeating || builder->file < known_files;
    const fsb_file_format *format = loader->formats;
    while (!format->can_fill || !format->can_fill(builder)) {
        format++;
        FSB_ASSERT(format < loader->formats + loader->format_count);
    }
    format->fill(loader, builder, id);
    fsb_return_to_file(builder, outer);
    loader->nested_files--;
    loader->budget.is_repeating = was_repeating;
    builder->is_overgrown = builder->is_overgrown || fsb_is_overspent(&loader->budget);
}

void fsb_read_nested_file(fsb_loader *loader, fsmbot_builder *builder, const char *name,
                          const char *id) {
    char path[FSB_PATH_SIZE];
    const uint32_t node = builder->open;
    if (!*name) {
        FSB_ERROR(&builder->reporter, builder->location, "missing-key", "%s needs 'file'",
                  fsb_open_node(builder)->action->name);
    } else if (!fsb_find_beside(&builder->reporter, path, name)) {
        FSB_ERROR(&builder->reporter, builder->location, "file",
                  "cannot find '%.200s' from this file's folder", name);
    } else if (loader->nested_files == MAX_FILE_DEPTH) {
        FSB_ERROR(&builder->reporter, builder->location, "recursion",
                  "'%.200s' uses itself, or files are nested more than %d deep", name,
                  MAX_FILE_DEPTH);
        builder->is_overgrown = true;
    } else {
        fill_from_file(loader, builder, path, id);
    }
    builder->nodes.items[node].is_unread =
        builder->reporter.status != FSMBOT_OK && !builder->nodes.items[node].first_child;
}

void fsb_add_placeholder(fsmbot_builder *builder) {
    fsb_begin_node(builder, &fsb_unknown_action, "");
    fsmbot_builder_end(builder);
}

bool fsb_is_one_of(const char *word, const char *const *words) {
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

const char *const fsb_document_extensions[] = {".json", ".yml", ".yaml", NULL};

bool fsb_is_document_path(const char *path) {
    for (const char *const *extension = fsb_document_extensions; *extension; extension++)
        if (fsb_has_extension(path, *extension))
            return true;
    return false;
}
