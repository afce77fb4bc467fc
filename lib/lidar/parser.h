// Turns a lidar's bytes into scans. A window slides over the bytes, by a packet where it finds a
// sound one and otherwise by one byte. A turn ends where the angle passes zero, once most of a
// circle has been seen, so a sliver never passes for a turn. A part ends where points are missing
// or there is no room for more.
//
// A lidar sends at an even rate, so a byte's place in the stream tells its time. That rate is
// learnt from the host's clock. The last byte of a batch has just arrived, unless the batch is too
// short for the time since the one before. Then a buffer has overflowed or the lidar has paused,
// and the batch is given the earliest time that it can have, so that nothing old passes for new.
#ifndef FSB_LIDAR_PARSER_H
#define FSB_LIDAR_PARSER_H

#include "lidar/protocol.h"

enum { FSB_PART_POINTS = 512 };

// The times of the bytes. A batch is what one call gives, with whatever later calls give of its
// rest.
typedef struct fsb_byte_clock {
    double ms_per_byte;
    double seen_ms, seen_bytes; // Of late, while bytes came steadily.
    double polled_ms, heard_ms; // When the latest batch came, and the latest that was not empty.
    double end_ms;              // When the last byte of that one was sent.
} fsb_byte_clock;

struct fsmbot_lidar_parser {
    fsmbot_env env;
    fsmbot_lidar_config config; // With its defaults.
    const fsb_lidar_protocol *protocol;

    fsb_byte_clock clock;
    size_t left;    // Of the latest batch.
    uint64_t taken; // Bytes so far.
    uint8_t window[FSB_MAX_WINDOW];
    size_t held;

    // The latest packet, and those of its points that are not yet in the part.
    fsb_measurement packet[FSB_MAX_PACKET_POINTS];
    uint32_t waiting;
    uint64_t packet_place; // Of its first byte in the stream.
    double packet_ms;

    // The part that is gathering. Until it ends, a point's `age_ms` is its bytes since the first.
    fsmbot_scan_point points[FSB_PART_POINTS];
    uint32_t count;
    double first_place;
    double latest_ms; // Of the latest point, in this part or the one before.
    float latest_degrees;
    float swept_degrees; // In this turn.
};

// Every whole number up to this is a double.
#define FSB_MAX_LIDAR_MS ((int64_t)1 << 53)

// Whether the host's struct has room for what is put there, and a time that can be true.
static inline bool fsb_can_take_scan(const fsmbot_scan *scan) {
    return scan && scan->size > offsetof(fsmbot_scan, is_partial) && scan->time_ms >= 0 &&
           scan->time_ms <= FSB_MAX_LIDAR_MS;
}

#endif
