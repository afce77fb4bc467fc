// The end of a run, for a person and for a script.
#include "base/utf8.h"
#include "common/json.h"
#include "common/tree_options.h"
#include "run/statistics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *format_duration(double seconds, char text[static 48]) {
    const int64_t whole = (int64_t)seconds;
    if (seconds < 60)
        snprintf(text, 48, "%.*f s", seconds < 1 && seconds > 0 ? 2 : 1, seconds);
    else if (seconds < 3600)
        snprintf(text, 48, "%d min %02d s", (int)(whole / 60), (int)(whole % 60));
    else
        snprintf(text, 48, "%" PRId64 " h %02d min %02d s", whole / 3600, (int)(whole / 60 % 60),
                 (int)(whole % 60));
    return text;
}

typedef struct census {
    int64_t cells[3]; // By state.
    int64_t total;
} census;

static census count_cells(const fsmbot_radar_map *map) {
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    census counted = {.total = (int64_t)grid->width * grid->height};
    for (int32_t row = 0; row < grid->height; row++)
        for (int32_t column = 0; column < grid->width; column++)
            counted.cells[fsmbot_radar_map_cell(map, column, row)]++;
    return counted;
}

static const char *final_state(const statistics *j) {
    const char *name = j->states[j->states[j->report->next_state].counted_in].name;
    return name ? name : j->report->state_name;
}

static const char *plan_failure(const statistics *j) {
    return j->report->plan ? j->report->plan->reason : NULL;
}

// A name from a file or a camera must not steer the terminal.
static void print_name(const char *name, int width) {
    for (; *name; name++) {
        putchar((unsigned char)*name < ' ' ? '?' : *name);
        width -= !fsb_is_continuation(*name);
    }
    printf("%*s", width > 0 ? width : 0, "");
}

static void print_states(const statistics *j) {
    int width = (int)strlen("state");
    size_t unvisited = 0;
    for (size_t i = 0; i < j->state_count; i++)
        if (j->states[i].name && j->states[i].entries > 0 && (int)strlen(j->states[i].name) > width)
            width = (int)strlen(j->states[i].name);
    printf("\n  %-*s  %8s  %18s  %5s\n", width, "state", "entries", "time", "share");
    for (size_t i = 0; i < j->state_count; i++) {
        const state_record *state = &j->states[i];
        const double seconds = (double)state->time_ms / 1000;
        char time[48];
        unvisited += state->name && state->entries == 0;
        if (!state->name || state->entries == 0)
            continue;
        fputs("  ", stdout);
        print_name(state->name, width);
        printf("  %8" PRId64 "  %18s  %4.0f%%\n", state->entries, format_duration(seconds, time),
               seconds > 0 ? 100 * seconds / statistics_seconds(j) : 0);
    }
    if (unvisited > 0)
        printf("  (%zu more never entered)\n", unvisited);
    putchar('\n');
}

void print_summary(const statistics *j, double wall_time) {
    const fsmbot_radar_map *map = fsmbot_run_map(j->run);
    const fsmbot_pose pose = statistics_pose(j);
    const census counted = count_cells(map);
    char robot_time[48], real_time[48];
    printf("Ran %s of robot time in %s, %" PRId64 " steps.\n",
           format_duration(statistics_seconds(j), robot_time),
           format_duration(wall_time, real_time), j->report->steps);
    print_states(j);
    fputs("Final state  ", stdout);
    print_name(final_state(j), 0);
    printf(", at (%.2f, %.2f)\n", pose.x, pose.y);
    if (j->report->outcome != FSMBOT_RUNNING)
        printf("Ended with   %s\n", status_name(j->report->outcome));
    if (plan_failure(j))
        printf("Last plan    found no path: %s\n", plan_failure(j));
    printf("Driven       %.1f m, with %" PRId64 " bump%s\n", j->distance, j->contacts,
           j->contacts == 1 ? "" : "s");
    if (j->truth && j->truth->rescues > 0)
        printf("Wedged       the simulator lifted the robot free %" PRId64 " time(s)\n",
               j->truth->rescues);
    printf("Map          %.0f%% known\n",
           100 - 100 * (double)counted.cells[FSMBOT_CELL_UNKNOWN] / (double)counted.total);
    for (size_t i = 0; fsmbot_radar_map_label(map, i); i++) {
        const fsmbot_label *label = fsmbot_radar_map_label(map, i);
        fputs("Label        ", stdout);
        print_name(label->name, 0);
        printf(" at (%.2f, %.2f), %.2f m from the robot\n", label->position.x, label->position.y,
               hypot(label->position.x - pose.x, label->position.y - pose.y));
    }
    printf("Trace hash   %016" PRIx64 "\n", j->report->trace_hash);
}

static json_t *states_json(const statistics *j) {
    json_t *states = json_object();
    for (size_t i = 0; i < j->state_count; i++)
        if (j->states[i].name)
            json_object_set_new(states, j->states[i].name,
                                json_pack("{sIso}", "entries", (json_int_t)j->states[i].entries,
                                          "time_s",
                                          number_json((double)j->states[i].time_ms / 1000)));
    return states;
}

static json_t *map_json(const fsmbot_radar_map *map) {
    const census counted = count_cells(map);
    json_t *labels = json_array();
    for (size_t i = 0; fsmbot_radar_map_label(map, i); i++) {
        const fsmbot_label *label = fsmbot_radar_map_label(map, i);
        json_array_append_new(labels, json_pack("{soso}", "name", text_json(label->name),
                                                "position", point_json(label->position)));
    }
    return json_pack("{sIsIsIso}", "unknown", (json_int_t)counted.cells[FSMBOT_CELL_UNKNOWN],
                     "empty", (json_int_t)counted.cells[FSMBOT_CELL_EMPTY], "hindered",
                     (json_int_t)counted.cells[FSMBOT_CELL_HINDERED], "labels", labels);
}

void print_json_summary(const statistics *j) {
    json_t *summary = json_object();
    json_object_set_new(summary, "robot_time_s", number_json(statistics_seconds(j)));
    json_object_set_new(summary, "steps", json_integer(j->report->steps));
    json_object_set_new(summary, "final_state", text_json(final_state(j)));
    json_object_set_new(summary, "status", json_string(status_name(j->report->outcome)));
    if (plan_failure(j))
        json_object_set_new(summary, "plan_failure", json_string(plan_failure(j)));
    json_object_set_new(summary, "states", states_json(j));
    json_object_set_new(summary, "distance_m", number_json(j->distance));
    json_object_set_new(summary, "contacts", json_integer(j->contacts));
    if (j->truth)
        json_object_set_new(summary, "rescues", json_integer(j->truth->rescues));
    json_object_set_new(summary, "map", map_json(fsmbot_run_map(j->run)));
    json_object_set_new(summary, "variables", store_json(fsmbot_run_store(j->run)));
    json_object_set_new(summary, "trace_hash", json_sprintf("%016" PRIx64, j->report->trace_hash));
    print_json(summary);
}
