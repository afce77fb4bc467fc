#include "base/bytes.h"

#include "base/assert.h"

enum { MAX_VARINT_LENGTH = 10, MIN_CAPACITY = 256 };

static bool grow(fsb_byte_writer *out, size_t size) {
    if (!out->env || size > SIZE_MAX / 4 - out->count)
        return false;
    const size_t capacity = out->count * 2 + size + MIN_CAPACITY;
    uint8_t *bytes = fsb_reserve(out->env, capacity, 1);
    if (!bytes)
        return false;
    if (out->bytes)
        memcpy(bytes, out->bytes, out->count);
    fsb_release(out->env, out->bytes);
    out->bytes = bytes;
    out->capacity = capacity;
    return true;
}

uint8_t *fsb_pack_room(fsb_byte_writer *out, size_t size) {
    FSB_ASSERT(out->count <= out->capacity);
    if (out->has_failed ||
        ((!out->bytes || size > out->capacity - out->count) && !grow(out, size))) {
        out->has_failed = true;
        return NULL;
    }
    out->count += size;
    return out->bytes + out->count - size;
}

void fsb_pack_bytes(fsb_byte_writer *out, const void *bytes, size_t size) {
    uint8_t *room = size > 0 ? fsb_pack_room(out, size) : NULL;
    if (room)
        memcpy(room, bytes, size);
}

void fsb_pack_fixed(fsb_byte_writer *out, uint64_t value, size_t size) {
    uint8_t *room = fsb_pack_room(out, size);
    for (size_t i = 0; room && i < size; i++, value >>= 8)
        room[i] = (uint8_t)value;
}

static size_t spell_varint(uint8_t bytes[MAX_VARINT_LENGTH], uint64_t value) {
    size_t count = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[count++] = (uint8_t)(value | 0x80);
    bytes[count] = (uint8_t)value;
    return count + 1;
}

void fsb_pack_varint(fsb_byte_writer *out, uint64_t value) {
    uint8_t bytes[MAX_VARINT_LENGTH];
    if (out->capacity - out->count >= MAX_VARINT_LENGTH)
        out->count += spell_varint(out->bytes + out->count, value);
    else
        fsb_pack_bytes(out, bytes, spell_varint(bytes, value));
}

void fsb_pack_signed(fsb_byte_writer *out, int64_t value) {
    fsb_pack_varint(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void fsb_pack_text(fsb_byte_writer *out, const char *text) {
    fsb_pack_bytes(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

void fsb_close_span(fsb_byte_writer *out, size_t start) {
    uint8_t bytes[MAX_VARINT_LENGTH];
    FSB_ASSERT(start <= out->count);
    const size_t length = out->count - start, size = spell_varint(bytes, length);
    if (!fsb_pack_room(out, size))
        return;
    memmove(out->bytes + start + size, out->bytes + start, length);
    memcpy(out->bytes + start, bytes, size);
}

void fsb_byte_writer_release(fsb_byte_writer *out) {
    if (out->env)
        fsb_release(out->env, out->bytes);
    *out = (fsb_byte_writer){.env = out->env};
}

fsb_byte_reader fsb_unpack_bytes(fsb_byte_reader *in, uint64_t size) {
    if (!fsb_expect(in, size <= in->left))
        return *in;
    const fsb_byte_reader part = {in->at, (size_t)size, false};
    if (size > 0)
        in->at += size;
    in->left -= (size_t)size;
    return part;
}

uint64_t fsb_unpack_fixed(fsb_byte_reader *in, size_t size) {
    FSB_ASSERT(size <= sizeof(uint64_t));
    const fsb_byte_reader part = fsb_unpack_bytes(in, size);
    uint64_t value = 0;
    for (size_t i = part.left; i > 0; i--)
        value = value << 8 | part.at[i - 1];
    return value;
}

uint64_t fsb_unpack_varint(fsb_byte_reader *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->left > 0; shift += 7) {
        const uint8_t byte = *in->at++;
        in->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return fsb_expect(in, false);
}

int64_t fsb_unpack_signed(fsb_byte_reader *in) {
    const uint64_t folded = fsb_unpack_varint(in);
    return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

uint32_t fsb_unpack_index(fsb_byte_reader *in, size_t limit) {
    const uint64_t value = fsb_unpack_varint(in);
    return fsb_expect(in, value < limit && value < UINT32_MAX) ? (uint32_t)value : 0;
}

uint32_t fsb_unpack_count(fsb_byte_reader *in) {
    return fsb_unpack_index(in, in->left);
}

const char *fsb_unpack_text(fsb_byte_reader *in) {
    const uint8_t *end = in->left > 0 ? memchr(in->at, 0, in->left) : NULL;
    if (!fsb_expect(in, end != NULL))
        return "";
    return (const char *)fsb_unpack_bytes(in, (size_t)(end - in->at) + 1).at;
}

fsb_byte_reader fsb_unpack_span(fsb_byte_reader *in) {
    const uint64_t size = fsb_unpack_varint(in);
    return fsb_unpack_bytes(in, size);
}
