#include "record/turn_finder.h"

#include "base/maths.h"
#include "record/items.h"
#include "record/scans.h"

// Beyond this many points a frame shows no more.
enum { MAX_SHOWN = 65536 };

static fsmbot_pose pose_at(const int64_t *turn, int first) {
    return (fsmbot_pose){(double)turn[first] / 1000, (double)turn[first + 1] / 1000,
                         fsb_wrap((double)turn[first + 2] / 1000)};
}

static void place_points(fsb_frame_decoder *decoder, const fsb_piece *piece) {
    const fsmbot_scanner *scanner = &decoder->manifest->settings.robot.scanners[piece->scanner];
    const int64_t *turn = decoder->turn_fields[piece->scanner];
    const fsmbot_pose last = pose_at(turn, FSB_TURN_X), back = pose_at(turn, FSB_TURN_BACK_X);
    const double early_ms = (double)turn[FSB_TURN_TIME] - (double)piece->time_ms;
    fsmbot_scan scan;
    fsb_lend_points(&scan, &decoder->piece_points);
    for (size_t i = 0; i < scan.count; i++) {
        const fsmbot_scan_point point = scan.points[i];
        if (!(point.range > 0 && point.range < scanner->reach))
            continue;
        const double share = fsb_clamp((early_ms + point.age_ms) / FSB_TURN_BACK_MS, 0, 4);
        const fsmbot_pose robot =
            fsb_compose(last, (fsmbot_pose){share * back.x, share * back.y, share * back.yaw});
        const fsmbot_pose from = fsb_compose(robot, scanner->mount);
        const fsmbot_point at =
            fsb_along(fsb_position(from), fsb_direction(from.yaw + point.angle), point.range);
        if (decoder->shown_points.count < MAX_SHOWN * sizeof at)
            fsb_pack_bytes(&decoder->shown_points, &at, sizeof at);
    }
}

// False if the items make no sense.
static bool search_items(fsb_frame_decoder *decoder, uint32_t scanner, fsb_byte_reader in) {
    // The words come out wrong without all the items before, but only the spans are wanted.
    fsb_item_memory memory = {0};
    const uint64_t wanted = (uint64_t)decoder->turn_fields[scanner][FSB_TURN_COUNT] - 1;
    while (in.left > 0) {
        fsb_item item;
        fsb_unpack_item(&in, &memory, &item);
        if (item.kind != FSB_ITEM_POINTS)
            continue;
        const fsb_piece piece = fsb_unpack_piece_head(&item.span);
        if (piece.scanner == scanner && piece.turn > wanted)
            break;
        if (piece.scanner == scanner && piece.turn == wanted) {
            decoder->piece_points.count = 0;
            fsb_unpack_piece_points(&item.span, &piece, &decoder->piece_points);
            place_points(decoder, &piece);
        }
        fsb_expect(&in, !item.span.has_failed);
    }
    return !in.has_failed;
}

// The first that ends no sooner than the time, or their count.
static uint32_t chunk_at(const fsb_mcap_reader *reader, int64_t time_ms) {
    uint32_t low = 0;
    for (uint32_t high = reader->chunks.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (reader->chunks.items[middle].last_ms < time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static fsmbot_status show_turn(fsb_frame_decoder *decoder, uint32_t scanner,
                               fsb_mcap_reader *reader, fsmbot_diagnostic *error) {
    const int64_t *turn = decoder->turn_fields[scanner];
    for (uint32_t chunk = chunk_at(reader, turn[FSB_TURN_FIRST_STEP]);
         chunk < reader->chunks.count &&
         reader->chunks.items[chunk].first_ms <= turn[FSB_TURN_LAST_STEP];
         chunk++) {
        fsb_steps steps;
        const fsmbot_status status = fsb_mcap_read_steps(reader, chunk, &steps, error);
        if (status != FSMBOT_OK)
            return status;
        if (!search_items(decoder, scanner, steps.items))
            return fsb_damaged(reader, error, reader->chunks.items[chunk].offset,
                               "a step makes no sense");
    }
    return decoder->piece_points.has_failed || decoder->shown_points.has_failed
               ? fsb_no_memory(error)
               : FSMBOT_OK;
}

fsmbot_status fsb_show_turns(fsb_frame_decoder *decoder, fsb_mcap_reader *reader,
                             fsmbot_diagnostic *error) {
    const size_t count = decoder->manifest->settings.robot.scanner_count;
    fsmbot_status status = FSMBOT_OK;
    for (uint32_t i = 0; i < count && i < FSMBOT_MAX_SCANNERS && status == FSMBOT_OK; i++)
        if (decoder->turn_fields[i][FSB_TURN_COUNT] > 0)
            status = show_turn(decoder, i, reader, error);
    decoder->frame.scan_points = (const void *)decoder->shown_points.bytes;
    decoder->frame.scan_point_count = decoder->shown_points.count / sizeof(fsmbot_point);
    return status;
}
