// Snapshots hold a behaviour's fingerprint, so how it is made must never change.
#include "builder/builder.h"

#include "base/hash.h"

#include <string.h>

static uint64_t absorb_text(uint64_t hash, const char *text) {
    return fsb_hash_each_byte(fsb_fingerprint_step, hash, text, strlen(text) + 1);
}

static uint64_t absorb_value(uint64_t hash, fsmbot_value value) {
    switch (value.type) {
    case FSMBOT_NUMBER: return fsb_fingerprint_step(hash, fsb_bits_of(value.as.number));
    case FSMBOT_BOOL: return fsb_fingerprint_step(hash, value.as.flag);
    case FSMBOT_TEXT: return absorb_text(hash, value.as.text);
    case FSMBOT_POINT: return fsb_hash_points(fsb_fingerprint_step, hash, &value.as.point, 1);
    case FSMBOT_PATH:
        return fsb_hash_points(fsb_fingerprint_step, hash, value.as.path, value.count);
    default: return hash;
    }
}

void fsb_note_fact(fsmbot_builder *builder, uint32_t rank, const char *key, fsmbot_value value) {
    const uint64_t location = fsb_fingerprint_step(fsb_fingerprint_step(0, builder->open), rank);
    builder->behaviour->fingerprint += absorb_value(absorb_text(location, key), value);
}
