// SLAMTEC's RPLIDAR in its standard scan, which is an endless row of samples of five bytes. A
// sample has no checksum, and random bytes pass its two checks one time in four. A lost byte may
// also spoil the distance of a sample that passes. So a sample counts only if the seven after it
// are sound as well, and their angles follow on. The reply that opens a scan fails that, and is
// passed over.
#include "lidar/protocol.h"

enum { SAMPLE_SIZE = 5, WITNESSES = 7 };

// Angles are in 1/64 of a degree. The lidar corrects each for its distance, so they may go back by
// several degrees.
enum { DEGREE = 64, TURN = 360 * DEGREE, MAX_STEP = 20 * DEGREE };

static int32_t angle_of(const uint8_t *sample) {
    return fsb_word_at(sample + 1) >> 1;
}

static bool begins_turn(const uint8_t *sample) {
    return sample[0] & 1;
}

static bool is_sound(const uint8_t *sample) {
    return begins_turn(sample) != (sample[0] >> 1 & 1) && sample[1] & 1 &&
           angle_of(sample) <= TURN + MAX_STEP;
}

static bool follows(const uint8_t *sample, const uint8_t *before) {
    return (angle_of(sample) - angle_of(before) + 2 * TURN + MAX_STEP) % TURN <= 2 * MAX_STEP;
}

static bool decode(const uint8_t *window, fsb_measurement *points) {
    const uint8_t *last = window + (size_t)WITNESSES * SAMPLE_SIZE;
    int turns = 0;
    for (const uint8_t *sample = window; sample <= last; sample += SAMPLE_SIZE) {
        if (!is_sound(sample) || (sample > window && !follows(sample, sample - SAMPLE_SIZE)))
            return false;
        turns += begins_turn(sample);
    }
    // Read from the wrong byte, a smooth wall looks like samples that never turn, or always begin.
    if (turns > 1 || angle_of(last) == angle_of(window))
        return false;
    points[0] = (fsb_measurement){(float)(angle_of(window) % TURN) / DEGREE,
                                  (float)fsb_word_at(window + 3) / 4000};
    return true;
}

enum { REQUEST = 0xa5, SCAN = 0x20, STOP = 0x25, RESET = 0x40, SET_MOTOR = 0xf0 };

// The USB adapter of an A2 or an A3 drives the motor at this share of 1,023.
enum { USUAL_DUTY = 660 };

// clang-format off
#define PLAIN(code, wait_ms) {{REQUEST, code}, 2, wait_ms}
#define MOTOR(duty)                                                                                \
    {{REQUEST, SET_MOTOR, 2, (duty) & 0xff, (duty) >> 8,                                           \
      REQUEST ^ SET_MOTOR ^ 2 ^ ((duty) & 0xff) ^ (duty) >> 8}, 6, 10}

// An earlier program may have left it scanning. Only a reset ends a stop for its own protection.
static const fsb_lidar_request start[] = {PLAIN(STOP, 10), MOTOR(USUAL_DUTY), PLAIN(SCAN, 0), {.size = 0}};
static const fsb_lidar_request restart[] = {PLAIN(RESET, 2000), MOTOR(USUAL_DUTY), PLAIN(SCAN, 0), {.size = 0}};
static const fsb_lidar_request stop[] = {PLAIN(STOP, 10), MOTOR(0), {.size = 0}};
// clang-format on

const fsb_lidar_protocol fsb_rplidar_protocol = {.baud = 115200,
                                                 .packet_size = SAMPLE_SIZE,
                                                 .packet_points = 1,
                                                 .window = (1 + WITNESSES) * SAMPLE_SIZE,
                                                 .decode = decode,
                                                 .start = start,
                                                 .restart = restart,
                                                 .stop = stop};
