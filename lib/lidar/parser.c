#include "lidar/parser.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/report.h"

#include <string.h>

// A USB adapter or a busy host may hold bytes back for this long.
#define MAX_DELAY_MS 50.0

// The rate is learnt from batches that are no further apart than STEADY_MS, once they add up to
// TRUSTED_MS. It changes only by more than DRIFT, so that ages repeat and a recording stays small.
#define STEADY_MS 250.0
#define TRUSTED_MS 500.0
#define MEMORY_MS 10000.0
#define DRIFT 0.02

#define MAX_STEP_DEGREES 45
#define LEAST_TURN_DEGREES 270

enum { BITS_PER_BYTE = 10, MIN_BAUD = 1200, MAX_BAUD = 12000000 };

static void learn_rate(fsb_byte_clock *clock, double span_ms, size_t count) {
    const double kept = clock->seen_ms > MEMORY_MS ? 0.5 : 1;
    clock->seen_ms = clock->seen_ms * kept + span_ms;
    clock->seen_bytes = clock->seen_bytes * kept + (double)count;
    const double ms_per_byte = clock->seen_ms / clock->seen_bytes;
    if (clock->seen_ms >= TRUSTED_MS && fabs(ms_per_byte / clock->ms_per_byte - 1) > DRIFT)
        clock->ms_per_byte = ms_per_byte;
}

// Returns whether it follows on from the batch before.
static bool date_batch(fsb_byte_clock *clock, double now_ms, size_t count) {
    const double polled_ms = clock->polled_ms, quiet_ms = now_ms - clock->heard_ms;
    clock->polled_ms = now_ms;
    if (count == 0)
        return true;
    if (quiet_ms >= 0 && quiet_ms <= STEADY_MS)
        learn_rate(clock, quiet_ms, count);
    const double span_ms = (double)count * clock->ms_per_byte, earliest_ms = polled_ms + span_ms;
    const double before_ms = clock->end_ms;
    clock->end_ms = now_ms - earliest_ms > MAX_DELAY_MS ? earliest_ms : now_ms;
    clock->heard_ms = now_ms;
    return clock->end_ms - span_ms - before_ms <= 2 * MAX_DELAY_MS;
}

// False if the bytes run out first.
static bool find_packet(fsmbot_lidar_parser *parser, const uint8_t **bytes, size_t *count) {
    const fsb_lidar_protocol *protocol = parser->protocol;
    while (parser->waiting == 0 && *count > 0) {
        const size_t wanted = protocol->window - parser->held;
        const size_t size = *count < wanted ? *count : wanted;
        memcpy(parser->window + parser->held, *bytes, size);
        *bytes += size;
        *count -= size;
        parser->taken += size;
        parser->held += size;
        if (size < wanted)
            break;
        const bool is_sound = protocol->decode(parser->window, parser->packet);
        parser->held -= is_sound ? protocol->packet_size : 1;
        memmove(parser->window, parser->window + protocol->window - parser->held, parser->held);
        parser->waiting = is_sound ? protocol->packet_points : 0;
        parser->packet_place = parser->taken - protocol->window;
        parser->packet_ms =
            parser->clock.end_ms - ((double)*count + protocol->window) * parser->clock.ms_per_byte;
    }
    return parser->waiting > 0;
}

static void end_part(fsmbot_lidar_parser *parser, bool is_partial, fsmbot_scan *scan) {
    const double last = parser->points[parser->count - 1].age_ms;
    for (fsmbot_scan_point *point = parser->points; point < parser->points + parser->count; point++)
        point->age_ms = (float)((last - point->age_ms) * parser->clock.ms_per_byte);
    scan->time_ms = (int64_t)fsb_clamp(floor(parser->latest_ms + 0.5), -FSB_MAX_LIDAR_MS,
                                       (double)scan->time_ms);
    scan->points = parser->points;
    scan->count = parser->count;
    scan->scanner = parser->config.scanner;
    scan->is_partial = is_partial;
    parser->count = 0;
    if (!is_partial)
        parser->swept_degrees = 0;
}

// Adds the next point of the packet to the part, or else ends the part and returns false.
static bool take_point(fsmbot_lidar_parser *parser, fsmbot_scan *scan) {
    const fsb_lidar_protocol *protocol = parser->protocol;
    const uint32_t index = protocol->packet_points - parser->waiting;
    const fsb_measurement point = parser->packet[index];
    // A packet is sent while the points of the next are being measured.
    const double offset =
        -(double)(parser->waiting - 1) * protocol->packet_size / protocol->packet_points;
    const double place = (double)parser->packet_place + offset;
    const double time_ms = parser->packet_ms + offset * parser->clock.ms_per_byte;
    const float change = point.degrees - parser->latest_degrees;
    const float step = change < -180 ? change + 360 : change > 180 ? change - 360 : change;
    const bool has_paused = fabs(time_ms - parser->latest_ms) > 2 * MAX_DELAY_MS;
    const bool has_gap = has_paused || step > MAX_STEP_DEGREES || step < -MAX_STEP_DEGREES;
    const bool is_whole = change < -180 && parser->swept_degrees >= LEAST_TURN_DEGREES;
    if (parser->count > 0 && (is_whole || has_gap || parser->count == FSB_PART_POINTS)) {
        end_part(parser, !is_whole, scan);
        return false;
    }
    if (has_paused)
        parser->swept_degrees = 0;
    else if (!has_gap)
        parser->swept_degrees = (float)fsb_max(parser->swept_degrees + step, 0);
    if (parser->count == 0)
        parser->first_place = place;
    const double degrees = parser->config.is_upside_down ? point.degrees : 360 - point.degrees;
    parser->points[parser->count++] = (fsmbot_scan_point){
        (float)(degrees * FSB_DEGREE), point.range, (float)(place - parser->first_place)};
    parser->latest_degrees = point.degrees;
    parser->latest_ms = time_ms;
    parser->waiting--;
    return true;
}

fsmbot_status fsmbot_lidar_parse(fsmbot_lidar_parser *parser, const uint8_t **bytes, size_t *count,
                                 fsmbot_scan *scan) {
    if (!parser || !bytes || !count || (!*bytes && *count > 0) || !fsb_can_take_scan(scan))
        return FSMBOT_E_ARGUMENT;
    // Bytes from before a pause would be dated by those after it.
    if (parser->left == 0 && !date_batch(&parser->clock, (double)scan->time_ms, *count))
        parser->held = 0;
    bool has_scan = false;
    while (!has_scan && find_packet(parser, bytes, count))
        has_scan = !take_point(parser, scan);
    parser->left = *count;
    return has_scan ? FSMBOT_OK : FSMBOT_PENDING;
}

fsmbot_status fsmbot_lidar_parser_new(const fsmbot_lidar_config *config, const fsmbot_env *env,
                                      fsmbot_lidar_parser **out, fsmbot_diagnostic *error) {
    fsmbot_lidar_config own;
    fsmbot_env own_env;
    if (out)
        *out = NULL;
    if (!out || !fsb_copy_sized(&own, sizeof own, config) || !fsb_copy_env(&own_env, env))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (own.protocol != FSMBOT_LIDAR_LDROBOT && own.protocol != FSMBOT_LIDAR_RPLIDAR)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a lidar's protocol is FSMBOT_LIDAR_LDROBOT or FSMBOT_LIDAR_RPLIDAR");
    const fsb_lidar_protocol *protocol =
        own.protocol == FSMBOT_LIDAR_LDROBOT ? &fsb_ldrobot_protocol : &fsb_rplidar_protocol;
    own.baud = own.baud ? own.baud : protocol->baud;
    if (own.baud < MIN_BAUD || own.baud > MAX_BAUD)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a lidar's baud rate is from %d to %d",
                             MIN_BAUD, MAX_BAUD);
    if (own.scanner >= FSMBOT_MAX_SCANNERS)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a lidar's scanner is from 0 to %d",
                             FSMBOT_MAX_SCANNERS - 1);
    fsmbot_lidar_parser *parser = fsb_allocate(&own_env, 1, sizeof *parser);
    if (!parser)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    parser->env = own_env;
    parser->config = own;
    parser->protocol = protocol;
    parser->clock.ms_per_byte = protocol->bytes_per_second ? 1000.0 / protocol->bytes_per_second
                                                           : 1000.0 * BITS_PER_BYTE / own.baud;
    // Nothing is known of the time before the first batch, which therefore counts as new.
    parser->clock.polled_ms = parser->clock.heard_ms = HUGE_VAL;
    *out = parser;
    return FSMBOT_OK;
}

void fsmbot_lidar_parser_free(fsmbot_lidar_parser *parser) {
    if (!parser)
        return;
    const fsmbot_env env = parser->env;
    fsb_release(&env, parser);
}
