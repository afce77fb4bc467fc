// Runs a scenario on one seed, and judges it after each step.
//
// Each play makes a simulator and a run of its own, and the seed decides all their chance, so the
// verdict depends on nothing else. An expectation is judged at the steps within its time. The play
// ends at the first failure, when `until` holds, or with the last step of the duration.
#include "scenario/model.h"

#include "base/assert.h"
#include "base/maths.h"

#include <string.h>

// A run on a large map may hold long paths.
enum { HEAP_BYTES = 1 << 20 };

typedef struct play {
    const fsb_scenario *scenario;
    fsb_moment moment;
    // For each expectation: a goal has been reached, or a rule has been tested at least once.
    bool *is_met;
    int64_t now_ms;
    fsmbot_verdict verdict;
} play;

static void hear_cue(void *data, const char *name) {
    play *p = data;
    snprintf(p->moment.last_cue, sizeof p->moment.last_cue, "%s", name);
    for (uint32_t i = 0; i < p->scenario->terms.count; i++) {
        const fsb_term *term = &p->moment.terms[i];
        if (term->subject == FSB_OF_CUE && strcmp(term->wanted.as.text, name) == 0)
            p->moment.is_cued[i] = true;
    }
}

static fsmbot_pose start_for(const fsb_scenario *scenario, uint64_t seed) {
    fsmbot_pose start = scenario->setup->sim->start;
    uint64_t random = fsb_mix64(seed + 1);
    start.x += scenario->spread * (2 * fsb_uniform(&random) - 1);
    start.y += scenario->spread * (2 * fsb_uniform(&random) - 1);
    start.yaw += scenario->yaw_spread * (2 * fsb_uniform(&random) - 1);
    return start;
}

static fsmbot_status begin_run(play *p, fsmbot_pose start, uint64_t seed, const fsmbot_env *env,
                               fsmbot_diagnostic *error) {
    const fsb_scenario *scenario = p->scenario;
    fsmbot_radar_map_config map = *scenario->setup->map;
    fsmbot_run_config run = *scenario->setup->run;
    if (scenario->map)
        map.grid = *fsmbot_radar_map_grid(scenario->map);
    run.map = &map;
    run.hal = fsmbot_sim_hal(p->moment.sim);
    run.host = p->moment.sim;
    run.start = run.flags & FSMBOT_RUN_LOST ? (fsmbot_pose){0, 0, 0} : start;
    run.flags |= run.flags & FSMBOT_RUN_LOST ? FSMBOT_RUN_AT_START : 0;
    run.seed = seed;
    run.heap_bytes = HEAP_BYTES;
    const fsmbot_status status =
        fsmbot_run_new(scenario->behaviour, &run, env, &p->moment.run, error);
    return status == FSMBOT_OK && scenario->map
               ? fsmbot_radar_map_set_cells(fsmbot_run_map(p->moment.run), scenario->map, error)
               : status;
}

static fsmbot_status begin(play *p, const fsb_scenario *scenario, uint64_t seed,
                           fsmbot_diagnostic *error) {
    *p = (play){.scenario = scenario,
                .moment = {.behaviour = scenario->behaviour,
                           .terms = scenario->terms.items,
                           .namesakes = scenario->namesakes},
                .verdict = {.size = sizeof p->verdict, .has_passed = true}};
    // A failure of the run goes into the verdict, not the log.
    fsmbot_env env = scenario->env;
    env.size = sizeof env;
    env.log = NULL;
    p->is_met = fsb_allocate(&env, scenario->expectations.count, sizeof *p->is_met);
    p->moment.is_cued = fsb_allocate(&env, scenario->terms.count, sizeof *p->moment.is_cued);
    p->moment.counted = fsb_allocate(&env, scenario->terms.count, sizeof *p->moment.counted);
    if (!p->is_met || !p->moment.is_cued || !p->moment.counted)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    fsmbot_home home = scenario->home;
    home.on_cue = hear_cue;
    home.data = p;
    fsmbot_sim_config sim = *scenario->setup->sim;
    sim.home = &home;
    sim.world_seed = sim.robot_seed = seed;
    sim.start = start_for(scenario, seed);
    const fsmbot_status status = fsmbot_sim_new(&sim, &env, &p->moment.sim, error);
    return status == FSMBOT_OK ? begin_run(p, sim.start, seed, &env, error) : status;
}

static void finish(play *p) {
    fsmbot_run_free(p->moment.run);
    fsmbot_sim_free(p->moment.sim);
    fsb_release(&p->scenario->env, p->is_met);
    fsb_release(&p->scenario->env, p->moment.is_cued);
    fsb_release(&p->scenario->env, p->moment.counted);
}

static fsb_line expected_line(play *p) {
    return (fsb_line){p->verdict.expected, sizeof p->verdict.expected};
}

static fsb_line seen_line(play *p) {
    return (fsb_line){p->verdict.seen, sizeof p->verdict.seen};
}

// Only the first failure is kept.
static bool begin_failure(play *p) {
    const bool is_first = p->verdict.has_passed;
    p->verdict.has_passed = false;
    p->verdict.time_ms = p->now_ms;
    return is_first;
}

static void fail_run(play *p, const char *reason) {
    if (!begin_failure(p))
        return;
    fsb_append(expected_line(p), "a run without errors");
    fsb_append(seen_line(p), "%s", reason);
}

static void fail(play *p, const fsb_expectation *expectation, const char *remark) {
    if (!begin_failure(p))
        return;
    p->verdict.line = expectation->source->location.line;
    fsb_append_doc_node(expected_line(p), expectation->source);
    fsb_append(seen_line(p), "%s", remark);
    fsb_append_seen(seen_line(p), &p->moment, expectation->condition);
}

// A period is judged at its last step. One that the end of the run cuts short is not.
static void judge_period(play *p, const fsb_expectation *e, bool *has_had_one, bool is_last) {
    const int64_t interval_ms = p->scenario->setup->sim->interval_ms;
    FSB_ASSERT(e->period_ms > 0);
    if ((p->now_ms + e->period_ms - 1) % e->period_ms + interval_ms >= e->period_ms &&
        p->now_ms > 0) {
        if (!fsb_holds(&p->moment, e->condition))
            fail(p, e, "");
        fsb_restart_counts(&p->moment, e->condition);
        *has_had_one = true;
    } else if (is_last && !*has_had_one) {
        fail(p, e, "the run ended within its first period; ");
    }
}

static void judge(play *p, bool is_last) {
    const int64_t interval_ms = p->scenario->setup->sim->interval_ms;
    bool earlier_goal_is_met = true;
    for (uint32_t i = 0; i < p->scenario->expectations.count; i++) {
        const fsb_expectation *e = &p->scenario->expectations.items[i];
        const bool is_open = p->now_ms >= e->from_ms && p->now_ms <= e->to_ms;
        const bool is_closing = is_last || p->now_ms + interval_ms > e->to_ms;
        if (e->quantifier == FSB_END) {
            if (is_last && !fsb_holds(&p->moment, e->condition))
                fail(p, e, "");
        } else if (e->quantifier == FSB_EACH) {
            judge_period(p, e, &p->is_met[i], is_last);
        } else if (e->quantifier == FSB_NEVER || e->quantifier == FSB_ALWAYS) {
            p->is_met[i] = p->is_met[i] || is_open;
            if (is_open && fsb_holds(&p->moment, e->condition) == (e->quantifier == FSB_NEVER))
                fail(p, e, "");
            else if (is_open && fsb_has_clash(&p->moment, e->condition))
                fail(p, e, "a value of another type, which cannot be compared; ");
            else if (is_closing && !p->is_met[i])
                fail(p, e, "no step of the run fell in that time; ");
            else if (is_last && e->has_end && p->now_ms + interval_ms <= e->to_ms)
                fail(p, e, "'until' ended the run before that time was up; ");
        } else {
            const bool is_its_turn = e->quantifier == FSB_REACH || earlier_goal_is_met;
            earlier_goal_is_met = p->is_met[i] =
                p->is_met[i] || (is_open && is_its_turn && fsb_holds(&p->moment, e->condition));
            if (is_closing && !p->is_met[i])
                fail(p, e, is_its_turn ? "" : "the goal before it is not yet reached; ");
        }
    }
}

static bool is_due(const play *p, int64_t time_ms) {
    return time_ms <= p->now_ms && time_ms > p->now_ms - p->scenario->setup->sim->interval_ms;
}

static void carry_robot(play *p) {
    for (uint32_t i = 0; i < p->scenario->carries.count; i++) {
        const fsb_carry *carry = &p->scenario->carries.items[i];
        const double yaw = fsmbot_sim_truth(p->moment.sim)->pose.yaw + carry->turn;
        if (is_due(p, carry->time_ms) &&
            fsmbot_sim_carry(p->moment.sim, (fsmbot_pose){carry->to.x, carry->to.y, yaw}) !=
                FSMBOT_OK)
            fail_run(p, "the robot does not fit where an event carries it");
    }
}

static void assign_variables(play *p) {
    for (uint32_t i = 0; i < p->scenario->assignments.count; i++) {
        const fsb_assignment *a = &p->scenario->assignments.items[i];
        if (is_due(p, a->time_ms) &&
            fsmbot_store_set(fsmbot_run_store(p->moment.run), a->variable, a->value) != FSMBOT_OK)
            fail_run(p, "an event's variable does not fit in the store");
    }
}

// Without power the behaviour stands still, but the world goes on.
static void step(play *p) {
    const fsmbot_truth *truth = fsmbot_sim_truth(p->moment.sim);
    char text[sizeof p->verdict.seen];
    memset(p->moment.is_cued, 0, p->scenario->terms.count * sizeof *p->moment.is_cued);
    if (truth->is_powered_off || truth->is_flat)
        fsmbot_sim_hal(p->moment.sim)->poll(p->moment.sim, p->now_ms);
    else if (fsmbot_run_step(p->moment.run, p->now_ms) < 0)
        fail_run(p, fsmbot_diagnostic_format(fsmbot_run_error(p->moment.run), text, sizeof text));
    assign_variables(p);
    carry_robot(p);
}

static void play_out(play *p) {
    const fsb_scenario *scenario = p->scenario;
    const int64_t interval_ms = scenario->setup->sim->interval_ms;
    FSB_ASSERT(interval_ms > 0);
    for (bool is_last = false; !is_last && p->verdict.has_passed; p->now_ms += interval_ms) {
        step(p);
        is_last = p->now_ms + interval_ms > scenario->duration_ms ||
                  (scenario->until.count > 0 && fsb_holds(&p->moment, scenario->until));
        judge(p, is_last);
    }
}

fsmbot_status fsb_try_setup(const fsb_scenario *scenario, fsmbot_diagnostic *error) {
    play p;
    const fsmbot_status status = begin(&p, scenario, scenario->shown.first_seed, error);
    finish(&p);
    return status;
}

fsmbot_status fsmbot_scenario_run(const fsmbot_scenario *scenario, uint64_t seed,
                                  fsmbot_verdict *verdict, fsmbot_diagnostic *error) {
    if (!scenario || !verdict)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    play p;
    fsmbot_status status = begin(&p, (const fsb_scenario *)scenario, seed, error);
    if (status == FSMBOT_OK)
        play_out(&p);
    p.verdict.has_passed = p.verdict.has_passed && status == FSMBOT_OK;
    if (!fsb_hand_over(verdict, &p.verdict, sizeof p.verdict))
        status = fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    finish(&p);
    return status;
}
