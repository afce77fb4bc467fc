// Random nestings of arbiters, trees and machines, built from C, whose leaves keep the books.
#include "bench_robot.h"

#include <stdio.h>

enum { SEEDS = 400, STEPS = 80, DEEPEST = 4, MAX_NODES = 4096 };
enum { CLOSED, RUNNING, SUSPENDED };

static uint64_t generator;
static int books[MAX_NODES], names;
static long resumptions, suspended_halts;

static int draw(int count) {
    return (int)random_between(&generator, 0, count);
}

static void move(const fsmbot_context *context, int from, int to) {
    int *entry = &books[fsmbot_context_node(context)];
    REQUIRE(*entry == from, "a leaf goes from %d to %d, but was at %d", from, to, *entry);
    *entry = to;
}

// It commands only as it is entered, with a speed that tells who it is.
static void enter(fsmbot_context *context, void *state) {
    (void)state;
    move(context, CLOSED, RUNNING);
    fsmbot_context_drive(context, 0, (double)fsmbot_context_node(context) / 16384);
}

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    const int32_t status = draw(6) > 0 ? FSMBOT_RUNNING : draw(2);
    move(context, RUNNING, status == FSMBOT_RUNNING ? RUNNING : CLOSED);
    return draw(800) == 0 && status == FSMBOT_RUNNING ? fsmbot_context_fail(context, "by chance")
                                                      : status;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    const bool is_suspended = books[fsmbot_context_node(context)] == SUSPENDED;
    suspended_halts += is_suspended;
    move(context, is_suspended ? SUSPENDED : RUNNING, CLOSED);
    fsmbot_context_stop(context);
}

static void suspend(fsmbot_context *context, void *state) {
    (void)state;
    move(context, RUNNING, SUSPENDED);
}

static void resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)state;
    REQUIRE(away_ms > 0, "it was never away");
    move(context, SUSPENDED, RUNNING);
    resumptions++;
}

static int32_t step_chance(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    return draw(12) == 0 ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

static const fsmbot_action leaf = {.size = sizeof leaf,
                                   .name = "Leaf",
                                   .kind = FSMBOT_KIND_LEAF,
                                   .needs = FSMBOT_NEEDS_ROBOT,
                                   .enter = enter,
                                   .step = step,
                                   .halt = halt,
                                   .suspend = suspend,
                                   .resume = resume};
static const fsmbot_action chance = {
    .size = sizeof chance, .name = "Chance", .kind = FSMBOT_KIND_CONDITION, .step = step_chance};

static fsmbot_builder *builder;

static void begin(const char *action) {
    char name[16];
    snprintf(name, sizeof name, "n%d", names++);
    fsmbot_builder_begin(builder, action, name);
}

static void set(const char *key, double number) {
    fsmbot_builder_set(builder, key, fsmbot_number(number));
}

static void add_node(int depth);

static void add_guarded(const char *action, int depth) {
    begin(action);
    if (strcmp(action, "Reflex") == 0) {
        set("priority", draw(3));
        set("timeout_ms", 400 * draw(3));
    }
    begin("Chance");
    fsmbot_builder_end(builder);
    add_node(depth + 1);
    fsmbot_builder_end(builder);
}

static void add_states(int depth) {
    static const char *const states[] = {"a", "b", "Success"};
    fsmbot_builder_set(builder, "entry", fsmbot_text("a"));
    for (int i = 0; i < 2; i++) {
        const bool is_tree = draw(2);
        fsmbot_builder_begin(builder, is_tree ? "BehaviorTree" : "Leaf", states[i]);
        set("timeout", 900);
        fsmbot_builder_transition(builder, ".*", states[draw(3)]);
        if (is_tree)
            add_node(depth + 1);
        fsmbot_builder_end(builder);
    }
    fsmbot_builder_begin(builder, "Success", "Success");
    fsmbot_builder_end(builder);
}

// One leaf at most runs beneath each of these.
static void add_node(int depth) {
    enum { ARBITER, CHOOSER, MACHINE, TASK, SEQUENCE, TIMEOUT, LEAF };
    static const char *const actions[] = {"Arbiter",  "ChoosePlan", "StateMachine", "Task",
                                          "Sequence", "Timeout",    "Leaf"};
    const int kind = depth >= DEEPEST             ? LEAF
                     : depth == 0 || draw(4) == 0 ? ARBITER
                                                  : draw(LEAF + 1);
    if (kind == TASK) {
        add_guarded("Task", depth);
        return;
    }
    begin(actions[kind]);
    if (kind == TIMEOUT)
        set("msec", 700);
    if (kind == MACHINE)
        add_states(depth);
    for (int i = 0; i < 2 && kind <= CHOOSER; i++)
        add_guarded(kind == ARBITER ? "Reflex" : "Plan", depth);
    if (kind == SEQUENCE)
        add_node(depth + 1);
    if (kind == ARBITER || kind == SEQUENCE || kind == TIMEOUT)
        add_node(depth + 1);
    fsmbot_builder_end(builder);
}

static void build(bench_robot *b) {
    fsmbot_diagnostic error;
    REQUIRE(fsmbot_tree_builder_new(NULL, NULL, &builder, NULL) == FSMBOT_OK, "no builder");
    fsmbot_builder_add_actions(builder, (const fsmbot_action *const[]){&leaf, &chance, NULL});
    begin("BehaviorTree");
    add_node(0);
    fsmbot_builder_end(builder);
    REQUIRE(fsmbot_builder_finish(builder, &b->behaviour, &error) == FSMBOT_OK, "%s", error.text);
    REQUIRE(fsmbot_behaviour_node_count(b->behaviour) < MAX_NODES, "too many nodes");
    REQUIRE(fsmbot_run_new(b->behaviour, &b->config, &b->spy.env, &b->run, &error) == FSMBOT_OK,
            "%s", error.text);
}

static void check_the_driver(const bench_robot *b) {
    size_t driver = 0;
    for (size_t node = 0; node < fsmbot_behaviour_node_count(b->behaviour); node++) {
        if (books[node] != CLOSED)
            REQUIRE(fsmbot_run_is_active(b->run, node) == (books[node] == RUNNING),
                    "node %zu is active only if it runs", node);
        REQUIRE(books[node] != RUNNING || !driver, "two leaves run");
        driver = books[node] == RUNNING ? node : driver;
    }
    REQUIRE(driver ? !b->is_stopped && b->speed == (double)driver / 16384 : b->is_stopped,
            "the wheels do not obey the running leaf");
}

TEST(every_leaf_is_told_everything_once_and_only_the_running_one_drives) {
    for (int seed = 0; seed < SEEDS; seed++) {
        bench_robot b;
        generator = (uint64_t)seed;
        bench_init(&b);
        build(&b);
        const long allocations = b.spy.allocations;
        for (int i = 0; i < STEPS && bench_try_step(&b) == FSMBOT_OK; i++)
            check_the_driver(&b);
        REQUIRE(b.spy.allocations == allocations, "a step allocated");
        bench_free(&b);
        for (size_t node = 0; node < MAX_NODES; node++)
            REQUIRE(books[node] == CLOSED, "seed %d leaves node %zu open", seed, node);
    }
    ck_assert(resumptions > 500 && suspended_halts > 200);
}
