#include "script/bytecode.h"

#include <string.h>

const char *fsb_type_name(int32_t type) {
    static const char *const names[] = {"nothing", "a number", "true or false",
                                        "text",    "a point",  "a path"};
    return type <= FSMBOT_PATH   ? names[type]
           : type == FSB_INTEGER ? "a whole number"
                                 : "a value of the host's";
}

const fsmbot_type *fsb_image_type(const fsb_image *image, int32_t id) {
    for (uint32_t i = 0; i < image->types.count; i++)
        if (image->types.items[i]->id == id)
            return image->types.items[i];
    return NULL;
}

const char *fsb_image_type_name(const fsb_image *image, int32_t type) {
    const fsmbot_type *own = fsb_image_type(image, type);
    return own ? own->name : fsb_type_name(type);
}

bool fsb_image_accepts(const fsb_image *image, fsmbot_value value) {
    const fsmbot_type *own = fsb_image_type(image, value.type);
    return own ? value.count % own->item_size == 0 && (value.as.bytes || value.count == 0)
               : fsb_value_is_valid(value);
}

bool fsb_value_is_valid(fsmbot_value value) {
    if (value.type == FSMBOT_TEXT)
        return value.as.text != NULL;
    if (value.type == FSMBOT_PATH)
        return value.count == 0 || (value.as.path && value.count < (1U << 26));
    return value.type >= FSMBOT_UNSET && value.type <= FSMBOT_PATH;
}

const void *fsb_value_blob(const fsmbot_value *value, size_t *size) {
    switch (value->type) {
    case FSMBOT_TEXT: *size = strlen(value->as.text) + 1; return value->as.text;
    case FSMBOT_POINT: *size = sizeof(fsmbot_point); return &value->as.point;
    case FSMBOT_PATH: *size = value->count * sizeof(fsmbot_point); return value->as.path;
    default:
        *size = value->type >= FSMBOT_FIRST_HOST_TYPE ? value->count : 0;
        return *size ? value->as.bytes : NULL;
    }
}

fsb_cell fsb_cell_of(fsmbot_value value, uint32_t offset, bool in_heap) {
    fsb_cell cell = {.type = (uint8_t)value.type, .in_heap = in_heap};
    if (value.type == FSMBOT_NUMBER) {
        cell.as.number = value.as.number;
    } else if (value.type == FSMBOT_BOOL) {
        cell.as.flag = value.as.flag;
    } else {
        cell.as.blob.offset = offset;
        cell.as.blob.count = value.count;
    }
    return cell;
}

fsmbot_value fsb_cell_value(const fsb_cell *cell, const void *blobs) {
    double number;
    if (fsb_cell_number(cell, &number))
        return fsmbot_number(number);
    if (cell->type == FSMBOT_BOOL)
        return fsmbot_bool(cell->as.flag);
    if (cell->type == FSMBOT_UNSET)
        return fsmbot_unset();
    if (cell->type >= FSMBOT_PATH && cell->as.blob.count == 0)
        return (fsmbot_value){.type = cell->type, .as.bytes = NULL};
    const void *blob = (const char *)blobs + cell->as.blob.offset;
    if (cell->type == FSMBOT_TEXT)
        return fsmbot_text(blob);
    if (cell->type == FSMBOT_POINT)
        return fsmbot_point_value(*(const fsmbot_point *)blob);
    return cell->type == FSMBOT_PATH ? fsmbot_path(blob, cell->as.blob.count)
                                     : fsmbot_host_value(cell->type, blob, cell->as.blob.count);
}

uint32_t fsb_image_name(fsb_image *image, fsb_reporter *reporter, const char *text) {
    const uint32_t name = fsb_names_add(&image->names, &reporter->env, text);
    if (name == FSB_NONE)
        fsb_got(reporter, NULL);
    return name;
}

static uint32_t add_slot(fsb_image *image, fsb_reporter *reporter, uint32_t name) {
    uint32_t *slot_name = fsb_got(reporter, FSB_PUSH(&reporter->env, image->slot_names));
    if (!slot_name)
        return FSB_NONE;
    *slot_name = name;
    if (!fsb_got(reporter, FSB_PUSH(&reporter->env, image->cells))) {
        image->slot_names.count--;
        return FSB_NONE;
    }
    return image->cells.count - 1;
}

// The name, for which `name_slots` then has a place.
static uint32_t variable_name(fsb_image *image, fsb_reporter *reporter, const char *name) {
    const uint32_t id = fsb_image_name(image, reporter, name), known = image->name_slots.count;
    if (id == FSB_NONE || id < known)
        return id;
    return fsb_got(reporter, FSB_EXTEND(&reporter->env, image->name_slots, id + 1 - known))
               ? id
               : FSB_NONE;
}

uint32_t fsb_image_variable(fsb_image *image, fsb_reporter *reporter, const char *name) {
    const uint32_t id = variable_name(image, reporter, name);
    if (id == FSB_NONE)
        return FSB_NONE;
    if (image->name_slots.items[id] == 0)
        image->name_slots.items[id] = add_slot(image, reporter, id) + 1;
    return image->name_slots.items[id] - 1;
}

bool fsb_image_alias(fsb_image *image, fsb_reporter *reporter, const char *name, uint32_t slot) {
    const uint32_t id = variable_name(image, reporter, name);
    if (id != FSB_NONE)
        image->name_slots.items[id] = slot + 1;
    return id != FSB_NONE;
}

bool fsb_image_preset(fsb_image *image, fsb_reporter *reporter, uint32_t slot, fsmbot_value value) {
    size_t size;
    const void *blob = fsb_value_blob(&value, &size);
    const uint32_t offset = image->constants.count * (uint32_t)sizeof(double);
    if (size > 0) {
        const size_t words = (size + sizeof(double) - 1) / sizeof(double);
        const bool fits = size < UINT32_MAX - offset - sizeof(double);
        void *copy = fits ? FSB_EXTEND(&reporter->env, image->constants, words) : NULL;
        if (!copy)
            return fsb_got(reporter, NULL);
        memcpy(copy, blob, size);
    }
    const fsb_cell cell = fsb_cell_of(value, offset, false);
    fsb_cell_copy(&image->cells.items[slot], &cell);
    return true;
}

uint32_t fsb_image_constant(fsb_image *image, fsb_reporter *reporter, fsmbot_value value) {
    const uint32_t slot = add_slot(image, reporter, FSB_NONE);
    return slot != FSB_NONE && fsb_image_preset(image, reporter, slot, value) ? slot : FSB_NONE;
}

static bool append_op(fsb_image *image, fsb_reporter *reporter, fsb_op op, fsb_place place) {
    fsb_place *at = fsb_got(reporter, FSB_PUSH(&reporter->env, image->op_places));
    fsb_op *added = at ? fsb_got(reporter, FSB_PUSH(&reporter->env, image->ops)) : NULL;
    if (!added)
        return false;
    *at = place;
    *added = op;
    return true;
}

bool fsb_image_emit(fsb_image *image, fsb_reporter *reporter, fsb_op op, fsb_place place) {
    return (image->ops.count > 0 ||
            append_op(image, reporter, (fsb_op){.code = FSB_OP_END}, FSB_NOWHERE)) &&
           append_op(image, reporter, op, place);
}

uint32_t fsb_image_temporary(fsb_image *image, fsb_reporter *reporter, uint32_t index) {
    if (index < image->temporaries.count)
        return image->temporaries.items[index];
    const uint32_t slot = add_slot(image, reporter, FSB_NONE);
    uint32_t *added =
        slot == FSB_NONE ? NULL : fsb_got(reporter, FSB_PUSH(&reporter->env, image->temporaries));
    if (!added)
        return FSB_NONE;
    *added = slot;
    return slot;
}

uint32_t fsb_image_find(const fsb_image *image, const char *variable) {
    const uint32_t id = fsb_names_find(&image->names, variable);
    return id < image->name_slots.count ? image->name_slots.items[id] - 1 : FSB_NONE;
}

const char *fsb_image_slot_name(const fsb_image *image, uint32_t slot) {
    const uint32_t name = image->slot_names.items[slot];
    return name == FSB_NONE ? "" : fsb_name_text(&image->names, name);
}

fsmbot_value fsb_image_value(const fsb_image *image, uint32_t slot) {
    return fsb_cell_value(&image->cells.items[slot], image->constants.items);
}

void fsb_image_release(fsb_image *image, const fsmbot_env *env) {
    fsb_names_release(&image->names, env);
    fsb_release(env, image->name_slots.items);
    fsb_release(env, image->slot_names.items);
    fsb_release(env, image->cells.items);
    fsb_release(env, image->constants.items);
    fsb_release(env, image->ops.items);
    fsb_release(env, image->op_places.items);
    fsb_release(env, image->temporaries.items);
    fsb_release(env, image->scopes.items);
    fsb_release(env, (void *)image->types.items);
    fsb_release(env, image->enums.items);
}
