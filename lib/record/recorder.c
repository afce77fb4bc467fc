// The public calls of a recorder, which make and free it. All its memory is allocated here, before
// the first step. The file is created last, so a recorder that is refused leaves no file, and the
// run as it was.
#include "map/radar_map.h"
#include "record/manifest.h"
#include "record/opening.h"

#include <stdio.h>

enum { FRAME_MS = 200, FLUSH_MS = 750, MAX_FLUSH_MS = 3600000, QUEUE_BYTES = 3 << 20 };

static bool complete(fsmbot_recorder_config *config, const fsmbot_run *run) {
    const fsmbot_grid *grid = &run->robot->map->config.grid;
    config->frame_ms = config->frame_ms ? config->frame_ms : FRAME_MS;
    config->flush_ms = config->flush_ms ? config->flush_ms : FLUSH_MS;
    // A keyframe has every variable, and at worst two bytes for a cell.
    if (config->queue_bytes == 0)
        config->queue_bytes = QUEUE_BYTES + (size_t)run->context.store.heap_size +
                              (size_t)2 * (size_t)grid->width * (size_t)grid->height;
    return config->frame_ms > 0 && config->flush_ms > 0 && config->flush_ms <= MAX_FLUSH_MS;
}

static bool allocate_parts(fsmbot_recorder *recorder, const fsmbot_run *run,
                           const fsmbot_recorder_config *config) {
    const fsmbot_env *env = &recorder->env;
    if (!fsb_queue_init(&recorder->queue, config->queue_bytes, env))
        return false;
    recorder->entry.capacity = recorder->queue.capacity - sizeof(fsb_entry);
    recorder->entry.bytes = fsb_reserve(env, recorder->entry.capacity, 1);
    recorder->writes = fsb_reserve(env, run->context.store.cell_count, sizeof *recorder->writes);
    return recorder->entry.bytes && recorder->writes &&
           fsb_index_set_init(&recorder->touched, run->context.store.cell_count, env) &&
           fsb_frame_writer_init(&recorder->frames, run, config->frame_ms, env);
}

static void release(fsmbot_recorder *recorder) {
    const fsmbot_env env = recorder->env;
    fsb_withdraw(&recorder->hooks, &env);
    fsb_writer_thread_release(&recorder->writer_thread);
    fsb_queue_release(&recorder->queue, &env);
    fsb_frame_writer_release(&recorder->frames, &env);
    fsb_release(&env, recorder->entry.bytes);
    fsb_release(&env, recorder->writes);
    fsb_release(&env, recorder->touched.words);
    fsb_release(&env, recorder);
}

static fsmbot_status open_file(fsmbot_recorder *recorder, fsmbot_run *run,
                               const fsmbot_recorder_config *config,
                               const fsmbot_load_options *load, fsmbot_diagnostic *error) {
    fsb_pack_manifest(&recorder->writer_thread.manifest_bytes, run, config->agent, load);
    if (!allocate_parts(recorder, run, config) ||
        !fsb_install_hooks(&recorder->hooks, run, &recorder->env))
        return fsb_no_memory(error);
    recorder->writer_thread.queue = &recorder->queue;
    recorder->writer_thread.flush_ms = config->flush_ms;
    return fsb_writer_thread_start(&recorder->writer_thread, config->path, config->overwrite,
                                   error);
}

static fsmbot_status begin(fsmbot_recorder *recorder, fsmbot_run *run,
                           const fsmbot_recorder_config *config, const fsmbot_load_options *load,
                           fsmbot_diagnostic *error) {
    fsmbot_behaviour *embedded = NULL;
    fsmbot_status status = FSMBOT_OK;
    if (config->agent)
        status = fsb_embed_behaviour(recorder, run, config->agent, load, &embedded, error);
    if (status == FSMBOT_OK && fsb_has_past(run))
        status = fsb_embed_snapshot(recorder, run, error);
    if (status == FSMBOT_OK)
        status = open_file(recorder, run, config, load, error);
    if (status == FSMBOT_OK) {
        run->context.store.observer = &recorder->hooks.observer;
        run->robot->hal = fsb_hooked_hal(fsb_callbacks_of(&run->robot->hal));
        run->robot->config.host = &recorder->hardware;
        fsb_capture_opening(recorder, embedded ? embedded : run->context.behaviour);
        fsb_recorder_commit(recorder, false);
        fsb_index_set_fill(&recorder->touched);
        fsb_note_writes(recorder);
        recorder->may_wait = config->may_wait;
    }
    fsmbot_behaviour_free(embedded);
    return status;
}

fsmbot_status fsmbot_recorder_new(fsmbot_run *run, const fsmbot_recorder_config *config,
                                  const fsmbot_env *env, fsmbot_recorder **out,
                                  fsmbot_diagnostic *error) {
    fsmbot_recorder_config own;
    fsmbot_load_options load;
    fsmbot_env own_env;
    if (out)
        *out = NULL;
    if (!out || !run || !fsb_copy_env(&own_env, env) || !fsb_copy_sized(&own, sizeof own, config) ||
        !own.path || !fsb_copy_sized(&load, sizeof load, own.load))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (!complete(&own, run))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a time of the recorder is out of range");
    if (run->context.observer || run->context.is_busy || run->context.status != FSMBOT_OK)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "the run %s",
                             run->context.observer  ? "has a recorder already"
                             : run->context.is_busy ? "is in a step"
                                                    : "has failed");
    fsmbot_recorder *recorder = fsb_allocate(&own_env, 1, sizeof *recorder);
    if (!recorder)
        return fsb_no_memory(error);
    recorder->hooks = (fsb_run_hooks){.observer = {fsb_capture_event}, .call = fsb_capture_call};
    recorder->env = own_env;
    snprintf(recorder->path, sizeof recorder->path, "%s", own.path);
    recorder->may_wait = recorder->is_hosts_turn = true;
    recorder->hardware = (fsb_hardware_hooks){run->robot->hal, run->robot->config.host,
                                              fsb_capture_hardware, recorder};
    recorder->steps = run->report.steps;
    fsb_writer_thread_init(&recorder->writer_thread);
    const char **inputs = fsb_inputs_of_replay(run->context.behaviour, load.inputs, &own_env);
    load.inputs = inputs;
    const fsmbot_status status =
        inputs ? begin(recorder, run, &own, &load, error) : fsb_no_memory(error);
    fsb_release(&own_env, (void *)inputs);
    if (status == FSMBOT_OK)
        *out = recorder;
    else
        release(recorder);
    return status;
}

const fsmbot_diagnostic *fsmbot_recorder_error(const fsmbot_recorder *recorder) {
    return recorder && recorder->status != FSMBOT_OK ? &recorder->error : NULL;
}

fsmbot_status fsmbot_recorder_close(fsmbot_recorder *recorder, fsmbot_diagnostic *error) {
    if (!recorder)
        return FSMBOT_OK;
    if (recorder->hooks.run && !fsb_context_is_idle(&recorder->hooks.run->context))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a callback cannot close the recorder");
    fsb_recorder_leave(recorder);
    fsb_writer_thread_finish(&recorder->writer_thread);
    fsb_heed_writer_thread(recorder);
    const fsmbot_status status = recorder->status;
    if (status != FSMBOT_OK && error)
        *error = recorder->error;
    release(recorder);
    return status;
}
