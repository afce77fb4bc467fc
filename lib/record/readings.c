// Gives a recording's scans and echoes to a program that maps or localizes afresh. Nothing is
// executed: the items are read in order, and the odometry among them drives a pose filter that
// nothing corrects. A reading that the run refused, or that came before any odometry, is left out.
#include "localization/pose_filter.h"
#include "record/hardware.h"
#include "record/recording.h"
#include "record/scans.h"
#include "robot/description.h"

typedef struct reading_search {
    bool (*each)(void *data, const fsmbot_recorded_reading *reading);
    void *data;
    bool is_done;

    const fsmbot_robot *robot;
    fsb_pose_filter filter;
    int64_t now_ms;
    double progress;
    fsb_byte_writer points; // Of the next scan.
    fsb_item_memory memory;
} reading_search;

// Whether the call that left `item` gave a reading.
static bool read_again(const reading_search *s, const fsb_item *item, void *reading) {
    fsb_hardware_call call = {.callback = fsb_callback_of(item->kind), .reading = reading};
    fsb_answer_call(&call, item, s->now_ms);
    return call.status == FSMBOT_OK;
}

static int64_t within_step(const reading_search *s, int64_t time_ms) {
    return time_ms < 0 ? 0 : time_ms > s->now_ms ? s->now_ms : time_ms;
}

static void take_odometry(reading_search *s, const fsb_item *item) {
    fsmbot_odometry reading = {0};
    if (!read_again(s, item, &reading) || !fsb_is_sane_pose(reading.pose) ||
        !fsb_is_sane(reading.speed) || !fsb_is_sane(reading.left) || !fsb_is_sane(reading.right))
        return;
    reading.time_ms = within_step(s, reading.time_ms);
    if (fsb_has_pose(&s->filter) && reading.epoch != s->filter.last.epoch)
        fsb_pose_filter_anchor(&s->filter, &reading);
    fsb_pose_filter_add(&s->filter, &reading);
}

static void hand_on(reading_search *s, fsmbot_recorded_reading reading) {
    reading.progress = s->progress;
    s->is_done = !s->each(s->data, &reading);
}

static void take_scan(reading_search *s, const fsb_item *item) {
    fsmbot_scan scan = FSMBOT_INIT(fsmbot_scan);
    if (read_again(s, item, &scan) && scan.scanner < s->robot->scanner_count && scan.count == 0 &&
        fsb_has_pose(&s->filter)) {
        fsb_lend_points(&scan, &s->points);
        scan.time_ms = within_step(s, scan.time_ms);
        hand_on(s, (fsmbot_recorded_reading){.time_ms = scan.time_ms,
                                             .odometry = fsb_pose_at(&s->filter, scan.time_ms),
                                             .scan = &scan});
    }
    s->points.count = 0;
}

static void take_echo(reading_search *s, const fsb_item *item) {
    fsmbot_range_reading echo = {0};
    if (!read_again(s, item, &echo) || echo.sensor >= s->robot->sensor_count ||
        !(echo.distance >= 0) || !fsb_is_sane(echo.head_angle) || !fsb_is_sane_pose(echo.pose) ||
        !fsb_has_pose(&s->filter))
        return;
    const int64_t time_ms = within_step(s, echo.time_ms);
    fsmbot_beam beam = fsb_sensor_beam(s->robot, echo.sensor, (fsmbot_pose){0}, echo.head_angle);
    beam.distance = echo.distance < beam.reach ? echo.distance : 0;
    hand_on(s, (fsmbot_recorded_reading){
                   .time_ms = time_ms,
                   .odometry = echo.has_pose ? fsb_from_robot_frame(&s->filter, echo.pose)
                                             : fsb_pose_at(&s->filter, time_ms),
                   .beam = &beam});
}

// False if it makes no sense.
static bool take_item(reading_search *s, fsb_item *item) {
    switch (item->kind) {
    case FSB_ITEM_STEP: {
        // A time that cannot be true has failed the run, and no reading follows it.
        const uint64_t now_ms = (uint64_t)s->now_ms + item->words[0];
        s->now_ms = now_ms <= INT64_MAX / 4 ? (int64_t)now_ms : s->now_ms;
        break;
    }
    case FSB_ITEM_ODOMETRY: take_odometry(s, item); break;
    case FSB_ITEM_RANGE: take_echo(s, item); break;
    case FSB_ITEM_SCAN: take_scan(s, item); break;
    case FSB_ITEM_POINTS: {
        const fsb_piece piece = fsb_unpack_piece_head(&item->span);
        fsb_unpack_piece_points(&item->span, &piece, &s->points);
        break;
    }
    default: break;
    }
    return !item->span.has_failed;
}

static fsmbot_status search_chunk(reading_search *s, fsmbot_recording *recording, uint32_t chunk,
                                  fsmbot_diagnostic *error) {
    fsb_mcap_reader *reader = &recording->reader;
    fsb_steps steps;
    const fsmbot_status status = fsb_mcap_read_steps(reader, chunk, &steps, error);
    if (status != FSMBOT_OK)
        return status;
    fsb_byte_reader *in = &steps.items;
    const double size = (double)in->left;
    while (in->left > 0 && !s->is_done) {
        fsb_item item;
        fsb_unpack_item(in, &s->memory, &item);
        s->progress = (chunk + 1 - (double)in->left / size) / recording->indexed_chunks;
        fsb_expect(in, !in->has_failed && take_item(s, &item));
        if (s->points.has_failed)
            return fsb_no_memory(error);
        // A scan's pieces lie in the chunk of its step.
        fsb_expect(in, in->left > 0 || s->points.count == 0);
    }
    return in->has_failed ? fsb_damaged(reader, error, reader->chunks.items[chunk].offset,
                                        "a step makes no sense")
                          : FSMBOT_OK;
}

fsmbot_status fsmbot_recording_readings(fsmbot_recording *recording,
                                        bool (*each)(void *data,
                                                     const fsmbot_recorded_reading *reading),
                                        void *data, fsmbot_diagnostic *error) {
    if (!recording || !each)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const fsb_manifest *manifest = &recording->manifest;
    const fsb_settings *settings = &manifest->settings;
    reading_search s = {
        .each = each,
        .data = data,
        .robot = &settings->robot,
        .filter = {.robot = &settings->robot,
                   .reads_pose = fsb_hooked_hal(manifest->hal_callbacks).read_pose != NULL,
                   .start = fsb_is_sane_pose(settings->run.start) ? settings->run.start
                                                                  : (fsmbot_pose){0}},
        .points.env = manifest->env};
    fsmbot_status status = FSMBOT_OK;
    for (uint32_t i = 0; i < recording->indexed_chunks && status == FSMBOT_OK && !s.is_done; i++)
        status = search_chunk(&s, recording, i, error);
    fsb_byte_writer_release(&s.points);
    return status;
}
