#include "streams.h"

#include <math.h>

// A range in millimetres is the time in milliseconds, plus this.
enum { NEAREST_MM = 200 };

static double time_of(const stream *s, long point) {
    return (double)point * 1000 / s->points_per_second;
}

static double degrees_at(double time_ms) {
    return fmod(100 + time_ms * 3.6, 360);
}

static void put_word(uint8_t *bytes, double number) {
    bytes[0] = (uint8_t)lround(number);
    bytes[1] = (uint8_t)(lround(number) >> 8);
}

static size_t put_ldrobot(stream *s, uint8_t *packet) {
    memset(packet, 200, 47);
    put_word(packet, 0x2c54);
    put_word(packet + 2, 3600);
    put_word(packet + 4, floor(100 * degrees_at(time_of(s, s->sent))));
    for (size_t i = 0; i < 12; i++)
        put_word(packet + 6 + 3 * i, NEAREST_MM + time_of(s, s->sent++));
    put_word(packet + 42, floor(100 * degrees_at(time_of(s, s->sent - 1))));
    put_word(packet + 44, fmod(time_of(s, s->sent), 30000));
    unsigned crc = 0;
    for (int bit = 0; bit < 46 * 8; bit++)
        crc = (crc << 1 & 0xff) ^
              ((crc >> 7 ^ ((unsigned)packet[bit / 8] >> (7 - bit % 8) & 1U)) ? 0x4d : 0);
    packet[46] = (uint8_t)crc;
    return 47;
}

static size_t put_rplidar(stream *s, uint8_t *sample) {
    const double time_ms = time_of(s, s->sent), degrees = degrees_at(time_ms);
    const bool begins_turn = s->sent > 0 && degrees < degrees_at(time_of(s, s->sent - 1));
    sample[0] = 15 << 2 | (begins_turn ? 1 : 2);
    put_word(sample + 1, 2 * floor(degrees * 64) + 1);
    put_word(sample + 3, 4 * (NEAREST_MM + time_ms));
    s->sent++;
    return 5;
}

size_t send_until(stream *s, double time_ms, uint8_t *bytes, size_t capacity) {
    const bool is_ldrobot = s->protocol == FSMBOT_LIDAR_LDROBOT;
    size_t size = 0;
    // A packet has arrived by the time that the next has been measured.
    while (time_of(s, s->sent + (is_ldrobot ? 23 : 1)) <= time_ms) {
        REQUIRE(capacity - size >= 47, "no room for the stream");
        size += (is_ldrobot ? put_ldrobot : put_rplidar)(s, bytes + size);
    }
    return size;
}

void judge(verdict *v, const stream *s, const fsmbot_scan *scan) {
    for (size_t i = 0; i < scan->count; i++) {
        const fsmbot_scan_point point = scan->points[i];
        const double true_ms = point.range * 1000 - NEAREST_MM;
        const double said_ms = (double)scan->time_ms - point.age_ms;
        v->points++;
        if (fabs(remainder(point.angle * 180 / PI + degrees_at(true_ms), 360)) > 2) {
            v->wrong_points++;
            continue;
        }
        v->early_ms = fmax(v->early_ms, true_ms - said_ms);
        v->late_ms = fmax(v->late_ms, said_ms - true_ms);
    }
    v->gathered += (long)scan->count;
    if (scan->is_partial)
        return;
    const double share = (double)v->gathered * 10 / s->points_per_second;
    v->least_share = v->turns++ ? fmin(v->least_share, share) : share;
    v->gathered = 0;
}
