#include "record/frame_writer.h"

#include "engine/run.h"
#include "map/radar_map.h"

// A seek reads no more frames than this, or than fill four times their keyframe.
enum { BYTES_BETWEEN_KEYFRAMES = 32768 };

// A plan is shown with at most so many points of its path, and so many ends of edges.
enum { MAX_POINTS = 4096, MAX_POINT_BYTES = 14 };

// Room for the events of one step, beside eight bytes for each node, and the most that one takes.
enum { EVENT_BYTES = 4096, MAX_EVENT_LENGTH = 96, MAX_ENDING_LENGTH = 63 };

int64_t fsb_thousandths(double number) {
    return isnan(number) ? 0 : llround(fsb_clamp(number, -1e9, 1e9) * 1000);
}

static size_t word_count(const fsmbot_radar_map *map) {
    return (size_t)map->known.stride * (size_t)map->known.height;
}

static fsb_byte_writer fixed_room(const fsmbot_env *env, size_t size) {
    return (fsb_byte_writer){.bytes = fsb_reserve(env, size, 1), .capacity = size};
}

bool fsb_frame_writer_init(fsb_frame_writer *writer, const fsmbot_run *run, int64_t interval_ms,
                           const fsmbot_env *env) {
    const size_t nodes = run->context.behaviour->nodes.count;
    *writer = (fsb_frame_writer){
        .run = run,
        .interval_ms = interval_ms,
        .fields = {[FSB_FRAME_TIME] = -1, [FSB_FRAME_STEPS] = run->report.steps},
        .is_active = fsb_reserve(env, nodes, sizeof(bool)),
        .known = fsb_reserve(env, word_count(run->robot->map), sizeof(uint64_t)),
        .hindered = fsb_reserve(env, word_count(run->robot->map), sizeof(uint64_t)),
        .variables = fsb_reserve(env, run->context.store.cell_count, sizeof(uint64_t)),
        .events = fixed_room(env, EVENT_BYTES + 8 * nodes),
        .plan = fixed_room(env, (size_t)2 * (MAX_POINTS + 1) * MAX_POINT_BYTES),
        .state = -1};
    return writer->is_active && writer->known && writer->hindered && writer->variables &&
           writer->events.bytes && writer->plan.bytes;
}

void fsb_frame_writer_release(fsb_frame_writer *writer, const fsmbot_env *env) {
    void *blocks[] = {writer->is_active, writer->known,        writer->hindered,
                      writer->variables, writer->events.bytes, writer->plan.bytes};
    for (size_t i = 0; i < FSB_COUNT(blocks); i++)
        fsb_release(env, blocks[i]);
}

static void put_point(fsb_byte_writer *out, int64_t last[2], fsmbot_point point) {
    const int64_t rounded[] = {fsb_thousandths(point.x), fsb_thousandths(point.y)};
    for (int i = 0; i < 2; i++) {
        fsb_pack_signed(out, rounded[i] - last[i]);
        last[i] = rounded[i];
    }
}

// It is kept encoded, as a keyframe may need it when the planner has long moved on.
static void keep_plan(fsb_frame_writer *writer) {
    const fsmbot_planner *planner = writer->run->context.planner;
    const fsmbot_plan *plan = fsmbot_planner_plan(planner);
    fsb_byte_writer *out = &writer->plan;
    out->count = 0;
    const uint32_t points = plan->count < MAX_POINTS ? plan->count : MAX_POINTS;
    int64_t last[2] = {0};
    fsb_pack_varint(out, points);
    for (uint32_t i = 0; i < points; i++)
        put_point(out, last, plan->path[i]);
    const uint32_t edges = plan->tree_size < MAX_POINTS / 2 ? plan->tree_size : MAX_POINTS / 2;
    last[0] = last[1] = 0;
    fsb_pack_varint(out, (uint64_t)edges * 2);
    for (uint32_t i = 0; i < edges; i++) {
        fsmbot_point from = {0, 0}, to = {0, 0};
        fsmbot_planner_tree_edge(planner, i, &from, &to);
        put_point(out, last, from);
        put_point(out, last, to);
    }
    writer->has_new_plan = true;
}

static void note_route(fsb_frame_writer *writer, uint32_t route) {
    const fsmbot_behaviour *behaviour = writer->run->context.behaviour;
    const uint32_t target = behaviour->states.items[behaviour->routes.items[route].target].node;
    if (writer->events.capacity - writer->events.count < (size_t)2 * MAX_EVENT_LENGTH)
        return;
    if (behaviour->nodes.items[target].parent == 0) {
        // The start comes before a transition in the first step.
        if (writer->state < 0) {
            fsb_pack_fixed(&writer->events, 0, 2);
            fsb_pack_varint(&writer->events, (uint64_t)writer->run->report.next_state);
            fsb_pack_text(&writer->events, NULL);
        }
        writer->state = (int32_t)target;
    }
    fsb_pack_varint(&writer->events, (uint64_t)route + 1);
}

void fsb_frame_writer_notice(fsb_frame_writer *writer, const fsb_event *event) {
    if (event->kind == FSB_TAKE_ROUTE) {
        note_route(writer, (uint32_t)event->whole);
    } else if (event->kind == FSB_PLAN_SLICE && !event->whole) {
        keep_plan(writer);
    } else if (event->kind == FSB_NODE_ENDS && event->numbers[0] == writer->state) {
        const fsmbot_action *action = writer->run->context.nodes[writer->state].action;
        if ((uint64_t)event->whole < action->signal_count &&
            strlen(action->signals[event->whole].name) <= MAX_ENDING_LENGTH)
            writer->ending = action->signals[event->whole].name;
    }
}

bool fsb_frame_is_due(fsb_frame_writer *writer, fsmbot_status status) {
    const fsmbot_report *report = &writer->run->report;
    if (report->next_state != writer->state) {
        fsb_pack_varint(&writer->events, 0);
        fsb_pack_varint(&writer->events, (uint64_t)writer->state + 1);
        fsb_pack_varint(&writer->events, (uint64_t)report->next_state);
        fsb_pack_text(&writer->events, writer->ending);
        writer->state = report->next_state;
    }
    writer->ending = NULL;
    writer->status = status;
    return writer->events.count > 0 || writer->has_new_plan ||
           status != writer->fields[FSB_FRAME_STATUS] ||
           report->outcome != writer->fields[FSB_FRAME_OUTCOME] ||
           report->time_ms - writer->fields[FSB_FRAME_TIME] >= writer->interval_ms;
}

bool fsb_frame_is_behind(const fsb_frame_writer *writer) {
    return writer->run->report.steps != writer->fields[FSB_FRAME_STEPS];
}

static void forget(fsb_frame_writer *writer) {
    const fsmbot_run *run = writer->run;
    memset(writer->fields, 0, sizeof writer->fields);
    memset(writer->echoes, 0, sizeof writer->echoes);
    memset(writer->is_active, 0, run->context.behaviour->nodes.count * sizeof(bool));
    memset(writer->known, 0, word_count(run->robot->map) * sizeof(uint64_t));
    memset(writer->hindered, 0, word_count(run->robot->map) * sizeof(uint64_t));
    memset(writer->variables, 0, run->context.store.cell_count * sizeof(uint64_t));
    writer->labels = 0;
    writer->has_fault = false;
    writer->has_new_plan = true;
}

static void put_head(fsb_byte_writer *out, fsb_frame_writer *writer, int64_t before_keyframe_ms) {
    const fsmbot_report *report = &writer->run->report;
    const fsmbot_command *command = report->command;
    const bool by_wheels = command->drive == FSMBOT_DRIVE_WHEELS;
    const int64_t fields[FSB_FRAME_FIELDS] = {
        [FSB_FRAME_TIME] = report->time_ms,
        [FSB_FRAME_STEPS] = report->steps,
        [FSB_FRAME_X] = fsb_thousandths(report->senses->pose.x),
        [FSB_FRAME_Y] = fsb_thousandths(report->senses->pose.y),
        [FSB_FRAME_YAW] = fsb_thousandths(report->senses->pose.yaw),
        [FSB_FRAME_FIRST] = fsb_thousandths(by_wheels ? command->left : command->heading),
        [FSB_FRAME_SECOND] = fsb_thousandths(by_wheels ? command->right : command->speed),
        [FSB_FRAME_HEAD] = fsb_thousandths(command->head_angle),
        [FSB_FRAME_DRIVE] = command->drive,
        [FSB_FRAME_CONTACTS] = report->senses->contacts,
        [FSB_FRAME_STATE] = report->next_state,
        [FSB_FRAME_OUTCOME] = report->outcome,
        [FSB_FRAME_STATUS] = writer->status,
        [FSB_FRAME_BEFORE_KEYFRAME] = before_keyframe_ms};
    fsb_pack_fields(out, writer->fields, fields, FSB_FRAME_FIELDS);
}

static void put_events(fsb_byte_writer *out, fsb_frame_writer *writer) {
    fsb_pack_bytes(out, writer->events.bytes, writer->events.count);
    writer->events.count = 0;
}

static void put_plan(fsb_byte_writer *out, fsb_frame_writer *writer) {
    if (writer->has_new_plan)
        fsb_pack_bytes(out, writer->plan.bytes, writer->plan.count);
    writer->has_new_plan = false;
}

static void put_fault(fsb_byte_writer *out, fsb_frame_writer *writer) {
    const fsmbot_diagnostic *error = fsmbot_run_error(writer->run);
    char text[sizeof *error + 64];
    if (error && !writer->has_fault)
        fsb_pack_text(out, fsmbot_diagnostic_format(error, text, sizeof text));
    writer->has_fault = error != NULL;
}

bool fsb_pack_frame(fsb_byte_writer *out, fsb_frame_writer *writer) {
    static void (*const sections[FSB_SECTION_END])(fsb_byte_writer *, fsb_frame_writer *) = {
        [FSB_EVENTS] = put_events,
        [FSB_ACTIVITY] = fsb_pack_activity,
        [FSB_ECHOES] = fsb_pack_echoes,
        [FSB_CELLS] = fsb_pack_cells,
        [FSB_LABELS] = fsb_pack_labels,
        [FSB_PLAN] = put_plan,
        [FSB_VARIABLES] = fsb_pack_variables,
        [FSB_FAULT] = put_fault};
    const size_t start = out->count;
    const bool is_keyframe =
        writer->keyframe_bytes == 0 || (writer->bytes_since_keyframe >= BYTES_BETWEEN_KEYFRAMES &&
                                        writer->bytes_since_keyframe / 4 >= writer->keyframe_bytes);
    const int64_t before_ms =
        writer->fields[is_keyframe ? FSB_FRAME_TIME : FSB_FRAME_BEFORE_KEYFRAME];
    if (is_keyframe)
        forget(writer);
    put_head(out, writer, before_ms);
    for (uint32_t section = FSB_EVENTS; section < FSB_SECTION_END; section++) {
        const size_t before = out->count;
        fsb_pack_varint(out, section);
        const size_t span = out->count;
        sections[section](out, writer);
        if (out->count > span)
            fsb_close_span(out, span);
        else
            out->count = before;
    }
    fsb_pack_varint(out, 0);
    if (is_keyframe)
        writer->keyframe_bytes = out->count - start;
    writer->bytes_since_keyframe =
        is_keyframe ? 0 : writer->bytes_since_keyframe + out->count - start;
    return is_keyframe;
}
