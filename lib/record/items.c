#include "record/items.h"

#include "base/assert.h"
#include "engine/run.h"

enum { HAS_SPAN = 0x80 };

// What a word is compared with. A reading's pose is mostly the odometry's latest.
static uint64_t *expected_words(fsb_item_memory *memory, uint32_t kind) {
    if (kind == FSB_ITEM_RANGE && memory->words[kind][7])
        memcpy(&memory->words[kind][1], &memory->words[FSB_ITEM_ODOMETRY][1], 3 * sizeof(uint64_t));
    return memory->words[kind];
}

void fsb_pack_item(fsb_byte_writer *out, fsb_item_memory *memory, const fsb_item *item,
                   bool has_span) {
    FSB_ASSERT(item->kind < FSB_ITEM_KINDS);
    uint64_t *last = expected_words(memory, item->kind);
    uint32_t changed = 0;
    for (int i = 0; i < FSB_ITEM_WORDS; i++)
        changed |= (uint32_t)(item->words[i] != last[i]) << i;
    fsb_pack_fixed(out, item->kind | (has_span ? HAS_SPAN : 0), 1);
    fsb_pack_varint(out, changed);
    for (int i = 0; changed >> i; i++) {
        if (changed >> i & 1)
            fsb_pack_varint(out, item->words[i] ^ last[i]);
        last[i] = item->words[i];
    }
}

void fsb_pack_text_item(fsb_byte_writer *out, fsb_item_memory *memory, const fsb_item *item,
                        const char *text) {
    fsb_pack_item(out, memory, item, text != NULL);
    if (!text)
        return;
    const size_t span = out->count;
    fsb_pack_text(out, text);
    fsb_close_span(out, span);
}

void fsb_unpack_item(fsb_byte_reader *in, fsb_item_memory *memory, fsb_item *item) {
    const uint32_t tag = (uint32_t)fsb_unpack_fixed(in, 1);
    item->kind = tag & ~(uint32_t)HAS_SPAN;
    uint64_t *last = expected_words(memory, item->kind);
    const uint32_t changed = fsb_unpack_index(in, 1 << FSB_ITEM_WORDS);
    for (int i = 0; changed >> i; i++)
        if (changed >> i & 1)
            last[i] ^= fsb_unpack_varint(in);
    memcpy(item->words, last, sizeof item->words);
    item->span = tag & HAS_SPAN ? fsb_unpack_span(in) : (fsb_byte_reader){0};
}

void fsb_describe_outcome(const fsmbot_run *run, fsmbot_status status,
                          uint64_t words[FSB_ITEM_WORDS]) {
    const fsmbot_command *command = &run->robot->motors.sent;
    const bool by_wheels = command->drive == FSMBOT_DRIVE_WHEELS;
    // Adding zero takes the sign from a zero.
    words[FSB_OUTCOME_FIRST] = fsb_bits_of((by_wheels ? command->left : command->heading) + 0.0);
    words[FSB_OUTCOME_SECOND] = fsb_bits_of((by_wheels ? command->right : command->speed) + 0.0);
    words[FSB_OUTCOME_HEAD] = fsb_bits_of(command->head_angle + 0.0);
    words[FSB_OUTCOME_DRIVE] = (uint64_t)command->drive;
    words[FSB_OUTCOME_SIGNAL] = (uint32_t)(run->context.signal + 1);
    words[FSB_OUTCOME_STATE] = (uint64_t)run->report.state;
    words[FSB_OUTCOME_NEXT_STATE] = (uint64_t)run->report.next_state;
    words[FSB_OUTCOME_STATUS] = (uint64_t)status;
    words[FSB_OUTCOME_RESULT] = (uint64_t)run->report.outcome + 1;
}

const char *fsb_variable_name(const fsmbot_store *store, uint32_t slot) {
    const uint32_t known = store->bytecode->cells.count;
    if (slot < known)
        return store->bytecode->slot_names.items[slot] == FSB_NONE
                   ? NULL
                   : fsb_bytecode_slot_name(store->bytecode, slot);
    return (slot - known) % 2 && store->cells[slot - 1].type == FSMBOT_TEXT
               ? fsb_store_read(store, slot - 1).as.text
               : NULL;
}

static void put_points(fsb_byte_writer *out, const fsmbot_point *points, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        fsb_pack_fixed(out, fsb_bits_of(points[i].x), 8);
        fsb_pack_fixed(out, fsb_bits_of(points[i].y), 8);
    }
}

// CPUs differ in the NaN that they make.
static uint64_t plain_bits(double number) {
    return isnan(number) ? 0x7ff8000000000000U : fsb_bits_of(number);
}

static void put_host_value(fsb_byte_writer *out, const fsmbot_type *type, fsmbot_value value) {
    fsb_pack_varint(out, value.count);
    uint8_t *room = value.count > 0 ? fsb_pack_room(out, value.count) : NULL;
    if (room && type->retain)
        memset(room, 0, value.count);
    else if (room)
        memcpy(room, value.as.bytes, value.count);
}

void fsb_pack_value(fsb_byte_writer *out, const fsmbot_store *store, uint32_t slot) {
    const fsb_cell *cell = &store->cells[slot];
    const fsmbot_value value = fsb_store_read(store, slot);
    fsb_pack_fixed(out, cell->type, 1);
    switch (cell->type) {
    case FSMBOT_UNSET: break;
    case FSMBOT_NUMBER: fsb_pack_fixed(out, fsb_bits_of(value.as.number), 8); break;
    case FSB_INTEGER: fsb_pack_signed(out, cell->as.integer); break;
    case FSMBOT_BOOL: fsb_pack_varint(out, value.as.flag); break;
    case FSMBOT_TEXT: fsb_pack_text(out, value.as.text); break;
    case FSMBOT_POINT: put_points(out, &value.as.point, 1); break;
    case FSMBOT_PATH:
        fsb_pack_varint(out, value.count);
        put_points(out, value.as.path, value.count);
        break;
    case FSMBOT_POSE:
    case FSMBOT_POSES:
        fsb_pack_varint(out, value.count);
        for (size_t i = 0; i < 3 * (size_t)value.count; i++)
            fsb_pack_fixed(out, plain_bits(((const double *)value.as.bytes)[i]), 8);
        break;
    default: put_host_value(out, fsb_bytecode_type(store->bytecode, value.type), value);
    }
}

static fsmbot_point take_point(fsb_byte_reader *in) {
    const double x = fsb_number_of(fsb_unpack_fixed(in, 8));
    return (fsmbot_point){x, fsb_number_of(fsb_unpack_fixed(in, 8))};
}

static fsmbot_value take_path(fsb_byte_reader *in, fsb_byte_writer *room) {
    const uint32_t count = fsb_unpack_index(in, in->left / 16 + 1);
    fsmbot_point *points = (void *)fsb_pack_room(room, count * sizeof *points);
    for (uint32_t i = 0; points && i < count; i++)
        points[i] = take_point(in);
    return points ? fsmbot_path(points, count) : fsmbot_unset();
}

static fsmbot_value take_poses(fsb_byte_reader *in, fsb_byte_writer *room, int32_t type) {
    const uint32_t count = fsb_unpack_index(in, in->left / sizeof(fsmbot_pose) + 1);
    double *numbers = (void *)fsb_pack_room(room, count * sizeof(fsmbot_pose));
    for (size_t i = 0; numbers && i < 3 * (size_t)count; i++)
        numbers[i] = fsb_number_of(fsb_unpack_fixed(in, 8));
    return fsb_expect(in, type == FSMBOT_POSES || count == 1) && numbers
               ? (fsmbot_value){type, count, {.bytes = numbers}}
               : fsmbot_unset();
}

fsb_unpacked_value fsb_unpack_value(fsb_byte_reader *in, fsb_byte_writer *room) {
    const int32_t type = (int32_t)fsb_unpack_fixed(in, 1);
    fsb_unpacked_value taken = {.is_integer = type == FSB_INTEGER};
    switch (type) {
    case FSMBOT_UNSET: break;
    case FSMBOT_NUMBER: taken.value = fsmbot_number(fsb_number_of(fsb_unpack_fixed(in, 8))); break;
    case FSB_INTEGER:
        taken.integer = fsb_unpack_signed(in);
        taken.value = fsmbot_number((double)taken.integer);
        break;
    case FSMBOT_BOOL: taken.value = fsmbot_bool(fsb_unpack_varint(in) != 0); break;
    case FSMBOT_TEXT: taken.value = fsmbot_text(fsb_unpack_text(in)); break;
    case FSMBOT_POINT: taken.value = fsmbot_point_value(take_point(in)); break;
    case FSMBOT_PATH: taken.value = take_path(in, room); break;
    case FSMBOT_POSE:
    case FSMBOT_POSES: taken.value = take_poses(in, room, type); break;
    default: {
        const fsb_byte_reader bytes = fsb_unpack_span(in);
        if (fsb_expect(in, type >= FSMBOT_FIRST_HOST_TYPE && bytes.left <= UINT32_MAX))
            taken.value = fsmbot_host_value(type, bytes.at, bytes.left);
    }
    }
    return taken;
}

uint64_t fsb_hash_value(const fsmbot_store *store, uint32_t slot, uint64_t hash) {
    const fsmbot_value value = fsb_store_read(store, slot);
    hash = fsb_recording_step(hash, (uint64_t)value.type);
    switch (value.type) {
    case FSMBOT_UNSET: return hash;
    case FSMBOT_NUMBER:
        // CPUs differ in the NaN that they make.
        return fsb_recording_step(hash, isnan(value.as.number) ? 1 : fsb_bits_of(value.as.number));
    case FSMBOT_BOOL: return fsb_recording_step(hash, value.as.flag);
    case FSMBOT_TEXT: return fsb_hash_bytes(value.as.text, strlen(value.as.text), hash);
    case FSMBOT_POINT: return fsb_hash_points(fsb_recording_step, hash, &value.as.point, 1);
    case FSMBOT_PATH: return fsb_hash_points(fsb_recording_step, hash, value.as.path, value.count);
    case FSMBOT_POSE:
    case FSMBOT_POSES:
        for (size_t i = 0; i < 3 * (size_t)value.count; i++)
            hash = fsb_recording_step(hash, plain_bits(((const double *)value.as.bytes)[i]));
        return hash;
    default: return fsb_hash_bytes(value.as.bytes, value.count, hash);
    }
}
