#include "load/behaviour/parameter_file.h"
#include "actions/standard/nodes.h"

#include "builder/tree_builder.h"
#include "load/text/input.h"
#include "load/text/section.h"

typedef struct flattener {
    fsb_reporter *reporter;
    fsb_bytes lines, key;
    bool has_failed;
} flattener;

static void append(flattener *f, fsb_bytes *bytes, const char *text, size_t length) {
    f->has_failed = !fsb_add_bytes(f->reporter, bytes, text, length) || f->has_failed;
}

static void append_escaped(flattener *f, fsb_bytes *bytes, const char *text) {
    for (; *text; text++)
        if (*text == '\n' || *text == '\\')
            append(f, bytes, *text == '\n' ? "\\n" : "\\\\", 2);
        else
            append(f, bytes, text, 1);
}

static bool is_list_of_scalars(const fsb_doc_node *node) {
    for (uint32_t i = 0; node->kind == FSB_LIST && i < node->count; i++)
        if (fsb_item(node, i)->kind != FSB_SCALAR)
            return false;
    return node->kind == FSB_LIST;
}

static void flatten(flattener *f, const fsb_doc_node *node) {
    if (node->kind == FSB_SCALAR || is_list_of_scalars(node)) {
        // Each line repeats the keys above it.
        f->has_failed =
            !fsb_spend_values(f->reporter, node->location, fsb_values_in_text(f->key.count));
        append(f, &f->lines, f->key.items, f->key.count);
        append(f, &f->lines, "=", 1);
        append_escaped(f, &f->lines, node->text);
        for (uint32_t i = 0; node->kind == FSB_LIST && i < node->count; i++) {
            append(f, &f->lines, ";", i > 0);
            append_escaped(f, &f->lines, fsb_item(node, i)->text);
        }
        append(f, &f->lines, "\n", 1);
        return;
    }
    const uint32_t outer = f->key.count;
    for (uint32_t i = 0; i < node->count && !f->has_failed; i++) {
        char index[16];
        snprintf(index, sizeof index, "%u", (unsigned)i);
        append(f, &f->key, ".", outer > 0);
        append_escaped(f, &f->key, node->kind == FSB_LIST ? index : fsb_key(node, i)->text);
        flatten(f, node->kind == FSB_LIST ? fsb_item(node, i) : fsb_value(node, i));
        f->key.count = outer;
    }
}

bool fsb_find_in_libraries(const fsb_reporter *reporter, const char *name,
                           char found[FSB_PATH_SIZE]) {
    for (const char *const *library = reporter->loader->options.libraries; library && *library;
         library++) {
        char inside[FSB_PATH_SIZE];
        if (snprintf(inside, sizeof inside, "%s/", *library) < FSB_PATH_SIZE &&
            fsb_find_from(reporter, found, name, inside, 0))
            return true;
    }
    return fsb_find_beside(reporter, found, name);
}

static void read_file(fsmbot_builder *builder, const char *path, const char *name) {
    fsb_reporter *reporter = &builder->reporter;
    flattener f = {.reporter = reporter};
    fsb_document document;
    reporter->file = path;
    if (fsb_document_load(&document, reporter) &&
        fsb_is_kind(reporter, document.root, FSB_MAPPING, "the parameters"))
        flatten(&f, document.root);
    fsb_return_to_file(builder, builder->file);
    append(&f, &f.lines, "", 1);
    if (!fsb_is_out_of_memory(builder)) {
        fsb_note_fact(builder, 1, name, fsmbot_text(f.lines.items));
        fsb_bind_port(builder, FSB_LOADED_NAME_PORT, fsmbot_text(name));
        fsb_bind_port(builder, FSB_LOADED_TEXT_PORT, fsmbot_text(f.lines.items));
    }
    fsb_document_release(&document, &reporter->env);
    fsb_release(&reporter->env, f.lines.items);
    fsb_release(&reporter->env, f.key.items);
}

void fsb_read_parameter_file(fsmbot_builder *builder) {
    const uint32_t slot =
        fsb_is_out_of_memory(builder)
            ? FSB_NONE
            : fsb_port_slot(builder->behaviour, fsb_open_node(builder), FSB_CONFIG_NAME_PORT);
    if (slot == FSB_NONE)
        return;
    const fsmbot_value given = fsb_bytecode_value(&builder->behaviour->bytecode, slot);
    char name[FSB_PATH_SIZE], path[FSB_PATH_SIZE];
    snprintf(name, sizeof name, "%s", given.type == FSMBOT_TEXT ? given.as.text : "");
    if (!name[0])
        FSB_WARN(
            &builder->reporter, builder->location, "missing-file",
            "'config_file_name' is not known at load, when files are read, so this node will fail");
    else if (!fsb_find_in_libraries(&builder->reporter, name, path))
        FSB_WARN(&builder->reporter, builder->location, "missing-file",
                 "cannot find '%.200s' in a library or beside this file, so this node will fail",
                 name);
    else
        read_file(builder, path, name);
}
