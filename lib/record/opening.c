// What a recording holds before its first step: the behaviour's files, and how the run began.
#include "engine/builder.h"
#include "record/recorder.h"
#include "world/radar_map.h"

typedef struct embedding {
    fsmbot_recorder *recorder;
    const fsmbot_load_options *load; // The host's.
    fsb_names paths;
} embedding;

static fsmbot_status read_as_the_host_does(void *data, const char *path, const char **bytes,
                                           size_t *length) {
    const fsmbot_load_options *load = ((const embedding *)data)->load;
    return load->read_file(load->file_data, path, bytes, length);
}

static void attach_once(void *data, const char *path, const char *bytes, size_t length) {
    embedding *e = data;
    fsb_mcap_writer *writer = &e->recorder->scribe.writer;
    if (fsb_names_find(&e->paths, path) != FSB_NONE)
        return;
    if (fsb_names_add(&e->paths, &e->recorder->env, path) == FSB_NONE)
        writer->pending.has_failed = true;
    fsb_mcap_attach(writer, path, FSB_SOURCE_TYPE, bytes, length);
}

// A list of copies that lack `prepare`, as the stand-ins will. The copies follow it in one block.
static const fsmbot_action **unprepared(const fsmbot_action *const *actions,
                                        const fsmbot_env *env) {
    size_t count = 0;
    while (actions && actions[count])
        count++;
    const fsmbot_action **list = fsb_allocate(env, count + 1, sizeof(void *) + sizeof **list);
    fsmbot_action *copies = list ? (void *)(list + count + 1) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        list[i] = fsb_adopt(&copies[i], sizeof *copies, actions[i]) ? &copies[i] : actions[i];
        if (copies[i].name && fsb_is_hosts(&copies[i]))
            copies[i].prepare = NULL;
    }
    return list;
}

static bool have_one_shape(const fsmbot_behaviour *a, const fsmbot_behaviour *b) {
    if (a->nodes.count != b->nodes.count || a->routes.count != b->routes.count ||
        a->image.ops.count != b->image.ops.count)
        return false;
    for (uint32_t i = 0; i < a->nodes.count; i++)
        if (strcmp(a->nodes.items[i].action->name, b->nodes.items[i].action->name) != 0 ||
            strcmp(fsb_behaviour_name(a, a->nodes.items[i].name),
                   fsb_behaviour_name(b, b->nodes.items[i].name)) != 0)
            return false;
    return true;
}

fsmbot_status fsb_embed_behaviour(fsmbot_recorder *recorder, const fsmbot_run *run,
                                  const char *agent, const fsmbot_load_options *load,
                                  fsmbot_behaviour **out, fsmbot_diagnostic *error) {
    // The host has heard its warnings once.
    fsmbot_env quiet = recorder->env;
    quiet.log = NULL;
    const fsmbot_action **actions = unprepared(load->actions, &quiet);
    if (!actions)
        return fsb_no_memory(error);
    embedding e = {.recorder = recorder, .load = load};
    fsmbot_load_options options = *load;
    options.size = sizeof options;
    options.env = &quiet;
    options.strict = false;
    options.actions = actions;
    options.read_file = load->read_file ? read_as_the_host_does : NULL;
    options.on_file = attach_once;
    options.file_data = &e;
    const fsmbot_status status = fsmbot_behaviour_load(agent, &options, out, error);
    fsb_release(&quiet, (void *)actions);
    fsb_names_release(&e.paths, &quiet);
    if (status != FSMBOT_OK || have_one_shape(*out, run->context.behaviour))
        return status;
    return fsb_file_fault(error, FSMBOT_E_ARGUMENT, agent, "bad-argument",
                          "this is not the behaviour of the run that is to be recorded");
}

fsmbot_status fsb_embed_snapshot(fsmbot_recorder *recorder, fsmbot_run *run,
                                 fsmbot_diagnostic *error) {
    (void)recorder;
    (void)run;
    return fsb_refuse(error, FSMBOT_E_ARGUMENT, "the run has stepped already");
}

static bool is_as_built(const fsmbot_store *store, uint32_t slot, const fsb_image *image) {
    const uint32_t built = fsb_image_find(image, fsb_variable_name(store, slot));
    if (store->cells[slot].writes != (built == FSB_NONE ? 0 : image->cells.items[built].writes))
        return false;
    const fsmbot_store first = {.image = image, .cells = image->cells.items};
    return built == FSB_NONE ? store->cells[slot].type == FSMBOT_UNSET
                             : fsb_hash_value(store, slot, 0) == fsb_hash_value(&first, built, 0);
}

static void capture_cells(fsmbot_recorder *recorder, const fsmbot_radar_map *map) {
    const size_t count = fsb_map_index(map, 0, map->config.grid.height);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && map->evidence[end] == map->evidence[first] &&
               map->stamps[end] == map->stamps[first] && map->contacts[end] == map->contacts[first])
            end++;
        const fsb_item item = {.kind = FSB_ITEM_MAP_CELLS,
                               .words = {first, end - first, (uint8_t)map->evidence[first],
                                         map->stamps[first], map->contacts[first]}};
        if (map->evidence[first] || map->stamps[first] || map->contacts[first])
            fsb_capture(recorder, &item, NULL);
    }
}

void fsb_capture_opening(fsmbot_recorder *recorder, const fsmbot_behaviour *behaviour) {
    const fsmbot_store *store = &recorder->interposer.run->context.store;
    const fsmbot_radar_map *map = recorder->interposer.run->body.map;
    for (uint32_t slot = 0; slot < store->cell_count; slot++)
        if (fsb_variable_name(store, slot) && !is_as_built(store, slot, &behaviour->image))
            fsb_capture_variable(recorder, slot);
    capture_cells(recorder, map);
    for (int32_t i = 0; i < map->label_count; i++) {
        const fsb_known_label *known = &map->labels[i];
        const fsb_item item = {
            .kind = FSB_ITEM_MAP_LABEL,
            .words = {fsb_bits_of(known->label.position.x), fsb_bits_of(known->label.position.y),
                      (uint64_t)known->label.seen_ms, fsb_bits_of(known->label.weight),
                      (uint64_t)known->faded_ms, (uint64_t)known->misses}};
        fsb_capture(recorder, &item, known->label.name);
    }
    const fsb_item clock = {.kind = FSB_ITEM_MAP_CLOCK,
                            .words = {(uint64_t)map->cleaned_ms, (uint64_t)map->cleaning_row}};
    if (map->cleaned_ms >= 0)
        fsb_capture(recorder, &clock, NULL);
}
