// LDROBOT's LD06 and LD19, which send without being asked. A packet has twelve points, spread
// evenly from its first angle to its last. Its checksum has only eight bits, so one damaged packet
// in 256 passes. The next header must therefore be in its place too, which after a lost byte it is
// not, and the angles must agree with the speed.
#include "lidar/protocol.h"

enum { SPEED = 2, FIRST_ANGLE = 4, RANGES = 6, LAST_ANGLE = 42, CRC = 46, PACKET_SIZE = 47 };
enum { HEADER = 0x2c54, POINTS = 12, POINT_SIZE = 3, POINTS_PER_SECOND = 4500 };

// Angles are in hundredths of a degree.
enum { TURN = 36000, DEGREE = 100 };

static uint8_t crc_of(const uint8_t *bytes, size_t size) {
    uint8_t crc = 0;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (uint8_t)(crc << 1 ^ (crc & 0x80 ? 0x4d : 0));
    }
    return crc;
}

static bool decode(const uint8_t *packet, fsb_measurement *points) {
    if (fsb_word_at(packet) != HEADER || fsb_word_at(packet + PACKET_SIZE) != HEADER ||
        crc_of(packet, CRC) != packet[CRC])
        return false;
    const int32_t first = fsb_word_at(packet + FIRST_ANGLE),
                  last = fsb_word_at(packet + LAST_ANGLE);
    const int32_t span = (last - first + TURN) % TURN;
    const int32_t usual = fsb_word_at(packet + SPEED) * DEGREE * (POINTS - 1) / POINTS_PER_SECOND;
    if (first > TURN || last > TURN || span > 2 * usual + DEGREE)
        return false;
    const uint8_t *range = packet + RANGES;
    for (int32_t i = 0; i < POINTS; i++, range += POINT_SIZE) {
        const int32_t angle = (first * (POINTS - 1) + i * span) % (TURN * (POINTS - 1));
        points[i] = (fsb_measurement){(float)angle / (DEGREE * (POINTS - 1)),
                                      (float)fsb_word_at(range) / 1000};
    }
    return true;
}

const fsb_lidar_protocol fsb_ldrobot_protocol = {.baud = 230400,
                                                 .bytes_per_second =
                                                     POINTS_PER_SECOND / POINTS * PACKET_SIZE,
                                                 .packet_size = PACKET_SIZE,
                                                 .packet_points = POINTS,
                                                 .window = PACKET_SIZE + 2,
                                                 .decode = decode};
