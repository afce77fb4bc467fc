// The scenario's handle, which is the first of a file's cases.
#include "scenario/scenario.h"

static fsb_scenario *new_scenario(fsb_reporter *reporter) {
    fsb_scenario *scenario =
        fsb_check_alloc(reporter, fsb_allocate(&reporter->env, 1, sizeof *scenario));
    if (scenario) {
        scenario->env = reporter->env;
        scenario->home.size = sizeof scenario->home;
    }
    return scenario;
}

// It stops at the first that is at fault, since a fault in the shared keys would be in each.
static void read_cases(fsb_scenario *first, fsb_loader *loader) {
    enum { MAX_CASES = 1000 };
    fsb_reporter *reporter = &loader->reporter;
    const fsb_doc_node *root = first->document.root, *cases = fsb_lookup(root, "cases");
    if (!cases)
        fsb_read_scenario(first, loader, root);
    else if (cases->kind != FSB_LIST || cases->count == 0 || cases->count > MAX_CASES)
        FSB_ERROR(reporter, cases->location, "bad-value", "'cases' must be a list of 1 to %d cases",
                  MAX_CASES);
    fsb_scenario *previous = NULL;
    for (uint32_t i = 0; cases && i < cases->count && reporter->status == FSMBOT_OK; i++) {
        fsb_scenario *scenario = previous ? new_scenario(reporter) : first;
        if (!scenario)
            return;
        if (previous)
            previous->shown.next = &scenario->shown;
        const fsb_doc_node *keys = fsb_merge_case(scenario, reporter, root, fsb_item(cases, i));
        if (keys)
            fsb_read_scenario(scenario, loader, keys);
        previous = scenario;
    }
}

fsmbot_status fsmbot_scenario_load(const char *path, const fsmbot_load_options *options,
                                   fsmbot_scenario **out, fsmbot_diagnostic *error) {
    fsb_loader loader;
    if (out)
        *out = NULL;
    if (!out || !path || !fsb_loader_init(&loader, options, path))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    // A test that ignores a misspelt key would pass without testing.
    loader.reporter.strict = true;
    loader.options.size = sizeof loader.options;
    fsb_scenario *scenario = new_scenario(&loader.reporter);
    if (!scenario)
        return fsb_load_status(&loader.reporter, error);
    if (fsb_document_load(&scenario->document, &loader.reporter))
        read_cases(scenario, &loader);
    if (loader.reporter.status == FSMBOT_OK)
        *out = &scenario->shown;
    else
        fsmbot_scenario_free(&scenario->shown);
    return fsb_load_status(&loader.reporter, error);
}

static void free_case(fsb_scenario *whole) {
    const fsmbot_env env = whole->env;
    for (uint32_t i = 0; i < whole->merged.count; i++)
        fsb_release(&env, whole->merged.items[i]);
    void *const lists[] = {whole->obstacles.items,      whole->levels.items,
                           whole->zones.items,          whole->cliffs.items,
                           whole->events.items,         whole->assignments.items,
                           whole->terms.items,          whole->expectations.items,
                           (void *)whole->merged.items, whole->namesakes};
    for (size_t i = 0; i < FSB_COUNT(lists); i++)
        fsb_release(&env, lists[i]);
    fsmbot_behaviour_free(whole->behaviour);
    fsmbot_setup_free(whole->setup);
    fsb_document_release(&whole->document, &env);
    fsb_release(&env, whole);
}

void fsmbot_scenario_free(fsmbot_scenario *scenario) {
    while (scenario) {
        fsb_scenario *whole = (fsb_scenario *)scenario;
        scenario = (fsmbot_scenario *)scenario->next;
        free_case(whole);
    }
}
