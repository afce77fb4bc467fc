// What one maker's lidars say and have to be told. The parser and the serial driver know nothing
// else of a maker.
#ifndef FSB_LIDAR_PROTOCOL_H
#define FSB_LIDAR_PROTOCOL_H

#include <fsmbot/lidar.h>

enum { FSB_MAX_WINDOW = 49, FSB_MAX_PACKET_POINTS = 12 };

// As the lidar gives it.
typedef struct fsb_measurement {
    float degrees; // Clockwise, from 0 to 360.
    float range;   // 0 if it has none.
} fsb_measurement;

typedef struct fsb_lidar_request {
    uint8_t bytes[6], size; // A size of 0 ends a list.
    uint16_t wait_ms;       // Before the next.
} fsb_lidar_request;

typedef struct fsb_lidar_protocol {
    uint32_t baud;
    uint32_t bytes_per_second; // As it usually sends them. 0 if models differ.
    uint8_t packet_size, packet_points;
    uint8_t window; // How many bytes it takes to be sure of the packet that they begin with.
    // False if the window does not begin with a sound packet.
    bool (*decode)(const uint8_t *window, fsb_measurement *points);

    // NULL for a lidar that runs whenever it has power.
    const fsb_lidar_request *start, *restart, *stop;
} fsb_lidar_protocol;

extern const fsb_lidar_protocol fsb_ldrobot_protocol, fsb_rplidar_protocol;

static inline int32_t fsb_word_at(const uint8_t *bytes) {
    return bytes[0] | (int32_t)bytes[1] << 8;
}

#endif
