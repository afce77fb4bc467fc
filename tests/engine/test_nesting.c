// Random nestings of trees and machines, whose leaves keep the books.
#include "test.h"

#include <stdio.h>

enum { SEEDS = 1500, STEPS = 60, DEEPEST = 5, MAX_NODES = 4096 };

static uint64_t generator;
static bool is_open[MAX_NODES];
static long entries, halts;
static size_t driver; // The leaf that gave the latest command, while it runs; else 0.
static double wheel_speed;

static int draw(int count) {
    return (int)random_between(&generator, 0, count);
}

static double speed_of(size_t node) {
    return (double)node / MAX_NODES;
}

// It commands only as it is entered, so a stop that is not its own would never be made good.
static void enter(fsmbot_context *context, void *state) {
    (void)state;
    const size_t node = fsmbot_context_node(context);
    REQUIRE(!is_open[node], "node %zu is entered twice", node);
    is_open[node] = true;
    entries++;
    if (fsmbot_context_data(context))
        return;
    fsmbot_context_drive_wheels(context, speed_of(node), speed_of(node));
    driver = node;
}

static void close_books(fsmbot_context *context) {
    const size_t node = fsmbot_context_node(context);
    REQUIRE(is_open[node], "node %zu is ended or halted twice", node);
    is_open[node] = false;
    driver = driver == node ? 0 : driver;
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    REQUIRE(is_open[fsmbot_context_node(context)], "a node is stepped that was not entered");
    if (draw(600) == 0)
        return fsmbot_context_fail(context, "by chance");
    if (draw(3) > 0)
        return FSMBOT_RUNNING;
    close_books(context);
    return draw(2) ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_stop(context);
    close_books(context);
    halts++;
}

static const fsmbot_action leaf = {.size = sizeof leaf,
                                   .name = "Leaf",
                                   .kind = FSMBOT_KIND_LEAF,
                                   .needs = FSMBOT_NEEDS_ROBOT,
                                   .enter = enter,
                                   .step = step,
                                   .halt = halt};

// A TryCatch ticks its last child while it is being halted, so that one gives no command.
static const fsmbot_action quiet_leaf = {.size = sizeof leaf,
                                         .name = "Quiet",
                                         .kind = FSMBOT_KIND_LEAF,
                                         .needs = FSMBOT_NEEDS_ROBOT,
                                         .data = &entries,
                                         .enter = enter,
                                         .step = step,
                                         .halt = halt};

typedef struct parent {
    const char *name;
    int children;
    const char *key, *value;
} parent;

static const parent parents[] = {{"Sequence", 3, NULL, NULL},
                                 {"Fallback", 2, NULL, NULL},
                                 {"AsyncSequence", 2, NULL, NULL},
                                 {"SequenceWithMemory", 2, NULL, NULL},
                                 {"ReactiveSequence", 3, NULL, NULL},
                                 {"ReactiveFallback", 3, NULL, NULL},
                                 {"Parallel", 3, "success_count", "2"},
                                 {"ParallelAll", 2, NULL, NULL},
                                 {"IfThenElse", 3, NULL, NULL},
                                 {"WhileDoElse", 3, NULL, NULL},
                                 {"TryCatch", 2, "catch_on_halt", "true"},
                                 {"Switch2", 3, NULL, NULL},
                                 {"PipelineSequence", 3, NULL, NULL},
                                 {"RecoveryNode", 2, NULL, NULL},
                                 {"RoundRobin", 3, NULL, NULL},
                                 {"NonblockingSequence", 2, NULL, NULL},
                                 {"PersistentSequence", 2, NULL, NULL},
                                 {"PauseResumeController", 4, "paused", "{flag}"},
                                 {"Inverter", 1, NULL, NULL},
                                 {"SubTree", 1, "_autoremap", "true"},
                                 {"Timeout", 1, "msec", "250"},
                                 {"Delay", 1, "delay_msec", "100"},
                                 {"Repeat", 1, "num_cycles", "2"},
                                 {"RetryUntilSuccessful", 1, "num_attempts", "2"},
                                 {"KeepRunningUntilFailure", 1, NULL, NULL},
                                 {"RunOnce", 1, "then_skip", "false"},
                                 {"Precondition", 1, "if", "flag"},
                                 {"WaitValueUpdate", 1, "entry", "flag"},
                                 {"LoopInt", 1, "queue", "1;2"},
                                 {"ForEach", 1, "vector_in", "a;b"},
                                 {"RateController", 1, "hz", "4"}};

static void set(fsmbot_builder *builder, const char *key, const char *value) {
    fsmbot_builder_set(builder, key, fsmbot_text(value));
}

static void add_states(fsmbot_builder *builder, int depth);

static void add_node(fsmbot_builder *builder, int depth) {
    const parent *kind = depth < DEEPEST && draw(4) > 0 ? &parents[draw(COUNT(parents))] : NULL;
    const bool is_machine = !kind && depth < DEEPEST && draw(2);
    fsmbot_builder_begin(builder, kind ? kind->name : is_machine ? "StateMachine" : "Leaf", "");
    if (kind && kind->key)
        set(builder, kind->key, kind->value);
    if (kind && strcmp(kind->name, "Switch2") == 0) {
        set(builder, "variable", "{choice}");
        set(builder, "case_1", "1");
    }
    if (draw(10) == 0)
        set(builder, "_while", "flag");
    for (int i = 0; kind && i < kind->children; i++)
        add_node(builder, depth + 1);
    if (kind && strcmp(kind->name, "TryCatch") == 0) {
        fsmbot_builder_begin(builder, "Quiet", "");
        fsmbot_builder_end(builder);
    }
    if (is_machine)
        add_states(builder, depth + 1);
    fsmbot_builder_end(builder);
}

static void add_states(fsmbot_builder *builder, int depth) {
    static const char *const names[] = {"a", "b", "Success", "Failure"};
    set(builder, "entry", "a");
    for (size_t i = 0; i < COUNT(names); i++) {
        const int kind = i < 2 && depth < DEEPEST ? draw(3) : 0;
        fsmbot_builder_begin(builder,
                             i >= 2      ? names[i]
                             : kind == 1 ? "BehaviorTree"
                             : kind == 2 ? "StateMachine"
                                         : "Leaf",
                             names[i]);
        if (i < 2) {
            set(builder, "timeout", draw(2) ? "300" : "9000");
            fsmbot_builder_transition(builder, "success", names[draw(4)]);
            fsmbot_builder_transition(builder, ".*", names[draw(4)]);
        }
        if (kind == 1)
            add_node(builder, depth + 1);
        else if (kind == 2)
            add_states(builder, depth + 1);
        fsmbot_builder_end(builder);
    }
}

static fsmbot_behaviour *random_behaviour(void) {
    fsmbot_builder *builder;
    fsmbot_behaviour *behaviour;
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_tree_builder_new(NULL, NULL, &builder, NULL) == FSMBOT_OK, "no builder");
    fsmbot_builder_add_actions(builder, (const fsmbot_action *const[]){&leaf, &quiet_leaf, NULL});
    const bool is_tree = draw(2);
    fsmbot_builder_begin(builder, is_tree ? "BehaviorTree" : "StateMachine", "root");
    (is_tree ? add_node : add_states)(builder, 0);
    fsmbot_builder_end(builder);
    REQUIRE(fsmbot_builder_finish(builder, &behaviour, &error) == FSMBOT_OK, "%s", error.text);
    REQUIRE(fsmbot_behaviour_node_count(behaviour) < MAX_NODES, "too many nodes");
    return behaviour;
}

static fsmbot_status drive_wheels(void *host, double left, double right) {
    (void)host;
    wheel_speed = (left + right) / 2;
    return FSMBOT_OK;
}

static fsmbot_status read_pose(void *host, fsmbot_odometry *odometry) {
    (void)host;
    (void)odometry;
    return FSMBOT_OK;
}

// Without bumpers, a pose that never changes would mean that the wheels have stalled.
static fsmbot_status read_contacts(void *host, uint32_t *contacts) {
    (void)host;
    *contacts = 0;
    return FSMBOT_OK;
}

static void run_steps(fsmbot_run *run, int seed) {
    for (int i = 0; i < STEPS; i++) {
        REQUIRE(fsmbot_store_set(fsmbot_run_store(run), "flag", fsmbot_number(draw(4) > 0)) ==
                        FSMBOT_OK &&
                    fsmbot_store_set(fsmbot_run_store(run), "choice", fsmbot_number(draw(2))) ==
                        FSMBOT_OK,
                "no room");
        const bool has_failed = fsmbot_run_step(run, i * 100) < 0;
        REQUIRE(!has_failed || strcmp(fsmbot_run_error(run)->code, "action-failed") == 0,
                "seed %d: %s", seed, fsmbot_run_error(run)->text);
        REQUIRE(wheel_speed == speed_of(driver),
                "seed %d, step %d: the wheels do not obey node %zu", seed, i, driver);
        for (size_t node = 0;
             node < MAX_NODES && (has_failed || fsmbot_run_report(run)->outcome != FSMBOT_RUNNING);
             node++)
            REQUIRE(!is_open[node], "seed %d: node %zu outlives the root", seed, node);
        if (has_failed || fsmbot_run_report(run)->outcome != FSMBOT_RUNNING)
            return;
    }
}

TEST(every_action_entered_is_ended_or_halted_once_and_leaves_its_successors_motors_alone) {
    const fsmbot_robot robot = {.size = sizeof robot, .radius = 0.1, .track = 0.2, .max_speed = 1};
    const fsmbot_hal hal = {.size = sizeof hal,
                            .drive_wheels = drive_wheels,
                            .read_pose = read_pose,
                            .read_contacts = read_contacts};
    const fsmbot_run_config config = {.size = sizeof config, .robot = &robot, .hal = &hal};
    for (int seed = 0; seed < SEEDS; seed++) {
        generator = (uint64_t)seed;
        fsmbot_behaviour *behaviour = random_behaviour();
        fsmbot_run *run;
        REQUIRE(fsmbot_run_new(behaviour, &config, NULL, &run, NULL) == FSMBOT_OK, "no run");
        run_steps(run, seed);
        fsmbot_run_free(run);
        fsmbot_behaviour_free(behaviour);
        for (size_t node = 0; node < MAX_NODES; node++)
            REQUIRE(!is_open[node], "seed %d: node %zu is never left", seed, node);
    }
    ck_assert_int_gt(entries, 5 * SEEDS);
    ck_assert_int_gt(halts, SEEDS);
}
