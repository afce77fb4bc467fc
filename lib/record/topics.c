#include "record/topics.h"

#include "base/assert.h"
#include "base/json_writer.h"
#include "map/bits.h"

// clang-format off
#define OBJECT(required, properties) \
    "{\"type\":\"object\",\"required\":[" required "],\"properties\":{" properties "}}"
#define LIST(item) "{\"type\":\"array\",\"items\":" item "}"
#define KEY(name) "\"" #name "\""
#define NUMBER(name) KEY(name) ":{\"type\":\"number\"}"
#define INTEGER(name) KEY(name) ":{\"type\":\"integer\"}"
#define TEXT(name) KEY(name) ":{\"type\":\"string\"}"

#define TIMESTAMP KEY(timestamp) ":" OBJECT(KEY(sec) "," KEY(nsec), INTEGER(sec) "," INTEGER(nsec))
#define XY KEY(x) "," KEY(y)
#define XY_NUMBERS NUMBER(x) "," NUMBER(y)
#define POSE OBJECT(KEY(position) "," KEY(orientation),                      \
    KEY(position) ":" OBJECT(XY "," KEY(z), XY_NUMBERS "," NUMBER(z)) ","    \
    KEY(orientation) ":" OBJECT(XY "," KEY(z) "," KEY(w), XY_NUMBERS "," NUMBER(z) "," NUMBER(w)))
#define IN_FRAME(required, properties)                       \
    OBJECT(KEY(timestamp) "," KEY(frame_id) "," required,    \
           TIMESTAMP "," TEXT(frame_id) "," properties)

const fsb_topic fsb_topics[FSB_CHANNEL_END] = {
    [FSB_STEPS_CHANNEL] = {"/fsmbot/steps", NULL, NULL},
    [FSB_POSE_CHANNEL] = {"/pose", "foxglove.PoseInFrame", IN_FRAME(KEY(pose), KEY(pose) ":" POSE)},
    [FSB_PATH_CHANNEL] = {"/path", "foxglove.PosesInFrame",
        IN_FRAME(KEY(poses), KEY(poses) ":" LIST(POSE))},
    [FSB_MAP_CHANNEL] = {"/map", "foxglove.Grid", IN_FRAME(
        KEY(pose) "," KEY(column_count) "," KEY(cell_size) "," KEY(row_stride) ","
            KEY(cell_stride) "," KEY(fields) "," KEY(data),
        KEY(pose) ":" POSE "," INTEGER(column_count) ","
            KEY(cell_size) ":" OBJECT(XY, XY_NUMBERS) ","
            INTEGER(row_stride) "," INTEGER(cell_stride) ","
            KEY(fields) ":" LIST(OBJECT(KEY(name) "," KEY(offset) "," KEY(type),
                                        TEXT(name) "," INTEGER(offset) "," INTEGER(type))) ","
            KEY(data) ":{\"type\":\"string\",\"contentEncoding\":\"base64\"}")},
    [FSB_COMMAND_CHANNEL] = {"/command", "fsmbot.Command", OBJECT(
        KEY(drive) "," KEY(head),
        TEXT(drive) "," NUMBER(heading) "," NUMBER(speed) "," NUMBER(left) "," NUMBER(right) ","
            NUMBER(head))},
    [FSB_TRANSITION_CHANNEL] = {"/transitions", "fsmbot.Transition", OBJECT(
        KEY(to), TEXT(from) "," TEXT(to) "," TEXT(signal) "," TEXT(pattern))},
    [FSB_LOG_CHANNEL] = {"/log", "foxglove.Log", OBJECT(
        KEY(timestamp) "," KEY(level) "," KEY(message) "," KEY(name) "," KEY(file) "," KEY(line),
        TIMESTAMP "," INTEGER(level) "," TEXT(message) "," TEXT(name) "," TEXT(file) ","
            INTEGER(line))}};
// clang-format on

// The least robot time between two messages of a topic.
enum { INTERVAL_MS = 1000, MAP_INTERVAL_MS = 5000, MAX_MAP_INTERVAL_MS = 300000 };

// Past that, a map waits for this share of the time so far, and a large one for its size.
enum { MAP_AGE_SHARE = 20, MAP_BYTES_PER_MS = 4 };

enum { FOXGLOVE_ERROR = 4 };

static size_t cell_count(const fsb_publisher *publisher) {
    const fsmbot_grid *grid = &publisher->grid;
    return (size_t)grid->width * (size_t)grid->height;
}

bool fsb_publisher_init(fsb_publisher *publisher, const fsb_manifest *manifest) {
    *publisher = (fsb_publisher){.manifest = manifest,
                                 .first_ms = -1,
                                 .grid = manifest->settings.map.grid,
                                 .path.env = manifest->env};
    publisher->has_news[FSB_POSE_CHANNEL] = publisher->has_news[FSB_COMMAND_CHANNEL] = true;
    publisher->cells = fsb_reserve(manifest->env, cell_count(publisher), 1);
    return publisher->cells != NULL;
}

void fsb_publisher_release(fsb_publisher *publisher) {
    if (publisher->manifest)
        fsb_release(publisher->manifest->env, publisher->cells);
    fsb_byte_writer_release(&publisher->path);
}

static int64_t now_ms(const fsb_publisher *publisher) {
    return publisher->frame.fields[FSB_FRAME_TIME];
}

static void open_stamped(fsb_byte_writer *out, const fsb_publisher *publisher, const char *then) {
    fsb_json_integer(out, "{\"timestamp\":{\"sec\":", now_ms(publisher) / 1000);
    fsb_json_integer(out, ",\"nsec\":", now_ms(publisher) % 1000 * FSB_NS_PER_MS);
    fsb_json_raw(out, then);
}

static void put_pose(fsb_byte_writer *out, const char *before, fsmbot_pose pose) {
    const fsmbot_point half_turn = fsb_direction(pose.yaw / 2);
    fsb_json_raw(out, before);
    fsb_json_rounded(out, "{\"position\":{\"x\":", pose.x);
    fsb_json_rounded(out, ",\"y\":", pose.y);
    fsb_json_rounded(out, ",\"z\":0},\"orientation\":{\"x\":0,\"y\":0,\"z\":", half_turn.y);
    fsb_json_rounded(out, ",\"w\":", half_turn.x);
    fsb_json_raw(out, "}}");
}

#define IN_MAP_FRAME "},\"frame_id\":\"map\""

static void put_robot(fsb_byte_writer *out, const fsb_publisher *publisher) {
    open_stamped(out, publisher, IN_MAP_FRAME);
    put_pose(out, ",\"pose\":", fsb_frame_pose(&publisher->frame));
}

// Each point faces along its leg.
static void put_path(fsb_byte_writer *out, const fsb_publisher *publisher) {
    const fsmbot_point *points = (const void *)publisher->path.bytes;
    const size_t count = publisher->path.count / sizeof *points;
    open_stamped(out, publisher, IN_MAP_FRAME ",\"poses\":[");
    double yaw = 0;
    for (size_t i = 0; i < count; i++) {
        yaw = i + 1 < count ? fsb_bearing(points[i], points[i + 1]) : yaw;
        put_pose(out, i ? "," : "", (fsmbot_pose){points[i].x, points[i].y, yaw});
    }
    fsb_json_raw(out, "]");
}

// The box around all known cells; one cell if there are none.
static fsb_window known_window(const fsb_publisher *publisher) {
    const fsmbot_grid *grid = &publisher->grid;
    fsb_window box = {grid->width, 0, grid->height, 0};
    const uint8_t *cell = publisher->cells;
    for (int32_t y = 0; y < grid->height; y++)
        for (int32_t x = 0; x < grid->width; x++)
            if (*cell++ != FSMBOT_CELL_UNKNOWN)
                box = (fsb_window){fsb_imin(box.left, x), fsb_imax(box.right, x),
                                   fsb_imin(box.bottom, y), y};
    return box.left < grid->width ? box : (fsb_window){0};
}

static void put_map(fsb_byte_writer *out, const fsb_publisher *publisher) {
    const fsmbot_grid *grid = &publisher->grid;
    const fsb_window box = known_window(publisher);
    const fsmbot_point corner = fsb_grid_to_world(grid, (fsmbot_point){box.left, box.bottom});
    const int32_t width = box.right - box.left + 1;
    open_stamped(out, publisher, IN_MAP_FRAME);
    put_pose(out, ",\"pose\":", (fsmbot_pose){corner.x, corner.y, 0});
    fsb_json_integer(out, ",\"column_count\":", width);
    fsb_json_number(out, ",\"cell_size\":{\"x\":", grid->cell_size);
    fsb_json_number(out, ",\"y\":", grid->cell_size);
    fsb_json_integer(out, "},\"row_stride\":", width);
    fsb_json_raw(out,
                 ",\"cell_stride\":1,\"fields\":[{\"name\":\"state\",\"offset\":0,\"type\":1}]");
    fsb_byte_writer rows = {.env = out->env};
    for (int32_t y = box.bottom; y <= box.top; y++)
        fsb_pack_bytes(&rows, publisher->cells + (ptrdiff_t)y * grid->width + box.left,
                       (size_t)width);
    fsb_json_base64(out, ",\"data\":", rows.bytes, rows.count);
    out->has_failed = out->has_failed || rows.has_failed;
    fsb_byte_writer_release(&rows);
}

static void put_command(fsb_byte_writer *out, const fsb_publisher *publisher) {
    const fsmbot_command command = fsb_frame_command(&publisher->frame);
    if (command.drive == FSMBOT_DRIVE_HEADING) {
        fsb_json_rounded(out, "{\"drive\":\"heading\",\"heading\":", command.heading);
        fsb_json_rounded(out, ",\"speed\":", command.speed);
    } else if (command.drive == FSMBOT_DRIVE_WHEELS) {
        fsb_json_rounded(out, "{\"drive\":\"wheels\",\"left\":", command.left);
        fsb_json_rounded(out, ",\"right\":", command.right);
    } else {
        fsb_json_raw(out, "{\"drive\":\"stop\"");
    }
    fsb_json_rounded(out, ",\"head\":", command.head_angle);
}

static void close_message(fsb_byte_writer *records, size_t start) {
    fsb_json_raw(records, "}");
    fsb_mcap_close_message(records, start);
}

static int64_t map_interval(const fsb_publisher *publisher, size_t bytes) {
    const double by_age =
        fsb_clamp((double)(now_ms(publisher) - publisher->first_ms) / MAP_AGE_SHARE,
                  MAP_INTERVAL_MS, MAX_MAP_INTERVAL_MS);
    return (int64_t)(by_age * fsb_max(1, (double)bytes / (MAP_BYTES_PER_MS * MAP_INTERVAL_MS)));
}

static void publish_news(fsb_publisher *publisher, int64_t due_ms, fsb_byte_writer *records) {
    static void (*const writers[])(fsb_byte_writer *,
                                   const fsb_publisher *) = {[FSB_POSE_CHANNEL] = put_robot,
                                                             [FSB_PATH_CHANNEL] = put_path,
                                                             [FSB_MAP_CHANNEL] = put_map,
                                                             [FSB_COMMAND_CHANNEL] = put_command};
    for (fsb_channel channel = FSB_POSE_CHANNEL; channel <= FSB_COMMAND_CHANNEL; channel++) {
        if (!publisher->has_news[channel] || publisher->due_ms[channel] > due_ms)
            continue;
        const size_t start = fsb_mcap_open_message(records, channel, now_ms(publisher));
        writers[channel](records, publisher);
        close_message(records, start);
        publisher->has_news[channel] = false;
        publisher->due_ms[channel] =
            now_ms(publisher) + (channel == FSB_MAP_CHANNEL
                                     ? map_interval(publisher, records->count - start)
                                     : INTERVAL_MS);
    }
}

static void publish_events(const fsb_publisher *publisher, fsb_byte_writer *records) {
    const fsb_manifest *manifest = publisher->manifest;
    fsb_byte_reader in = publisher->frame.sections[FSB_EVENTS];
    for (fsmbot_event event; fsb_unpack_event(&in, manifest, &publisher->frame, &event);) {
        const size_t start = fsb_mcap_open_message(records, FSB_TRANSITION_CHANNEL, event.time_ms);
        fsb_json_text(records, "{\"to\":", manifest->nodes[event.to].name);
        if (event.from >= 0)
            fsb_json_text(records, ",\"from\":", manifest->nodes[event.from].name);
        if (event.signal)
            fsb_json_text(records, ",\"signal\":", event.signal);
        if (event.transition >= 0)
            fsb_json_text(records,
                          ",\"pattern\":", manifest->transitions[event.transition].pattern);
        close_message(records, start);
    }
}

// A keyframe says it again, and a run fails only once.
static void publish_fault(fsb_publisher *publisher, fsb_byte_writer *records) {
    fsb_byte_reader in = publisher->frame.sections[FSB_FAULT];
    if (in.left == 0 || publisher->due_ms[FSB_LOG_CHANNEL] > 0)
        return;
    publisher->due_ms[FSB_LOG_CHANNEL] = INT64_MAX;
    const size_t start = fsb_mcap_open_message(records, FSB_LOG_CHANNEL, now_ms(publisher));
    open_stamped(records, publisher, "},\"name\":\"fsmbot\",\"file\":\"\",\"line\":0");
    fsb_json_integer(records, ",\"level\":", FOXGLOVE_ERROR);
    fsb_json_text(records, ",\"message\":", fsb_unpack_text(&in));
    close_message(records, start);
}

static bool has_changed(const fsb_raw_frame *before, const fsb_raw_frame *after, int first,
                        int last) {
    return memcmp(&before->fields[first], &after->fields[first],
                  (size_t)(last - first + 1) * sizeof *before->fields) != 0;
}

// A keyframe gives the same path again, and so may a search.
static void take_path(fsb_publisher *publisher, fsb_byte_reader plan) {
    fsb_byte_writer *path = &publisher->path;
    const size_t before = path->count;
    const size_t size = fsb_unpack_points(&plan, path) * sizeof(fsmbot_point);
    if (path->has_failed)
        return;
    if (size != before || memcmp(path->bytes, path->bytes + before, size) != 0)
        publisher->has_news[FSB_PATH_CHANNEL] = true;
    memmove(path->bytes, path->bytes + before, size);
    path->count = size;
}

void fsb_publish_frame(fsb_publisher *publisher, fsb_byte_reader frame, bool is_keyframe,
                       fsb_byte_writer *records) {
    const fsb_raw_frame before = publisher->frame;
    fsb_raw_frame *after = &publisher->frame;
    if (is_keyframe) {
        *after = (fsb_raw_frame){0};
        memset(publisher->cells, FSMBOT_CELL_UNKNOWN, cell_count(publisher));
    }
    fsb_unpack_frame(&frame, publisher->manifest, after);
    FSB_ASSERT(frame.left == 0); // An entry holds one frame.
    if (publisher->first_ms < 0)
        publisher->first_ms = now_ms(publisher);
    bool *has_news = publisher->has_news;
    has_news[FSB_POSE_CHANNEL] |= has_changed(&before, after, FSB_FRAME_X, FSB_FRAME_YAW);
    has_news[FSB_COMMAND_CHANNEL] |= has_changed(&before, after, FSB_FRAME_FIRST, FSB_FRAME_DRIVE);
    has_news[FSB_MAP_CHANNEL] |= after->sections[FSB_CELLS].left > 0;
    fsb_unpack_grid(&after->sections[FSB_GRID], &publisher->grid);
    fsb_unpack_cells(&after->sections[FSB_CELLS], publisher->cells, cell_count(publisher));
    if (after->sections[FSB_PLAN].left > 0)
        take_path(publisher, after->sections[FSB_PLAN]);
    publish_events(publisher, records);
    publish_fault(publisher, records);
    publish_news(publisher, now_ms(publisher), records);
}

void fsb_publish_rest(fsb_publisher *publisher, fsb_byte_writer *records) {
    if (publisher->first_ms >= 0)
        publish_news(publisher, INT64_MAX, records);
}
