#include "objective/objective_server.h"

// An error reaches the caller too, who knows whether it goes to the terminal or to a client.
static void log_all_but_errors(void *data, const fsmbot_diagnostic *diagnostic) {
    (void)data;
    if (diagnostic->severity != FSMBOT_SEVERITY_ERROR)
        print_diagnostic(diagnostic);
}

static bool create_executive(objective_server *s, fsmbot_diagnostic *error) {
    static const fsmbot_env env = {.size = sizeof env, .log = log_all_but_errors};
    fsmbot_run_config *run = s->setup->run;
    if (s->has_seed)
        s->setup->sim->world_seed = s->setup->sim->robot_seed = s->seed;
    if (fsmbot_sim_new(s->setup->sim, NULL, &s->sim, error) != FSMBOT_OK)
        return false;
    run->hal = fsmbot_sim_hal(s->sim);
    run->host = s->sim;
    run->heap_bytes = HEAP_BYTES;
    s->load.env = &env;
    s->load.actions = extension_actions(s->extensions);
    return fsmbot_executive_new(&s->load, run, &s->executive, error) == FSMBOT_OK;
}

int open_objective_server(objective_server *s) {
    fsmbot_diagnostic error;
    if (!s->load.libraries)
        return usage_error("give a folder of Objectives with --library DIR");
    s->files.size = sizeof s->files;
    s->load.size = sizeof s->load;
    s->load.env = &printing_env;
    if (fsmbot_setup_load(&s->files, &s->load, &s->setup, NULL) != FSMBOT_OK)
        return EXIT_BAD_INPUT;
    if (!s->setup->sim)
        return input_error("'%s' drives only a simulated robot, not a %s; give one with --robot",
                           command_name, s->setup->robot_class);
    if (!create_executive(s, &error)) {
        print_diagnostic(&error);
        return EXIT_BAD_INPUT;
    }
    catch_interrupts();
    return PROCEED;
}

void step_objective_server(objective_server *s, int64_t patience_ms) {
    const fsmbot_objective *objective = fsmbot_executive_objective(s->executive);
    const bool has_run = objective->run;
    pump_extensions(s->extensions, patience_ms);
    if (fsmbot_executive_step(s->executive, s->now_ms) < 0 && has_run)
        print_diagnostic(&objective->error);
    s->now_ms += s->setup->sim->interval_ms;
}

static void list_objective(void *list, const fsmbot_tree_info *info) {
    if (info->is_runnable)
        json_array_append_new(list, json_pack("{so so so sb}", "name", text_json(info->id),
                                              "description", text_json(info->description),
                                              "subcategory", text_json(info->subcategory),
                                              "favorite", info->is_favorite));
}

json_t *objectives_json(const objective_server *s, fsmbot_diagnostic *error) {
    json_t *list = json_array();
    if (fsmbot_library_list(&s->load, list_objective, list, error) == FSMBOT_OK)
        return list;
    json_decref(list);
    return NULL;
}

json_t *diagnostic_json(const fsmbot_diagnostic *diagnostic) {
    char line[768];
    const char *text = diagnostic->file[0] ? fsmbot_diagnostic_format(diagnostic, line, sizeof line)
                                           : diagnostic->text;
    return json_pack("{ss so}", "code", diagnostic->code, "error", text_json(text));
}

json_t *status_json(const objective_server *s) {
    const fsmbot_objective *objective = fsmbot_executive_objective(s->executive);
    const fsmbot_truth *truth = fsmbot_sim_truth(s->sim);
    const char *status = objective->outcome == FSMBOT_CANCELLED ? "CANCELLED"
                         : objective->outcome == FSMBOT_FAULTED ? "FAULTED"
                                                                : status_name(objective->outcome);
    json_t *json =
        objective->outcome == FSMBOT_FAULTED ? diagnostic_json(&objective->error) : json_object();
    json_object_set_new(json, "id", json_integer(objective->id));
    json_object_set_new(json, "name", text_json(objective->name));
    json_object_set_new(json, "status", json_string(status));
    json_object_set_new(json, "seconds", number_json((double)objective->elapsed_ms / 1000));
    json_object_set_new(json, "robot",
                        json_pack("{so so so so}", "x", number_json(truth->pose.x), "y",
                                  number_json(truth->pose.y), "yaw", number_json(truth->pose.yaw),
                                  "speed",
                                  number_json((truth->left_speed + truth->right_speed) / 2)));
    if (objective->outcome == FSMBOT_RUNNING)
        json_object_set_new(json, "node", text_json(fsmbot_run_report(objective->run)->state_name));
    if (objective->run)
        json_object_set_new(json, "blackboard", store_json(fsmbot_run_store(objective->run)));
    return json;
}

void close_objective_server(objective_server *s) {
    fsmbot_executive_free(s->executive);
    close_extensions(s->extensions);
    fsmbot_sim_free(s->sim);
    fsmbot_setup_free(s->setup);
    release_load_options(&s->load);
}
