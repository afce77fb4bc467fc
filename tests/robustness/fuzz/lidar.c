// A lidar's bytes. The first byte picks the protocol, which way up it is, and whether the rest is
// the stream itself. Few such bytes would pass a checksum, so otherwise each six describe a batch:
// the time before it, how many packets it has, their step in angle, their range, and a byte to
// lose.
#include "fuzz.h"

#include <fsmbot/lidar.h>
#include <math.h>

enum { ORDER_SIZE = 6, LDROBOT_SIZE = 47, RPLIDAR_SIZE = 5 };

static void parse(fsmbot_lidar_parser *parser, const uint8_t *bytes, size_t count, int64_t now_ms) {
    const long allocations = fuzz_allocations;
    const uint8_t *end = bytes + count;
    for (fsmbot_status status = FSMBOT_OK; status == FSMBOT_OK;) {
        fsmbot_scan scan = {.size = sizeof scan, .time_ms = now_ms};
        status = fsmbot_lidar_parse(parser, &bytes, &count, &scan);
        PROMISE(bytes + count == end && scan.time_ms <= now_ms);
        PROMISE(status == FSMBOT_OK ? scan.count > 0 : status == FSMBOT_PENDING && count == 0);
        for (size_t i = 0; i < scan.count; i++) {
            const fsmbot_scan_point *point = &scan.points[i];
            PROMISE(point->angle >= 0 && point->angle < 6.284 && point->range >= 0);
            PROMISE(point->age_ms >= 0 && isfinite(point->age_ms));
            PROMISE(i == 0 || point->age_ms <= point[-1].age_ms);
        }
    }
    PROMISE(fuzz_allocations == allocations);
}

static void put_word(uint8_t *bytes, unsigned word) {
    bytes[0] = (uint8_t)word;
    bytes[1] = (uint8_t)(word >> 8);
}

static size_t put_ldrobot(uint8_t *packet, unsigned angle, const uint8_t *order) {
    memset(packet, order[3], LDROBOT_SIZE);
    put_word(packet, 0x2c54);
    put_word(packet + 4, angle % 36002);
    put_word(packet + 42, (angle + order[2] * 16U) % 36002);
    uint8_t crc = 0;
    for (int i = 0; i < LDROBOT_SIZE - 1; i++) {
        crc ^= packet[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (uint8_t)(crc << 1 ^ (crc & 0x80 ? 0x4d : 0));
    }
    packet[LDROBOT_SIZE - 1] = crc;
    return LDROBOT_SIZE;
}

static size_t put_rplidar(uint8_t *sample, unsigned angle, const uint8_t *order) {
    sample[0] = 2;
    put_word(sample + 1, angle / 4 % 23100 * 2 + 1);
    memcpy(sample + 3, order + 3, 2);
    return RPLIDAR_SIZE;
}

void fuzz_lidar(const char *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    const fsmbot_lidar_config config = {.size = sizeof config,
                                        .protocol = bytes[0] & 1 ? FSMBOT_LIDAR_RPLIDAR
                                                                 : FSMBOT_LIDAR_LDROBOT,
                                        .is_upside_down = bytes[0] & 2};
    fsmbot_lidar_parser *parser;
    PROMISE(fsmbot_lidar_parser_new(&config, &fuzz_env, &parser, NULL) == FSMBOT_OK);
    int64_t now_ms = 0;
    unsigned angle = 0;
    if (bytes[0] & 4)
        parse(parser, bytes, size, now_ms);
    for (size_t at = 1; !(bytes[0] & 4) && at + ORDER_SIZE <= size && at < 600; at += ORDER_SIZE) {
        const uint8_t *order = bytes + at;
        uint8_t batch[UINT8_MAX * LDROBOT_SIZE];
        size_t count = 0;
        for (int i = 0; i < order[1]; i++, angle += order[2] * 17U)
            count += (bytes[0] & 1 ? put_rplidar : put_ldrobot)(batch + count, angle, order);
        if (order[5] < count)
            memmove(batch + order[5], batch + order[5] + 1, --count - order[5]);
        // The clock may also leap, or begin again.
        now_ms = order[0] == UINT8_MAX ? 0 : now_ms + (int64_t)order[0] * order[0];
        parse(parser, batch, count, now_ms);
    }
    fsmbot_lidar_parser_free(parser);
}
