// Each public function with one wrong argument, and from inside a callback. list_calls.py writes
// the calls. Each is made in a process of its own, so that one fault does not hide the next.
#include "test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LATER_MS = 1000, NOT_REFUSED = 42 };

static struct {
    fsmbot_behaviour *behaviour, *tree_behaviour;
    fsmbot_builder *builder;
    fsmbot_context *context;
    fsmbot_draft *draft;
    fsmbot_archive *archive;
    fsmbot_store *store;
    fsmbot_run *run;
    fsmbot_fsm *fsm;
    fsmbot_tree *tree;
    fsmbot_rpn *rpn;
    fsmbot_radar_map *radar_map;
    fsmbot_planner *planner;
    fsmbot_sim *sim;
    fsmbot_executive *executive;
    fsmbot_setup *setup;
    fsmbot_scenario *scenario;
    fsmbot_trial *trial;
    fsmbot_run_config *run_config;
    fsmbot_sim_config *sim_config;
    fsmbot_planner_config *planner_config;
    fsmbot_query *query;
    fsmbot_beam *beam;
    fsmbot_pid *pid;
    fsmbot_pilot *pilot;
    fsmbot_scan *scan;
    fsmbot_slam *slam;
    fsmbot_slam_config *slam_config;
    fsmbot_localizer *localizer;
    fsmbot_localizer_config *localizer_config;
    fsmbot_lidar_parser *lidar_parser;
    const char *path;
} sound;

static void *blank(void) {
    static max_align_t room[4][1024];
    static size_t next;
    return room[next++ % COUNT(room)];
}

typedef enum call_kind { RIGHT_CALL, WRONG_CALL, REFUSED_CALL } call_kind;

typedef struct call {
    call_kind kind;
    const char *text;
} call;

#define RIGHT(result, made) {RIGHT_CALL, #made},
#define WRONG(result, made) {WRONG_CALL, #made},
#define REFUSED(result, made) {REFUSED_CALL, #made},
static const call calls[] = {
#include "calls.inc"
};
#undef RIGHT
#undef WRONG
#undef REFUSED

// False if the call should have been refused, and was not.
static bool make_call(size_t index) { // NOLINT(readability-function-*): a case for each call.
    enum { FIRST = __COUNTER__ + 1 };
#define MAKE_VOID(made) made
#define MAKE_ANY(made) __typeof__(made) unused __attribute__((unused)) = made
#define WRONG(result, made)                                                                        \
    case __COUNTER__ - FIRST: {                                                                    \
        MAKE_##result(made);                                                                       \
        return true;                                                                               \
    }
#define RIGHT WRONG
#define REFUSED(result, made)                                                                      \
    case __COUNTER__ - FIRST: return (made) < 0;
    switch (index) {
#include "calls.inc"
    default: return false;
    }
}

// The call that is due, in the first callback that can give it its arguments.
static struct {
    size_t index;
    const char *callback;
} due;

static void call_if_due(const char *callback) {
    if (!due.callback || strcmp(callback, due.callback) != 0)
        return;
    due.callback = NULL;
    if (!make_call(due.index))
        _exit(NOT_REFUSED);
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    sound.context = context;
    call_if_due("step");
    return FSMBOT_RUNNING;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    sound.context = context;
    call_if_due("halt");
}

static void prepare(fsmbot_draft *draft) {
    sound.draft = draft;
    call_if_due("prepare");
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)state;
    sound.context = context;
    sound.archive = archive;
    call_if_due("persist");
}

static const fsmbot_port ports[] = {
    {"a", FSMBOT_UNSET, FSMBOT_PORT_IN | FSMBOT_PORT_OUT, "1", 0, 0}};
static const fsmbot_action probe = {.size = sizeof probe,
                                    .name = "Probe",
                                    .ports = ports,
                                    .port_count = 1,
                                    .state_size = 8,
                                    .step = step,
                                    .halt = halt,
                                    .prepare = prepare,
                                    .persist = persist};
static const fsmbot_action *const actions[] = {&probe, NULL};
static const char machine[] = "flow: {entry: a, states: {a: {class: Probe}}}";
static const char tree[] =
    "<root BTCPP_format='4'><BehaviorTree ID='a'><Probe/></BehaviorTree></root>";

static void make_lidar_fixtures(void) {
    static const fsmbot_scanner scanner = {.reach = 5};
    static const fsmbot_scan_point point = {0, 1, 0};
    static fsmbot_scan scan = {.size = sizeof scan, .points = &point, .count = 1};
    static fsmbot_slam_config slam = {sizeof slam, &scanner, 1, .memory_bytes = 1 << 20};
    static fsmbot_localizer_config localizer = {sizeof localizer, .scanners = &scanner,
                                                .scanner_count = 1};
    localizer.map = sound.radar_map;
    fsmbot_radar_map_set_cell(sound.radar_map, 0, 0, FSMBOT_CELL_EMPTY);
    fsmbot_radar_map_set_cell(sound.radar_map, 1, 0, FSMBOT_CELL_HINDERED);
    sound.scan = &scan, sound.slam_config = &slam, sound.localizer_config = &localizer;
    ASSERT_OK(fsmbot_slam_new(&slam, NULL, &sound.slam, NULL));
    ASSERT_OK(fsmbot_localizer_new(&localizer, NULL, &sound.localizer, NULL));
    ASSERT_OK(fsmbot_lidar_parser_new(&(fsmbot_lidar_config){.size = sizeof(fsmbot_lidar_config),
                                                             .protocol = FSMBOT_LIDAR_LDROBOT},
                                      NULL, &sound.lidar_parser, NULL));
}

static void make_fixtures(void) {
    static fsmbot_planner_config planner = {.size = sizeof planner, .grid = {8, 8, 1, {-4, -4}}};
    static fsmbot_query query = FSMBOT_INIT(fsmbot_query);
    static fsmbot_beam beam = {.reach = 1};
    static fsmbot_pid pid = {.size = sizeof pid, .kp = 1};
    static fsmbot_pilot pilot = {.size = sizeof pilot, .track = 0.1, .speed = 0.1};
    static char path[600], folder[600];
    static const char *const libraries[] = {folder, NULL};
    write_scratch_text("a.xml", tree);
    snprintf(folder, sizeof folder, "%s", scratch_path(""));
    snprintf(path, sizeof path, "%s", scratch_path("written"));
    sound.path = path;
    sound.planner_config = &planner, sound.query = &query, sound.beam = &beam;
    sound.pid = &pid, sound.pilot = &pilot;
    sound.behaviour = must_load(machine, actions);
    sound.tree_behaviour = must_load(tree, actions);
    ASSERT_OK(fsmbot_setup_load(NULL, NULL, &sound.setup, NULL));
    sound.sim_config = sound.setup->sim, sound.run_config = sound.setup->run;
    ASSERT_OK(fsmbot_sim_new(sound.sim_config, NULL, &sound.sim, NULL));
    sound.run_config->hal = fsmbot_sim_hal(sound.sim);
    sound.run_config->host = sound.sim;
    ASSERT_OK(fsmbot_run_new(sound.behaviour, sound.run_config, NULL, &sound.run, NULL));
    sound.store = fsmbot_run_store(sound.run);
    ASSERT_OK(fsmbot_radar_map_new(NULL, NULL, &sound.radar_map, NULL));
    make_lidar_fixtures();
    ASSERT_OK(fsmbot_fsm_new(sound.behaviour, NULL, NULL, &sound.fsm, NULL));
    ASSERT_OK(fsmbot_tree_new(sound.tree_behaviour, NULL, NULL, &sound.tree, NULL));
    ASSERT_OK(fsmbot_rpn_new(NULL, NULL, &sound.rpn, NULL));
    ASSERT_OK(fsmbot_planner_new(&planner, NULL, &sound.planner, NULL));
    ASSERT_OK(fsmbot_builder_new(NULL, NULL, &sound.builder, NULL));
    fsmbot_builder_begin(sound.builder, "StateMachine", "");
    fsmbot_builder_begin(sound.builder, "Passive", "a");
    const fsmbot_load_options options = {
        .size = sizeof options, .actions = actions, .libraries = libraries};
    const char *scenario = write_scratch_text("a.yml", "people: [count: 1]");
    ASSERT_OK(fsmbot_scenario_load_setup(scenario, NULL, NULL, &sound.scenario, NULL));
    ASSERT_OK(fsmbot_trial_new(sound.scenario, 0, NULL, &sound.trial, NULL));
    ASSERT_OK(fsmbot_executive_new(&options, sound.run_config, &sound.executive, NULL));
    ASSERT_OK(fsmbot_executive_load(sound.executive, "a", NULL, 0, NULL));
}

static void step_run(void) {
    if (fsmbot_run_step(sound.run, 0) < 0 &&
        fsmbot_run_report(sound.run)->command->drive != FSMBOT_DRIVE_STOP)
        abort();
    fsmbot_run_free(sound.run);
}

static void step_fsm(void) {
    if ((fsmbot_fsm_step(sound.fsm, 0) < 0) != (fsmbot_fsm_error(sound.fsm) != NULL))
        abort();
    fsmbot_fsm_free(sound.fsm);
}

static void tick_tree(void) {
    if ((fsmbot_tree_tick(sound.tree, 0) < 0) != (fsmbot_tree_error(sound.tree) != NULL))
        abort();
    fsmbot_tree_free(sound.tree);
}

static void step_executive(void) {
    fsmbot_executive_step(sound.executive, 0);
    fsmbot_executive_free(sound.executive);
}

static void load(void) {
    const fsmbot_load_options options = {.size = sizeof options, .actions = actions};
    fsmbot_behaviour *behaviour;
    if (fsmbot_behaviour_load_text(machine, strlen(machine), "", &options, &behaviour, NULL) ==
        FSMBOT_OK)
        fsmbot_behaviour_free(behaviour);
}

static void outside(void) {
    call_if_due("none");
}

static char faults[30000];

// `cause` leads to the callback.
static void try_call(size_t index, const char *callback, void (*cause)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        due.index = index;
        due.callback = callback;
        cause();
        _exit(due.callback != NULL);
    }
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child, "cannot fork");
    const size_t length = strlen(faults);
    if (status != 0)
        snprintf(
            faults + length, sizeof faults - length, "\n%s in %s: %s", calls[index].text, callback,
            WIFEXITED(status) && WEXITSTATUS(status) == NOT_REFUSED ? "not refused" : "crashed");
}

static void expect_no_faults(void) {
    fputs(faults, stderr);
    ck_assert_msg(!faults[0], "%.200s", faults + 1);
}

static bool mentions(size_t index, const char *part) {
    return strstr(calls[index].text, part) != NULL;
}

TEST(no_wrong_argument_does_harm) {
    make_fixtures();
    ck_assert_uint_gt(COUNT(calls), 600);
    for (size_t i = 0; i < COUNT(calls); i++) {
        if (calls[i].kind == RIGHT_CALL)
            continue;
        if (mentions(i, "sound.context"))
            try_call(i, "step", step_run);
        else if (mentions(i, "sound.draft"))
            try_call(i, "prepare", load);
        else
            try_call(i, "none", outside);
    }
    expect_no_faults();
}

TEST(no_call_from_a_callback_does_harm) {
    static const struct {
        const char *argument;
        void (*cause)(void);
    } handles[] = {{"(sound.run,", step_run},   {"(sound.run)", step_run},
                   {"sound.store", step_run},   {"sound.fsm", step_fsm},
                   {"sound.tree", tick_tree},   {"sound.executive", step_executive},
                   {"sound.context", step_run}, {"sound.context", step_fsm},
                   {"sound.context", tick_tree}};
    make_fixtures();
    for (size_t i = 0; i < COUNT(calls); i++)
        for (size_t h = 0; h < COUNT(handles) && calls[i].kind == RIGHT_CALL; h++)
            if (mentions(i, handles[h].argument)) {
                try_call(i, "step", handles[h].cause);
                try_call(i, "halt", handles[h].cause);
            }
    expect_no_faults();
}
