// Snapshots hold a behaviour's fingerprint, so how it is made must never change.
#include "builder/builder.h"

#include "base/maths.h"

#include <string.h>

static uint64_t absorb(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash ^ word) + 1;
}

static uint64_t absorb_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = absorb(hash, (uint8_t)*text);
    return absorb(hash, 0);
}

static uint64_t absorb_number(uint64_t hash, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return absorb(hash, bits);
}

static uint64_t absorb_value(uint64_t hash, fsmbot_value value) {
    switch (value.type) {
    case FSMBOT_NUMBER: return absorb_number(hash, value.as.number);
    case FSMBOT_BOOL: return absorb(hash, value.as.flag);
    case FSMBOT_TEXT: return absorb_text(hash, value.as.text);
    case FSMBOT_POINT:
        return absorb_number(absorb_number(hash, value.as.point.x), value.as.point.y);
    case FSMBOT_PATH:
        for (uint32_t i = 0; i < value.count; i++)
            hash = absorb_value(hash, fsmbot_point_value(value.as.path[i]));
        return hash;
    default: return hash;
    }
}

void fsb_note_fact(fsmbot_builder *builder, uint32_t rank, const char *key, fsmbot_value value) {
    const uint64_t location = absorb(absorb(0, builder->open), rank);
    builder->behaviour->fingerprint += absorb_value(absorb_text(location, key), value);
}
