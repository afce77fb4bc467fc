#include "script/bytecode.h"

#include "base/assert.h"

#include <math.h>
#include <string.h>

const char *fsb_type_name(int32_t type) {
    static const char *const names[] = {"nothing", "a number", "true or false", "text",
                                        "a point", "a path",   "a pose",        "a list of poses"};
    return type <= FSB_LAST_PLAIN_TYPE ? names[type]
           : type == FSB_INTEGER       ? "a whole number"
                                       : "a value of the host's";
}

const fsmbot_type *fsb_bytecode_type(const fsb_bytecode *bytecode, int32_t id) {
    for (uint32_t i = 0; i < bytecode->types.count; i++)
        if (bytecode->types.items[i]->id == id)
            return bytecode->types.items[i];
    return NULL;
}

const char *fsb_bytecode_type_name(const fsb_bytecode *bytecode, int32_t type) {
    const fsmbot_type *own = fsb_bytecode_type(bytecode, type);
    return own ? own->name : fsb_type_name(type);
}

bool fsb_bytecode_accepts(const fsb_bytecode *bytecode, fsmbot_value value) {
    const fsmbot_type *own = fsb_bytecode_type(bytecode, value.type);
    return own ? value.count % own->item_size == 0 && (value.as.bytes || value.count == 0)
               : fsb_value_is_valid(value);
}

bool fsb_value_is_valid(fsmbot_value value) {
    if (value.type == FSMBOT_TEXT)
        return value.as.text != NULL;
    if (value.type == FSMBOT_POSE)
        return value.count == 1 && value.as.pose;
    if (fsb_types_agree(value.type, FSMBOT_PATH))
        return value.count == 0 || (value.as.path && value.count < (1U << 26));
    return value.type >= FSMBOT_UNSET && value.type <= FSMBOT_PATH;
}

fsmbot_pose fsmbot_value_pose(fsmbot_value value, uint32_t index) {
    if (value.type == FSMBOT_POINT && index == 0)
        return (fsmbot_pose){value.as.point.x, value.as.point.y, NAN};
    if (value.type < FSMBOT_PATH || value.type > FSMBOT_POSES || index >= value.count ||
        !value.as.bytes)
        return (fsmbot_pose){NAN, NAN, NAN};
    const double *numbers = value.as.bytes;
    return (fsmbot_pose){numbers[2 * (size_t)index], numbers[2 * (size_t)index + 1],
                         value.type == FSMBOT_PATH ? NAN
                                                   : numbers[2 * (size_t)value.count + index]};
}

const void *fsb_value_blob(const fsmbot_value *value, size_t *size) {
    switch (value->type) {
    case FSMBOT_TEXT: *size = strlen(value->as.text) + 1; return value->as.text;
    case FSMBOT_POINT: *size = sizeof(fsmbot_point); return &value->as.point;
    case FSMBOT_PATH: *size = value->count * sizeof(fsmbot_point); return value->as.path;
    case FSMBOT_POSE:
    case FSMBOT_POSES: *size = value->count * sizeof(fsmbot_pose); return value->as.bytes;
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

uint32_t fsb_bytecode_name(fsb_bytecode *bytecode, fsb_reporter *reporter, const char *text) {
    const uint32_t name = fsb_names_add(&bytecode->names, &reporter->env, text);
    if (name == FSB_NONE)
        fsb_check_alloc(reporter, NULL);
    return name;
}

static uint32_t add_slot(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t name) {
    uint32_t *slot_name = fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->slot_names));
    if (!slot_name)
        return FSB_NONE;
    *slot_name = name;
    if (!fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->cells))) {
        bytecode->slot_names.count--;
        return FSB_NONE;
    }
    return bytecode->cells.count - 1;
}

// The name, for which `name_slots` then has a place.
static uint32_t variable_name(fsb_bytecode *bytecode, fsb_reporter *reporter, const char *name) {
    const uint32_t id = fsb_bytecode_name(bytecode, reporter, name),
                   known = bytecode->name_slots.count;
    if (id == FSB_NONE || id < known)
        return id;
    return fsb_check_alloc(reporter,
                           FSB_EXTEND(&reporter->env, bytecode->name_slots, id + 1 - known))
               ? id
               : FSB_NONE;
}

uint32_t fsb_bytecode_variable(fsb_bytecode *bytecode, fsb_reporter *reporter, const char *name) {
    const uint32_t id = variable_name(bytecode, reporter, name);
    if (id == FSB_NONE)
        return FSB_NONE;
    if (bytecode->name_slots.items[id] == 0)
        bytecode->name_slots.items[id] = add_slot(bytecode, reporter, id) + 1;
    return bytecode->name_slots.items[id] - 1;
}

bool fsb_bytecode_alias(fsb_bytecode *bytecode, fsb_reporter *reporter, const char *name,
                        uint32_t slot) {
    const uint32_t id = variable_name(bytecode, reporter, name);
    if (id != FSB_NONE)
        bytecode->name_slots.items[id] = slot + 1;
    return id != FSB_NONE;
}

bool fsb_bytecode_preset(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t slot,
                         fsmbot_value value) {
    FSB_ASSERT(slot < bytecode->cells.count);
    size_t size;
    const void *blob = fsb_value_blob(&value, &size);
    const uint32_t offset = bytecode->constants.count * (uint32_t)sizeof(double);
    if (size > 0) {
        const size_t words = (size + sizeof(double) - 1) / sizeof(double);
        const bool fits = size < UINT32_MAX - offset - sizeof(double);
        void *copy = fits ? FSB_EXTEND(&reporter->env, bytecode->constants, words) : NULL;
        if (!copy)
            return fsb_check_alloc(reporter, NULL);
        memcpy(copy, blob, size);
    }
    const fsb_cell cell = fsb_cell_of(value, offset, false);
    fsb_cell_copy(&bytecode->cells.items[slot], &cell);
    return true;
}

uint32_t fsb_bytecode_constant(fsb_bytecode *bytecode, fsb_reporter *reporter, fsmbot_value value) {
    const uint32_t slot = add_slot(bytecode, reporter, FSB_NONE);
    return slot != FSB_NONE && fsb_bytecode_preset(bytecode, reporter, slot, value) ? slot
                                                                                    : FSB_NONE;
}

static bool append_op(fsb_bytecode *bytecode, fsb_reporter *reporter, fsb_op op,
                      fsb_location location) {
    fsb_location *at = fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->op_locations));
    fsb_op *added = at ? fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->ops)) : NULL;
    if (!added)
        return false;
    *at = location;
    *added = op;
    return true;
}

bool fsb_bytecode_emit(fsb_bytecode *bytecode, fsb_reporter *reporter, fsb_op op,
                       fsb_location location) {
    return (bytecode->ops.count > 0 ||
            append_op(bytecode, reporter, (fsb_op){.code = FSB_OP_END}, FSB_NOWHERE)) &&
           append_op(bytecode, reporter, op, location);
}

uint32_t fsb_bytecode_temporary(fsb_bytecode *bytecode, fsb_reporter *reporter, uint32_t index) {
    if (index < bytecode->temporaries.count)
        return bytecode->temporaries.items[index];
    FSB_ASSERT(index == bytecode->temporaries.count || reporter->status == FSMBOT_E_MEMORY);
    const uint32_t slot = add_slot(bytecode, reporter, FSB_NONE);
    uint32_t *added =
        slot == FSB_NONE
            ? NULL
            : fsb_check_alloc(reporter, FSB_PUSH(&reporter->env, bytecode->temporaries));
    if (!added)
        return FSB_NONE;
    *added = slot;
    return slot;
}

uint32_t fsb_bytecode_find(const fsb_bytecode *bytecode, const char *variable) {
    const uint32_t id = fsb_names_find(&bytecode->names, variable);
    return id < bytecode->name_slots.count ? bytecode->name_slots.items[id] - 1 : FSB_NONE;
}

const char *fsb_bytecode_slot_name(const fsb_bytecode *bytecode, uint32_t slot) {
    const uint32_t name = bytecode->slot_names.items[slot];
    return name == FSB_NONE ? "" : fsb_name_text(&bytecode->names, name);
}

fsmbot_value fsb_bytecode_value(const fsb_bytecode *bytecode, uint32_t slot) {
    return fsb_cell_value(&bytecode->cells.items[slot], bytecode->constants.items);
}

bool fsb_bytecode_is_same(const fsb_bytecode *bytecode, uint32_t first, uint32_t second) {
    if (bytecode->slot_names.items[first] != FSB_NONE ||
        bytecode->slot_names.items[second] != FSB_NONE)
        return first == second;
    const fsmbot_value a = fsb_bytecode_value(bytecode, first),
                       b = fsb_bytecode_value(bytecode, second);
    if (a.type != b.type)
        return false;
    switch (a.type) {
    case FSMBOT_UNSET: return true;
    case FSMBOT_NUMBER: return a.as.number == b.as.number;
    case FSMBOT_BOOL: return a.as.flag == b.as.flag;
    case FSMBOT_TEXT: return strcmp(a.as.text, b.as.text) == 0;
    default: return false;
    }
}

void fsb_bytecode_release(fsb_bytecode *bytecode, const fsmbot_env *env) {
    fsb_names_release(&bytecode->names, env);
    fsb_release(env, bytecode->name_slots.items);
    fsb_release(env, bytecode->slot_names.items);
    fsb_release(env, bytecode->cells.items);
    fsb_release(env, bytecode->constants.items);
    fsb_release(env, bytecode->ops.items);
    fsb_release(env, bytecode->op_locations.items);
    fsb_release(env, bytecode->temporaries.items);
    fsb_release(env, bytecode->scopes.items);
    fsb_release(env, (void *)bytecode->types.items);
    fsb_release(env, bytecode->enums.items);
}
