// Random trees of every standard node with a state, restored before every tick.
#include "test.h"

#include <stdio.h>

typedef struct coin {
    uint64_t random; // Kept.
    int64_t ticks;
} coin;

// Its data is a hash of every call so far.
static void note_call(fsmbot_context *context, uint64_t what) {
    uint64_t *calls = fsmbot_context_data(context);
    *calls = *calls * 1000003 + fsmbot_context_node(context) * 64 + what;
}

static int32_t toss(fsmbot_context *context, void *state) {
    coin *c = state;
    c->random += fsmbot_context_node(context);
    note_call(context, (uint64_t)++c->ticks);
    const double draw = random_between(&c->random, 0, 1);
    if (draw < 0.3)
        fsmbot_context_set_number(context, 0, (int)(draw * 10));
    return draw < 0.35 ? FSMBOT_SUCCESS : draw < 0.5 ? FSMBOT_FAILURE : FSMBOT_RUNNING;
}

static void halt(fsmbot_context *context, void *state) {
    (void)state;
    note_call(context, 0);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    coin *c = state;
    c->random = (uint64_t)fsmbot_archive_integer(archive, "random", (int64_t)c->random, INT64_MIN,
                                                 INT64_MAX);
    c->ticks = fsmbot_archive_integer(archive, "ticks", c->ticks, 0, INT32_MAX);
}

static const struct {
    const char *name, *attributes;
    int children;
} kinds[] = {{"Sequence", "", 3},
             {"Fallback", "", 3},
             {"AsyncSequence", "", 2},
             {"AsyncFallback", "", 2},
             {"SequenceWithMemory", "", 3},
             {"ReactiveSequence", "", 2},
             {"TryCatch", "", 3},
             {"IfThenElse", "", 3},
             {"Switch2", "variable='{word}' case_1='a' case_2='y'", 3},
             {"Parallel", "success_count='2' failure_count='2'", 3},
             {"ParallelAll", "", 2},
             {"PipelineSequence", "", 3},
             {"RecoveryNode", "number_of_retries='2'", 2},
             {"RoundRobin", "wrap_around='true'", 3},
             {"PersistentSequence", "current_child_idx='0'", 3},
             {"Timeout", "msec='450'", 1},
             {"Delay", "delay_msec='250'", 1},
             {"RunOnce", "then_skip='false'", 1},
             {"Precondition", "if='n != 1'", 1},
             {"WaitValueUpdate", "entry='{n}'", 1},
             {"Repeat", "num_cycles='3'", 1},
             {"RetryUntilSuccessful", "num_attempts='3'", 1},
             {"LoopInt", "queue='1;2;0' value='{n}'", 1},
             {"ForEach", "vector_in='{words}' out='{word}'", 1},
             {"RateController", "hz='3'", 1},
             {"GoalUpdatedController", "goal='{n}'", 1},
             {"SingleTrigger", "", 1}};

static size_t pick(uint64_t *random, size_t count) {
    return (size_t)random_between(random, 0, (double)count);
}

static void write_node(FILE *file, uint64_t *random, int depth) {
    static const char *const leaves[] = {"<Coin out='{n}'/>",
                                         "<Coin out='{n}'/>",
                                         "<Coin/>",
                                         "<Sleep msec='200'/>",
                                         "<WasEntryUpdated entry='{n}'/>",
                                         "<Script code='words := word .. \";x\"; word := \"y\"'/>",
                                         "<SetBlackboard output_key='{word}' value='3'/>"};
    if (depth == 0) {
        fputs(leaves[pick(random, COUNT(leaves))], file);
        return;
    }
    const size_t kind = pick(random, COUNT(kinds));
    fprintf(file, "<%s %s>", kinds[kind].name, kinds[kind].attributes);
    for (int child = 0; child < kinds[kind].children; child++)
        write_node(file, random, depth - 1);
    fprintf(file, "</%s>", kinds[kind].name);
}

static uint64_t calls_of(const char *text, bool is_restless) {
    static const fsmbot_port ports[] = {
        {"out", FSMBOT_NUMBER, FSMBOT_PORT_OUT | FSMBOT_PORT_INTEGER, NULL, 0, 0}};
    uint64_t calls = 0;
    const fsmbot_action action = {.size = sizeof action,
                                  .name = "Coin",
                                  .ports = ports,
                                  .port_count = 1,
                                  .state_size = sizeof(coin),
                                  .kept_size = sizeof(uint64_t),
                                  .data = &calls,
                                  .step = toss,
                                  .halt = halt,
                                  .kind = FSMBOT_KIND_LEAF,
                                  .persist = persist};
    fsmbot_behaviour *behaviour = must_load(text, (const fsmbot_action *const[]){&action, NULL});
    fsmbot_snapshot_subject subject = FSMBOT_INIT(fsmbot_snapshot_subject);
    fsmbot_diagnostic error;
    ASSERT_OK(fsmbot_tree_new(behaviour, NULL, NULL, &subject.tree, NULL));
    for (int64_t now_ms = 0; now_ms < 6000; now_ms += 100) {
        REQUIRE(fsmbot_tree_tick(subject.tree, now_ms) == FSMBOT_OK, "%s\n%s",
                fsmbot_tree_error(subject.tree)->text, text);
        if (is_restless) {
            char bytes[1 << 15];
            size_t length;
            const uint64_t before = calls;
            REQUIRE(fsmbot_snapshot_write(&subject, bytes, sizeof bytes, &length, &error) ==
                        FSMBOT_OK,
                    "%s", error.text);
            fsmbot_tree_free(subject.tree);
            calls = before;
            REQUIRE(fsmbot_tree_new(behaviour, NULL, NULL, &subject.tree, &error) == FSMBOT_OK &&
                        fsmbot_snapshot_read(&subject, bytes, length, &error) == FSMBOT_OK,
                    "%s\n%s", error.text, text);
        }
        calls = calls * 31 + (uint64_t)fsmbot_tree_outcome(subject.tree) +
                (uint64_t)fsmbot_tree_wake_time(subject.tree);
    }
    fsmbot_tree_free(subject.tree);
    fsmbot_behaviour_free(behaviour);
    return calls;
}

TEST(random_trees_go_on_from_any_tick) {
    for (uint64_t seed = 0; seed < 80 * (uint64_t)seeds(5); seed++) {
        char text[1 << 13];
        uint64_t random = seed;
        FILE *file = fmemopen(text, sizeof text, "w");
        fputs("<root BTCPP_format='4'><BehaviorTree ID='T'><Sequence><RunOnce>"
              "<Script code='n := 0; word := \"w\"; words := \"a;b\"'/></RunOnce>",
              file);
        write_node(file, &random, 3);
        fputs("</Sequence></BehaviorTree></root>", file);
        fclose(file);
        REQUIRE(calls_of(text, true) == calls_of(text, false), "it differs: %s", text);
    }
}
