#include "rig.h"

#include <stdio.h>

void rig_open(rig *r, const char *agent_path, const fsmbot_action *const *actions) {
    static const char *const inputs[] = {"wanted.name", NULL};
    *r = (rig){.config = {.size = sizeof r->config,
                          .path = r->path,
                          .agent = r->agent,
                          .load = &r->load,
                          .overwrite = true,
                          .may_wait = true},
               .load = {.size = sizeof r->load, .actions = actions, .inputs = inputs}};
    snprintf(r->agent, sizeof r->agent, "%s", agent_path);
    snprintf(r->path, sizeof r->path, "%s", scratch_path("run.mcap"));
    spy_init(&r->spy);
    fsmbot_diagnostic error;
    static const fsmbot_home home = FSMBOT_INIT(fsmbot_home);
    ASSERT_OK(fsmbot_setup_load(NULL, NULL, &r->setup, NULL));
    REQUIRE(fsmbot_behaviour_load(r->agent, &r->load, &r->behaviour, &error) == FSMBOT_OK, "%s",
            error.text);
    r->setup->sim->home = &home;
    ASSERT_OK(fsmbot_sim_new(r->setup->sim, NULL, &r->sim, NULL));
    r->setup->run->hal = fsmbot_sim_hal(r->sim);
    r->setup->run->host = r->sim;
    // A search then takes many steps, and any change to the planner's work shows.
    r->setup->run->plan_slice = 7000;
    REQUIRE(fsmbot_run_new(r->behaviour, r->setup->run, NULL, &r->run, &error) == FSMBOT_OK, "%s",
            error.text);
    r->report = fsmbot_run_report(r->run);
}

void rig_record(rig *r) {
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_recorder_new(r->run, &r->config, &r->spy.env, &r->recorder, &error) == FSMBOT_OK,
            "%s", error.text);
}

void rig_step(rig *r, int count) {
    for (; count > 0; count--, r->now_ms += r->setup->sim->interval_ms)
        REQUIRE(fsmbot_run_step(r->run, r->now_ms) >= 0, "%s", fsmbot_run_error(r->run)->text);
}

uint64_t rig_close(rig *r) {
    const uint64_t trace_hash = r->report->trace_hash;
    ASSERT_OK(fsmbot_recorder_close(r->recorder, NULL));
    fsmbot_run_free(r->run);
    fsmbot_sim_free(r->sim);
    fsmbot_behaviour_free(r->behaviour);
    fsmbot_setup_free(r->setup);
    ck_assert_int_eq(r->spy.live_blocks, 0);
    return trace_hash;
}

fsmbot_recording *must_open(const char *path) {
    fsmbot_recording *recording;
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_recording_load(path, NULL, &recording, &error) == FSMBOT_OK, "%s", error.text);
    return recording;
}

fsmbot_replay_result must_replay(const char *path, const fsmbot_replay_config *config) {
    fsmbot_recording *recording = must_open(path);
    fsmbot_replay_result result = FSMBOT_INIT(fsmbot_replay_result);
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_recording_replay(recording, config, &result, &error) == FSMBOT_OK, "%s",
            error.text);
    fsmbot_recording_free(recording);
    return result;
}

void assert_replays_to(const char *path, uint64_t trace_hash) {
    const fsmbot_replay_result result = must_replay(path, NULL);
    REQUIRE(!result.differs, "step %ld\n%s\n%s", (long)result.steps, result.recorded,
            result.replayed);
    ck_assert_uint_eq(result.trace_hash, trace_hash);
}

fsmbot_replay_result replay_edited(const char *path, const char *name, const char *text) {
    const fsmbot_replay_config config = {.size = sizeof config,
                                         .agent = write_scratch_text(name, text)};
    return must_replay(path, &config);
}
