#include "record/frame_decoder.h"

#include "record/items.h"

static size_t cell_count(const fsb_scene *scene) {
    const fsmbot_grid *grid = &scene->manifest->settings.map.grid;
    return (size_t)grid->width * (size_t)grid->height;
}

fsmbot_status fsb_scene_reset(fsb_scene *scene) {
    const fsb_manifest *manifest = scene->manifest;
    if (!scene->cells)
        scene->cells = fsb_reserve(manifest->env, cell_count(scene), 1);
    if (!scene->is_active)
        scene->is_active = fsb_reserve(manifest->env, manifest->node_count, sizeof(bool));
    if (!scene->cells || !scene->is_active)
        return FSMBOT_E_MEMORY;
    memset(scene->cells, FSMBOT_CELL_UNKNOWN, cell_count(scene));
    memset(scene->is_active, 0, manifest->node_count * sizeof(bool));
    memset(scene->echo_fields, 0, sizeof scene->echo_fields);
    scene->raw = (fsb_raw_frame){0};
    scene->labels = scene->plan = scene->fault = (fsb_in){0};
    scene->variables.count = 0;
    scene->previous_ms = INT64_MIN;
    return FSMBOT_OK;
}

// Adds it if there is none. NULL if there is no memory.
static fsb_scene_variable *variable_at(fsb_scene *scene, uint32_t slot) {
    uint32_t low = 0;
    for (uint32_t high = scene->variables.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (scene->variables.items[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < scene->variables.count && scene->variables.items[low].slot == slot)
        return &scene->variables.items[low];
    if (!FSB_PUSH(scene->manifest->env, scene->variables))
        return NULL;
    fsb_scene_variable *added = &scene->variables.items[low];
    memmove(added + 1, added, (scene->variables.count - 1 - low) * sizeof *added);
    *added = (fsb_scene_variable){.slot = slot, .name = ""};
    return added;
}

static fsmbot_status apply_variables(fsb_scene *scene, fsb_in in) {
    for (uint32_t least = 0; in.left > 0;) {
        const uint32_t slot = fsb_unpack_index(&in, UINT32_MAX);
        fsb_scene_variable *variable = variable_at(scene, slot);
        if (!variable)
            return FSMBOT_E_MEMORY;
        const char *name = fsb_unpack_text(&in);
        variable->name = name[0] ? name : variable->name;
        variable->value = fsb_unpack_span(&in);
        fsb_expect(&in, slot >= least);
        least = slot + 1;
    }
    return in.has_failed ? FSMBOT_E_INPUT : FSMBOT_OK;
}

static void keep_if_given(fsb_in *kept, fsb_in section) {
    if (section.left > 0)
        *kept = section;
}

fsmbot_status fsb_scene_apply(fsb_scene *scene, const fsb_raw_frame *frame) {
    const fsb_manifest *manifest = scene->manifest;
    scene->previous_ms = scene->previous_ms == INT64_MIN ? frame->fields[FSB_FRAME_BEFORE_KEYFRAME]
                                                         : scene->raw.fields[FSB_FRAME_TIME];
    scene->raw = *frame;
    fsb_in activity = frame->sections[FSB_ACTIVITY];
    for (uint32_t node = 0; activity.left > 0;) {
        node += fsb_unpack_index(&activity, manifest->node_count - node);
        scene->is_active[node] = !scene->is_active[node];
    }
    fsb_in echoes = frame->sections[FSB_ECHOES];
    for (size_t i = 0; i < manifest->settings.robot.sensor_count && echoes.left > 0; i++)
        fsb_unpack_fields(&echoes, scene->echo_fields[i], FSB_ECHO_FIELDS);
    fsb_in cells = frame->sections[FSB_CELLS];
    fsb_unpack_cells(&cells, scene->cells, cell_count(scene));
    keep_if_given(&scene->labels, frame->sections[FSB_LABELS]);
    keep_if_given(&scene->plan, frame->sections[FSB_PLAN]);
    keep_if_given(&scene->fault, frame->sections[FSB_FAULT]);
    return activity.has_failed || echoes.has_failed || cells.has_failed
               ? FSMBOT_E_INPUT
               : apply_variables(scene, frame->sections[FSB_VARIABLES]);
}

static void show_echoes(fsb_scene *scene) {
    const fsmbot_robot *robot = &scene->manifest->settings.robot;
    for (size_t i = 0; i < robot->sensor_count; i++) {
        double numbers[FSB_ECHO_FIELDS];
        for (int field = 0; field < FSB_ECHO_FIELDS; field++)
            numbers[field] = (double)scene->echo_fields[i][field] / 1000;
        scene->echoes[i] =
            (fsmbot_echo){scene->echo_fields[i][FSB_ECHO_TIME],
                          numbers[FSB_ECHO_HEAD],
                          {{numbers[FSB_ECHO_X], numbers[FSB_ECHO_Y], numbers[FSB_ECHO_YAW]},
                           robot->sensors[i].half_angle,
                           robot->sensors[i].reach,
                           numbers[FSB_ECHO_DISTANCE]}};
    }
}

static bool show_labels(fsb_scene *scene, fsb_in in) {
    for (uint32_t count = in.left > 0 ? fsb_unpack_count(&in) : 0; count > 0; count--) {
        fsmbot_label label = {0};
        const char *name = fsb_unpack_text(&in);
        if (!fsb_expect(&in, strlen(name) < sizeof label.name))
            break;
        memcpy(label.name, name, strlen(name));
        label.position.x = (double)fsb_unpack_signed(&in) / 1000;
        label.position.y = (double)fsb_unpack_signed(&in) / 1000;
        label.seen_ms = fsb_unpack_signed(&in);
        label.weight = (double)fsb_unpack_signed(&in) / 1000;
        fsb_pack_bytes(&scene->shown_labels, &label, sizeof label);
    }
    scene->frame.labels = (const void *)scene->shown_labels.bytes;
    scene->frame.label_count = scene->shown_labels.count / sizeof(fsmbot_label);
    return !in.has_failed;
}

static bool show_plan(fsb_scene *scene, fsb_in in) {
    if (in.left == 0)
        return true;
    fsmbot_frame *frame = &scene->frame;
    frame->path_count = fsb_unpack_points(&in, &scene->shown_plan);
    frame->search_edge_count = fsb_unpack_points(&in, &scene->shown_plan) / 2;
    frame->path = (const void *)scene->shown_plan.bytes;
    frame->search_edges = frame->path ? frame->path + frame->path_count : NULL;
    return !in.has_failed;
}

static bool show_variables(fsb_scene *scene) {
    // The paths must not move once one is pointed to, and none grows as it is decoded.
    size_t bytes = 0;
    for (uint32_t i = 0; i < scene->variables.count; i++)
        bytes += scene->variables.items[i].value.left;
    fsb_pack_room(&scene->shown_paths, bytes);
    scene->shown_paths.count = 0;
    for (uint32_t i = 0; i < scene->variables.count; i++) {
        fsb_in in = scene->variables.items[i].value;
        if (in.left == 0)
            continue;
        const fsmbot_variable variable = {scene->variables.items[i].name,
                                          fsb_unpack_value(&in, &scene->shown_paths).value};
        if (in.has_failed || variable.value.type > FSMBOT_PATH)
            return false;
        if (variable.value.type != FSMBOT_UNSET)
            fsb_pack_bytes(&scene->shown_variables, &variable, sizeof variable);
    }
    scene->frame.variables = (const void *)scene->shown_variables.bytes;
    scene->frame.variable_count = scene->shown_variables.count / sizeof(fsmbot_variable);
    return true;
}

fsmbot_status fsb_scene_show(fsb_scene *scene) {
    fsb_out *rooms[] = {&scene->shown_labels, &scene->shown_plan, &scene->shown_variables,
                        &scene->shown_paths};
    for (size_t i = 0; i < FSB_COUNT(rooms); i++)
        *rooms[i] = (fsb_out){rooms[i]->bytes, 0, rooms[i]->capacity, scene->manifest->env, false};
    const int64_t *fields = scene->raw.fields;
    fsb_in fault = scene->fault;
    scene->command = fsb_frame_command(&scene->raw);
    scene->frame = (fsmbot_frame){.time_ms = fields[FSB_FRAME_TIME],
                                  .steps = fields[FSB_FRAME_STEPS],
                                  .previous_ms = scene->previous_ms,
                                  .state = (int32_t)fields[FSB_FRAME_STATE],
                                  .outcome = (int32_t)fields[FSB_FRAME_OUTCOME],
                                  .status = (fsmbot_status)fields[FSB_FRAME_STATUS],
                                  .error = fault.left > 0 ? fsb_unpack_text(&fault) : NULL,
                                  .pose = fsb_frame_pose(&scene->raw),
                                  .contacts = (uint32_t)fields[FSB_FRAME_CONTACTS],
                                  .command = &scene->command,
                                  .echoes = scene->echoes,
                                  .is_active = scene->is_active,
                                  .cells = scene->cells};
    show_echoes(scene);
    const bool is_sound = !fault.has_failed && show_labels(scene, scene->labels) &&
                          show_plan(scene, scene->plan) && show_variables(scene);
    for (size_t i = 0; i < FSB_COUNT(rooms); i++)
        if (rooms[i]->has_failed)
            return FSMBOT_E_MEMORY;
    return is_sound ? FSMBOT_OK : FSMBOT_E_INPUT;
}

void fsb_scene_release(fsb_scene *scene) {
    if (!scene->manifest)
        return;
    fsb_release(scene->manifest->env, scene->cells);
    fsb_release(scene->manifest->env, scene->is_active);
    fsb_release(scene->manifest->env, scene->variables.items);
    fsb_out_release(&scene->shown_labels);
    fsb_out_release(&scene->shown_plan);
    fsb_out_release(&scene->shown_variables);
    fsb_out_release(&scene->shown_paths);
}
