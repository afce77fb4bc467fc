// The run's handle, and the step.
#include "engine/run.h"

#include "engine/machine.h"
#include "engine/settings.h"
#include "map/radar_map.h"

fsmbot_status fsb_check_hal(const fsmbot_hal *hal, fsmbot_diagnostic *error) {
    if ((hal->drive_wheels || (hal->drive_heading && hal->stop)) &&
        (hal->read_pose || hal->read_wheels))
        return FSMBOT_OK;
    return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                         "the hardware needs drive_wheels, or drive_heading and stop; and "
                         "read_pose or read_wheels");
}

static const char *missing_part(const fsb_body *body, uint32_t needs) {
    const fsmbot_hal *hal = &body->hal;
    if (needs & FSMBOT_NEEDS_RANGE && (!hal->read_range || body->robot.sensor_count == 0))
        return "a range sensor (read_range)";
    if (needs & FSMBOT_NEEDS_LABELS && !hal->read_label)
        return "a camera that reads labels (read_label)";
    if (needs & FSMBOT_NEEDS_LINE && !hal->read_line)
        return "a line sensor (read_line)";
    if (needs & FSMBOT_NEEDS_SIGNALS && !hal->read_signal)
        return "named signals (read_signal)";
    if (needs & FSMBOT_NEEDS_CUES && !hal->cue)
        return "cues (cue)";
    return needs & FSMBOT_NEEDS_POWER_OFF && !hal->power_off ? "a power switch (power_off)" : NULL;
}

// Collects what the behaviour needs, and refuses it if the robot lacks a part.
static fsmbot_status survey_needs(fsmbot_run *run, fsmbot_diagnostic *error) {
    const fsmbot_behaviour *behaviour = run->context.behaviour;
    fsb_reporter reporter = {0};
    for (uint32_t i = 0; i < behaviour->nodes.count && reporter.status == FSMBOT_OK; i++) {
        const fsb_node *node = &behaviour->nodes.items[i];
        const char *part = missing_part(&run->body, node->action->needs);
        reporter.file = fsb_node_file(behaviour, node);
        if (part)
            FSB_ERROR(&reporter, node->location, "missing-part",
                      "%s '%s' needs %s, and this robot has none", fsb_node_noun(node),
                      fsb_behaviour_name(behaviour, node->name), part);
        run->body.needs |= node->action->needs;
    }
    return fsb_load_status(&reporter, error);
}

static fsmbot_status new_planner(const fsb_body *body, const fsmbot_radar_map *map,
                                 fsmbot_planner **out, fsmbot_diagnostic *error) {
    const fsmbot_planner_config config = {sizeof config, map->config.grid, body->config.plan_nodes};
    return fsmbot_planner_new(&config, &map->env, out, error);
}

bool fsb_change_grid(fsb_body *body, fsmbot_grid grid) {
    fsmbot_radar_map_config config = body->map->config;
    config.size = sizeof config;
    config.grid = grid;
    fsmbot_radar_map *map;
    fsmbot_planner *planner = NULL;
    const bool is_made = fsmbot_radar_map_new(&config, &body->map->env, &map, NULL) == FSMBOT_OK &&
                         (!body->planner || new_planner(body, map, &planner, NULL) == FSMBOT_OK);
    if (is_made) {
        fsb_swap_maps(body->map, map);
        fsmbot_planner_free(body->planner);
        body->planner = planner;
    }
    fsmbot_radar_map_free(map);
    return is_made;
}

static fsmbot_status build_body(fsmbot_run *run, fsmbot_diagnostic *error) {
    fsb_body *body = &run->body;
    const fsmbot_env *env = &run->context.env;
    fsmbot_status status = fsb_copy_description(&body->robot, body->config.robot, env, error);
    if (status == FSMBOT_OK)
        status = survey_needs(run, error);
    if (status == FSMBOT_OK)
        status = fsmbot_radar_map_new(body->config.map, env, &body->map, error);
    if (status == FSMBOT_OK && body->needs & FSMBOT_NEEDS_PLANNER)
        status = new_planner(body, body->map, &body->planner, error);
    if (status != FSMBOT_OK)
        return status;
    body->echoes = fsb_allocate(env, body->robot.sensor_count, sizeof *body->echoes);
    if (!body->echoes)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    fsb_forget_echoes(body);
    if (!body->hal.aim_head)
        body->robot.head_limit = 0;
    body->senses = (fsmbot_senses){.robot = &body->robot,
                                   .echoes = body->echoes,
                                   .pose = body->config.start,
                                   .min_obstacle_distance = body->config.min_obstacle_distance,
                                   .sectors = body->config.sectors};
    return FSMBOT_OK;
}

static void release(fsmbot_run *run) {
    const fsmbot_env env = run->context.env;
    fsb_release(&env, run->body.echoes);
    fsmbot_planner_free(run->body.planner);
    fsmbot_radar_map_free(run->body.map);
    fsb_release_description(&run->body.robot, &env);
    fsb_context_release(&run->context);
    fsb_release(&env, run);
}

void fsb_run_describe(fsmbot_run *run, uint32_t stepped) {
    const fsmbot_context *context = &run->context;
    const fsmbot_behaviour *behaviour = context->behaviour;
    fsmbot_report *report = &run->report;
    report->state = (int32_t)stepped;
    report->next_state = (int32_t)fsb_machine_current(context);
    report->entered = context->has_entered;
    report->outcome = context->outcome;
    report->epoch = run->body.odometer.last.epoch;
    report->plan = fsmbot_planner_plan(run->body.planner);
    report->state_name = fsb_behaviour_name(behaviour, behaviour->nodes.items[stepped].name);
    report->signal =
        context->signal == FSB_NONE ? NULL : fsb_behaviour_name(behaviour, context->signal);
}

fsmbot_status fsmbot_run_new(const fsmbot_behaviour *behaviour, const fsmbot_run_config *config,
                             const fsmbot_env *env, fsmbot_run **out, fsmbot_diagnostic *error) {
    fsmbot_run_config own;
    fsmbot_hal hal;
    fsmbot_env own_env;
    if (out)
        *out = NULL;
    if (!out || !behaviour || !config || !fsb_copy_env(&own_env, env) ||
        !fsb_copy_sized(&own, sizeof own, config) || !own.hal ||
        !fsb_copy_sized(&hal, sizeof hal, own.hal))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (fsb_check_hal(&hal, error) != FSMBOT_OK)
        return FSMBOT_E_ARGUMENT;
    if (!fsb_complete_run_config(&own))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a setting of the run is out of range");
    fsmbot_run *run = fsb_allocate(&own_env, 1, sizeof *run);
    if (!run)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    run->body.config = own;
    run->body.hal = hal;
    fsmbot_status status =
        fsb_context_init(&run->context, behaviour, own.heap_bytes, own.spare_names, &own_env);
    status = status == FSMBOT_OK ? build_body(run, error)
                                 : fsb_set_error(error, status, "the variables do not fit: %s",
                                                 fsmbot_status_text(status));
    if (status != FSMBOT_OK) {
        release(run);
        return status;
    }
    run->context.body = &run->body;
    run->context.seed = own.seed;
    run->context.reaction_ms = own.reaction_ms;
    run->report = (fsmbot_report){.senses = &run->body.senses, .command = &run->body.sent};
    fsb_run_describe(run, fsb_machine_current(&run->context));
    *out = run;
    return FSMBOT_OK;
}

static uint64_t absorb(uint64_t hash, uint64_t word) {
    return fsb_mix64(hash + 0x9e3779b97f4a7c15U) ^ word;
}

static uint64_t absorb_number(uint64_t hash, double number) {
    const double unsigned_zero = number + 0.0;
    uint64_t bits;
    memcpy(&bits, &unsigned_zero, sizeof bits);
    return absorb(hash, bits);
}

static void hash_step(fsmbot_run *run) {
    const fsmbot_context *context = &run->context;
    const fsb_name *names = context->behaviour->bytecode.names.entries.items;
    const fsmbot_command *command = &run->body.sent;
    const bool by_wheels = command->drive == FSMBOT_DRIVE_WHEELS;
    const uint64_t state = names[context->behaviour->nodes.items[run->report.state].name].hash;
    const uint64_t signal = context->signal == FSB_NONE ? 0 : names[context->signal].hash;
    uint64_t hash =
        absorb(run->report.trace_hash, (uint64_t)context->now_ms << 2 | (uint64_t)command->drive);
    hash = absorb(hash, state << 32 | signal);
    hash = absorb_number(hash, by_wheels ? command->left : command->heading);
    hash = absorb_number(hash, by_wheels ? command->right : command->speed);
    run->report.trace_hash = fsb_mix64(absorb_number(hash, command->head_angle));
}

static void shut_down(fsmbot_run *run) {
    run->context.is_busy = true;
    fsb_context_halt(&run->context);
    fsb_command_motors(&run->context, false);
    run->context.is_busy = false;
}

static fsmbot_status step(fsmbot_run *run, int64_t now_ms) {
    fsmbot_context *context = &run->context;
    if (!fsb_context_open(context, now_ms)) {
        // Inside a callback the outer step will do it.
        if (!context->is_busy)
            shut_down(run);
        return context->status;
    }
    const uint32_t stepped = fsb_machine_current(context);
    context->signal = FSB_NONE;
    context->has_entered = false;
    run->body.step_ms = run->report.steps > 0 ? now_ms - run->report.time_ms : 0;

    const bool can_see = fsb_sense(context);
    if (can_see)
        fsb_context_step(context);
    fsb_command_motors(context, can_see && context->status == FSMBOT_OK &&
                                    context->outcome == FSMBOT_RUNNING);
    if (context->status != FSMBOT_OK)
        fsb_context_halt(context);

    run->report.time_ms = now_ms;
    run->report.steps++;
    fsb_run_describe(run, stepped);
    hash_step(run);
    context->is_busy = false;
    return context->status == FSMBOT_OK && !can_see ? FSMBOT_PENDING : context->status;
}

fsmbot_status fsmbot_run_step(fsmbot_run *run, int64_t now_ms) {
    if (!run)
        return FSMBOT_E_ARGUMENT;
    FSB_NOTIFY(run->context.observer, FSB_STEP_BEGINS, .whole = now_ms);
    const fsmbot_status status = step(run, now_ms);
    FSB_NOTIFY(run->context.observer, FSB_STEP_ENDS, .whole = status);
    return status;
}

fsmbot_status fsmbot_run_stop(fsmbot_run *run) {
    if (!run || !fsb_context_is_idle(&run->context))
        return FSMBOT_E_ARGUMENT;
    FSB_NOTIFY(run->context.observer, FSB_STOP_BEGINS);
    run->context.is_busy = true;
    const bool has_stopped = fsb_command_motors(&run->context, false);
    run->context.is_busy = false;
    FSB_NOTIFY(run->context.observer, FSB_STOP_ENDS);
    return has_stopped ? FSMBOT_OK : FSMBOT_E_ROBOT;
}

const fsmbot_report *fsmbot_run_report(const fsmbot_run *run) {
    return run ? &run->report : NULL;
}

bool fsmbot_run_is_active(const fsmbot_run *run, size_t node) {
    return run && node < run->context.behaviour->nodes.count &&
           fsb_node_is_active(&run->context, (uint32_t)node);
}

fsmbot_store *fsmbot_run_store(fsmbot_run *run) {
    return run ? &run->context.store : NULL;
}

fsmbot_radar_map *fsmbot_run_map(fsmbot_run *run) {
    return run ? run->body.map : NULL;
}

const fsmbot_diagnostic *fsmbot_run_error(const fsmbot_run *run) {
    return run && run->context.status != FSMBOT_OK ? &run->context.error : NULL;
}

void fsmbot_run_free(fsmbot_run *run) {
    if (!run || !fsb_context_is_idle(&run->context))
        return;
    FSB_NOTIFY(run->context.observer, FSB_RUN_ENDS);
    shut_down(run);
    run->context.is_busy = true;
    release(run);
}
