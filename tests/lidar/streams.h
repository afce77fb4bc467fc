// The bytes of a lidar that turns ten times a second, made up from the makers' formats. Each
// point's range tells when it was measured, so a test can check a point with nothing else to go by.
#ifndef STREAMS_H
#define STREAMS_H

#include "test.h"

typedef struct stream {
    int32_t protocol;
    int points_per_second;
    long sent; // Points.
} stream;

// Writes what the lidar sends up to that time, and returns how many bytes that is.
size_t send_until(stream *s, double time_ms, uint8_t *bytes, size_t capacity);

// What the scans of a stream came to.
typedef struct verdict {
    long turns, points;
    long wrong_points;        // Whose angle and range do not go together.
    double early_ms, late_ms; // How much too old, and too new, any point was said to be.
    double least_share;       // Of a whole turn's points, in any turn.
    long gathered;
} verdict;

void judge(verdict *v, const stream *s, const fsmbot_scan *scan);

#endif
