// Every hash and checksum of the library. All are alike on every CPU, and none is cryptographic.
//
// A hash takes in one word at a time, by a step. Each stored format came with a step of its own,
// and snapshots, recordings and pinned runs hold the results. So no step may ever change, nor two
// be made one. For a new hash, use fsb_recording_step().
#ifndef FSB_HASH_H
#define FSB_HASH_H

#include "base/bytes.h"
#include "base/maths.h"

typedef uint64_t fsb_hash_step(uint64_t hash, uint64_t word);

// The values and sections that a recording compares.
static inline uint64_t fsb_recording_step(uint64_t hash, uint64_t word) {
    return fsb_mix64((hash ^ word) + 0x9e3779b97f4a7c15U);
}

// A run's `trace_hash`.
static inline uint64_t fsb_trace_step(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash + 0x9e3779b97f4a7c15U) ^ word;
}

// A behaviour's fingerprint.
static inline uint64_t fsb_fingerprint_step(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash ^ word) + 1;
}

// By these three an action notices that its path or its goal has changed.
static inline uint64_t fsb_sum_step(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash + word);
}

static inline uint64_t fsb_sum_and_one_step(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash + word + 1);
}

static inline uint64_t fsb_xor_step(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash ^ word);
}

// The shape of an action, in a compiled behaviour. A microcontroller has it in 32 bits.
static inline uint32_t fsb_shape_step(uint32_t hash, size_t word) {
    return (hash ^ hash >> 15 ^ (uint32_t)word) * 0x01000193U;
}

// Takes in each byte as a word.
static inline uint64_t fsb_hash_each_byte(fsb_hash_step *step, uint64_t hash, const void *bytes,
                                          size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = step(hash, ((const uint8_t *)bytes)[i]);
    return hash;
}

// Takes in the bits of each x and y.
static inline uint64_t fsb_hash_points(fsb_hash_step *step, uint64_t hash,
                                       const fsmbot_point *points, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = step(step(hash, fsb_bits_of(points[i].x)), fsb_bits_of(points[i].y));
    return hash;
}

// Takes in eight bytes at a time, the lowest first, by the recording's step.
uint64_t fsb_hash_bytes(const void *bytes, size_t size, uint64_t hash);

// The hash of a name.
uint32_t fsb_hash_text(const char *text);

// The checksum of zlib, PNG and MCAP. It goes on from `crc`, which is 0 at the start.
uint32_t fsb_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
