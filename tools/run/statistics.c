#include "run/statistics.h"

#include "common/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_TRACK_LENGTH = 1 << 16 };

static char *quoted(const char *text) {
    json_t *string = text_json(text);
    char *json = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return json ? json : allocate(1, 1);
}

// The states of a machine; or the leaves of a tree, and its root for when none of them runs.
static void name_states(statistics *j, const fsmbot_behaviour *behaviour) {
    fsmbot_node_info node = FSMBOT_INIT(fsmbot_node_info);
    fsmbot_behaviour_node(behaviour, 0, &node);
    const bool is_tree = node.kind == FSMBOT_KIND_DECORATOR;
    json_t *first_uses = json_object();
    for (size_t i = 0; fsmbot_behaviour_node(behaviour, i, &node); i++) {
        j->states[i].counted_in = i;
        if (is_tree ? i > 0 && (node.is_state || node.kind >= FSMBOT_KIND_DECORATOR)
                    : node.parent != 0)
            continue;
        const json_t *first = json_object_get(first_uses, node.name);
        if (first) {
            j->states[i].counted_in = (size_t)json_integer_value(first);
        } else {
            j->states[i].name = node.name;
            json_object_set_new(first_uses, node.name, json_integer((json_int_t)i));
        }
    }
    json_decref(first_uses);
}

statistics statistics_open(const fsmbot_behaviour *behaviour, fsmbot_run *run,
                           const fsmbot_truth *truth, FILE *trace) {
    statistics j = {.run = run,
                    .report = fsmbot_run_report(run),
                    .truth = truth,
                    .trace = trace,
                    .state_count = fsmbot_behaviour_node_count(behaviour),
                    .track_spacing = 0.03};
    j.states = allocate(j.state_count, sizeof *j.states);
    j.track = allocate(MAX_TRACK_LENGTH, sizeof *j.track);
    name_states(&j, behaviour);
    j.states[j.states[j.report->next_state].counted_in].entries = 1;
    j.first_ms = j.last_ms = j.report->time_ms;
    if (truth)
        j.first_truth = *truth;
    return j;
}

void statistics_close(statistics *j) {
    for (size_t i = 0; i < j->state_count; i++)
        free(j->states[i].json_name);
    free(j->states);
    free(j->track);
}

static double distance_between(fsmbot_point a, fsmbot_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static void extend_track(statistics *j, fsmbot_point position) {
    if (j->track_count > 0 &&
        distance_between(j->track[j->track_count - 1], position) < j->track_spacing)
        return;
    if (j->track_count == MAX_TRACK_LENGTH) {
        j->track_count /= 2;
        j->track_spacing *= 2;
        for (size_t i = 0; i < j->track_count; i++)
            j->track[i] = j->track[2 * i];
    }
    j->track[j->track_count++] = position;
}

static void write_trace(statistics *j, fsmbot_pose pose) {
    state_record *state = &j->states[j->report->state];
    if (!state->json_name)
        state->json_name = quoted(j->report->state_name);
    char *signal = j->report->signal ? quoted(j->report->signal) : NULL;
    fprintf(j->trace,
            "{\"t_ms\":%" PRId64
            ",\"state\":%s,\"signal\":%s,\"x\":%.6f,\"y\":%.6f,\"yaw\":%.6f,\"head\":%.6f",
            j->report->time_ms, state->json_name, signal ? signal : "\"none\"", pose.x, pose.y,
            pose.yaw, j->report->command->head_angle + 0.0);
    free(signal);
    if (j->truth) {
        fputs(",\"true_labels\":[", j->trace);
        for (size_t i = 0; i < j->truth->label_count; i++)
            fprintf(j->trace, "%s[%.6f,%.6f]", i ? "," : "", j->truth->obstacles[i].centre.x,
                    j->truth->obstacles[i].centre.y);
        fputc(']', j->trace);
    }
    fputs("}\n", j->trace);
}

void statistics_note_step(statistics *j) {
    const fsmbot_report *report = j->report;
    const fsmbot_pose pose = statistics_pose(j);
    const fsmbot_point position = {pose.x, pose.y};
    if (j->track_count == 0) {
        if (report->steps == 1)
            j->first_ms = j->last_ms = report->time_ms;
        j->last_position = position;
    }
    if (report->epoch != j->epoch)
        j->last_position = position;
    j->epoch = report->epoch;
    j->states[j->states[report->state].counted_in].time_ms += report->time_ms - j->last_ms;
    j->states[j->states[report->next_state].counted_in].entries += report->entered;
    j->last_ms = report->time_ms;

    const bool is_bumping = report->senses->contacts & (FSMBOT_FRONT_BUMPER | FSMBOT_REAR_BUMPER);
    j->contacts = j->truth ? j->truth->contacts - j->first_truth.contacts
                           : j->contacts + (is_bumping && !j->was_bumping);
    j->distance = j->truth ? j->truth->distance - j->first_truth.distance
                           : j->distance + distance_between(j->last_position, position);
    j->was_bumping = is_bumping;
    j->last_position = position;
    extend_track(j, position);
    if (j->trace)
        write_trace(j, pose);
}
