// The parts of a frame that are found by comparing the run with what was written before.
#include "engine/run.h"
#include "map/radar_map.h"
#include "record/frame_writer.h"
#include "record/items.h"

#include <stdio.h>

void fsb_pack_activity(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_context *context = &writer->run->context;
    for (uint32_t node = 0, last = 0; node < context->behaviour->nodes.count; node++) {
        const uint32_t parent = context->nodes[node].parent;
        const bool is_active = (parent == FSB_NONE || writer->is_active[parent]) &&
                               fsmbot_run_is_active(writer->run, node);
        if (is_active != writer->is_active[node]) {
            writer->is_active[node] = is_active;
            fsb_pack_varint(out, node - last);
            last = node;
        }
    }
}

void fsb_pack_echoes(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_senses *senses = writer->run->report.senses;
    const size_t start = out->count;
    for (size_t i = 0; i < senses->robot->sensor_count; i++) {
        const fsmbot_echo *echo = &senses->echoes[i];
        const int64_t fields[FSB_ECHO_FIELDS] = {
            [FSB_ECHO_TIME] = echo->time_ms,
            [FSB_ECHO_X] = fsb_thousandths(echo->beam.from.x),
            [FSB_ECHO_Y] = fsb_thousandths(echo->beam.from.y),
            [FSB_ECHO_YAW] = fsb_thousandths(echo->beam.from.yaw),
            [FSB_ECHO_DISTANCE] = fsb_thousandths(echo->beam.distance),
            [FSB_ECHO_HEAD] = fsb_thousandths(echo->head_angle)};
        fsb_pack_fields(out, writer->echoes[i], fields, FSB_ECHO_FIELDS);
    }
    // Each sensor with no change has taken one byte.
    if (out->count - start == senses->robot->sensor_count)
        out->count = start;
}

typedef struct cell_run {
    size_t written; // The end of the run before.
    size_t first, length;
    int32_t state;
} cell_run;

static void end_run(fsb_byte_writer *out, cell_run *run) {
    if (run->length == 0)
        return;
    fsb_pack_varint(out, run->first - run->written);
    fsb_pack_varint(out, (uint64_t)run->length * 4 + (uint64_t)run->state);
    run->written = run->first + run->length;
}

static void add_cell(fsb_byte_writer *out, cell_run *run, size_t index, int32_t state) {
    if (index != run->first + run->length || state != run->state) {
        end_run(out, run);
        *run = (cell_run){run->written, index, 0, state};
    }
    run->length++;
}

void fsb_pack_cells(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_radar_map *map = writer->run->robot->map;
    const size_t stride = (size_t)map->known.stride, words = stride * (size_t)map->known.height;
    cell_run run = {0};
    for (size_t word = 0; word < words; word++) {
        uint64_t changed = (map->known.words[word] ^ writer->known[word]) |
                           (map->hindered.words[word] ^ writer->hindered[word]);
        if (!changed)
            continue;
        writer->known[word] = map->known.words[word];
        writer->hindered[word] = map->hindered.words[word];
        for (; changed; changed &= changed - 1) {
            const int32_t x = (int32_t)(word % stride) * 64 + fsb_lowest_bit(changed);
            const int32_t y = (int32_t)(word / stride);
            add_cell(out, &run, fsb_map_index(map, x, y), fsmbot_radar_map_cell(map, x, y));
        }
    }
    end_run(out, &run);
}

void fsb_pack_labels(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_radar_map *map = writer->run->robot->map;
    const size_t start = out->count;
    fsb_pack_varint(out, (uint64_t)map->label_count);
    for (int32_t i = 0; i < map->label_count; i++) {
        const fsmbot_label *label = &map->labels[i].label;
        fsb_pack_text(out, label->name);
        fsb_pack_signed(out, fsb_thousandths(label->position.x));
        fsb_pack_signed(out, fsb_thousandths(label->position.y));
        fsb_pack_signed(out, label->seen_ms);
        fsb_pack_signed(out, fsb_thousandths(label->weight));
    }
    const uint64_t hash = fsb_hash_bytes(out->bytes + start, out->count - start, 0);
    if (hash == writer->labels)
        out->count = start;
    writer->labels = hash;
}

// The host's code may not be there when the recording is read.
static void put_as_text(fsb_byte_writer *out, const fsmbot_type *type, fsmbot_value value) {
    char text[128] = "";
    const size_t count = value.count / type->item_size;
    if (count == 1 && type->format)
        type->format(type->data, value.as.bytes, text, sizeof text - 1);
    else if (count == 1)
        snprintf(text, sizeof text, "<%s>", type->name);
    else
        snprintf(text, sizeof text, "<%u of %s>", (unsigned)count, type->name);
    fsb_pack_fixed(out, FSMBOT_TEXT, 1);
    fsb_pack_text(out, text);
}

static void put_variable(fsb_byte_writer *out, const fsmbot_store *store, uint32_t slot,
                         const char *name) {
    const fsmbot_value value = fsb_store_read(store, slot);
    fsb_pack_varint(out, slot);
    fsb_pack_text(out, name);
    const size_t span = out->count;
    if (value.type >= FSMBOT_FIRST_HOST_TYPE)
        put_as_text(out, fsb_bytecode_type(store->bytecode, value.type), value);
    else if (value.type != FSMBOT_UNSET)
        fsb_pack_value(out, store, slot);
    fsb_close_span(out, span);
}

void fsb_pack_variables(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_store *store = &writer->run->context.store;
    for (uint32_t slot = 0; slot < store->cell_count; slot++) {
        const bool is_set = store->cells[slot].type != FSMBOT_UNSET;
        const char *name = is_set ? fsb_variable_name(store, slot) : NULL;
        // A spare slot may come to hold another variable.
        const bool is_spare = slot >= store->bytecode->cells.count;
        const uint64_t hash =
            !name ? 0
                  : fsb_hash_value(store, slot, is_spare ? fsb_hash_value(store, slot - 1, 0) : 0) |
                        1;
        if (hash != writer->variables[slot])
            put_variable(out, store, slot, is_spare || !writer->variables[slot] ? name : NULL);
        writer->variables[slot] = hash;
    }
}
