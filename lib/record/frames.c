#include "record/frames.h"

#include "base/assert.h"

void fsb_pack_fields(fsb_byte_writer *out, int64_t *last, const int64_t *fields, int count) {
    FSB_ASSERT(count < 32);
    uint32_t changed = 0;
    for (int i = 0; i < count; i++)
        changed |= (uint32_t)(fields[i] != last[i]) << i;
    fsb_pack_varint(out, changed);
    for (int i = 0; i < count; i++) {
        if (changed >> i & 1)
            fsb_pack_signed(out, (int64_t)((uint64_t)fields[i] - (uint64_t)last[i]));
        last[i] = fields[i];
    }
}

static int64_t take_change(fsb_byte_reader *in, int64_t last) {
    return (int64_t)((uint64_t)last + (uint64_t)fsb_unpack_signed(in));
}

void fsb_unpack_fields(fsb_byte_reader *in, int64_t *fields, int count) {
    const uint32_t changed = fsb_unpack_index(in, (size_t)1 << count);
    for (int i = 0; changed >> i; i++)
        if (changed >> i & 1)
            fields[i] = take_change(in, fields[i]);
}

static bool is_within(int64_t value, int64_t least, int64_t most) {
    return value >= least && value <= most;
}

void fsb_unpack_frame(fsb_byte_reader *in, const fsb_manifest *manifest, fsb_raw_frame *frame) {
    const int64_t *fields = frame->fields, earlier_ms = fields[FSB_FRAME_TIME];
    fsb_unpack_fields(in, frame->fields, FSB_FRAME_FIELDS);
    fsb_expect(in, is_within(fields[FSB_FRAME_TIME], earlier_ms, INT64_MAX / 4) &&
                       is_within(fields[FSB_FRAME_BEFORE_KEYFRAME], -1, fields[FSB_FRAME_TIME]) &&
                       is_within(fields[FSB_FRAME_STATE], 0, manifest->node_count - 1) &&
                       is_within(fields[FSB_FRAME_DRIVE], FSMBOT_DRIVE_STOP, FSMBOT_DRIVE_WHEELS) &&
                       is_within(fields[FSB_FRAME_OUTCOME], FSMBOT_RUNNING, FSMBOT_SKIPPED));
    memset(frame->sections, 0, sizeof frame->sections);
    for (uint64_t section; (section = fsb_unpack_varint(in)) != 0;) {
        const fsb_byte_reader span = fsb_unpack_span(in);
        if (section < FSB_SECTION_END)
            frame->sections[section] = span;
    }
}

fsmbot_pose fsb_frame_pose(const fsb_raw_frame *frame) {
    return (fsmbot_pose){fsb_frame_number(frame, FSB_FRAME_X), fsb_frame_number(frame, FSB_FRAME_Y),
                         fsb_frame_number(frame, FSB_FRAME_YAW)};
}

fsmbot_command fsb_frame_command(const fsb_raw_frame *frame) {
    fsmbot_command command = {.drive = (int32_t)frame->fields[FSB_FRAME_DRIVE],
                              .head_angle = fsb_frame_number(frame, FSB_FRAME_HEAD)};
    const bool by_wheels = command.drive == FSMBOT_DRIVE_WHEELS;
    *(by_wheels ? &command.left : &command.heading) = fsb_frame_number(frame, FSB_FRAME_FIRST);
    *(by_wheels ? &command.right : &command.speed) = fsb_frame_number(frame, FSB_FRAME_SECOND);
    return command;
}

bool fsb_unpack_event(fsb_byte_reader *in, const fsb_manifest *manifest, const fsb_raw_frame *frame,
                      fsmbot_event *event) {
    if (in->left == 0)
        return false;
    *event = (fsmbot_event){.time_ms = frame->fields[FSB_FRAME_TIME],
                            .transition = -1,
                            .state = (int32_t)frame->fields[FSB_FRAME_STATE]};
    const uint32_t route = fsb_unpack_index(in, manifest->route_count + 1);
    if (route == 0) {
        event->from = (int32_t)fsb_unpack_index(in, manifest->node_count + 1) - 1;
        event->to = (int32_t)fsb_unpack_index(in, manifest->node_count);
        const char *signal = fsb_unpack_text(in);
        event->signal = signal[0] ? signal : NULL;
    } else if (fsb_expect(in, manifest->routes[route - 1].transition >= 0)) {
        event->transition = manifest->routes[route - 1].transition;
        event->signal = manifest->routes[route - 1].signal;
        event->from = manifest->transitions[event->transition].from;
        event->to = manifest->transitions[event->transition].to;
    }
    return !in->has_failed;
}

void fsb_unpack_cells(fsb_byte_reader *in, uint8_t *cells, size_t count) {
    for (size_t at = 0; in->left > 0;) {
        at += fsb_unpack_index(in, count - at);
        const uint64_t run = fsb_unpack_varint(in), length = run / 4, state = run % 4;
        if (!fsb_expect(in, length <= count - at && state <= FSMBOT_CELL_HINDERED))
            return;
        memset(cells + at, (int)state, (size_t)length);
        at += (size_t)length;
    }
}

uint32_t fsb_unpack_points(fsb_byte_reader *in, fsb_byte_writer *room) {
    const uint32_t count = fsb_unpack_count(in);
    fsmbot_point *points = (void *)fsb_pack_room(room, count * sizeof *points);
    int64_t x = 0, y = 0;
    for (uint32_t i = 0; points && i < count; i++) {
        x = take_change(in, x);
        y = take_change(in, y);
        points[i] = (fsmbot_point){(double)x / 1000, (double)y / 1000};
    }
    return points ? count : 0;
}
