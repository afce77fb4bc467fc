// What a node of a tree costs: a visit, in calls through a function pointer; memory; and loading.
#include <fsmbot/fsmbot.h>
#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// BehaviorTree.CPP too had the best of 20 rounds of a million visits.
enum { ROUNDS = 20, TICKS = 1000, CALLS = 1000, LOAD_ROUNDS = 7, MAX_BYTES = 128 };

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "bench-tree: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static const char *verdict(bool is_met) {
    return is_met ? "met" : "MISSED";
}

static size_t allocations, live_bytes;

static void *count_allocation(void *data, size_t bytes) {
    (void)data;
    char *block = malloc(bytes + alignof(max_align_t));
    if (!block)
        return NULL;
    memcpy(block, &bytes, sizeof bytes);
    allocations++;
    live_bytes += bytes;
    return block + alignof(max_align_t);
}

static void count_release(void *data, void *block) {
    (void)data;
    char *start = (char *)block - alignof(max_align_t);
    size_t bytes;
    memcpy(&bytes, start, sizeof bytes);
    live_bytes -= bytes;
    free(start);
}

static const fsmbot_env env = {
    .size = sizeof env, .allocate = count_allocation, .release = count_release};

// Each leaf counts its visit, and so does the function that the floor calls.
static size_t visits;

static int32_t succeed(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    visits++;
    return FSMBOT_SUCCESS;
}

static int32_t fail(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    visits++;
    return FSMBOT_FAILURE;
}

static int32_t add_one(fsmbot_context *context, void *state) {
    fsmbot_context_set_number(context, 1, fsmbot_context_number(context, 0) + 1);
    return succeed(context, state);
}

static const fsmbot_port add_ports[] = {{"in", FSMBOT_NUMBER, FSMBOT_PORT_IN, NULL, 0, 0},
                                        {"out", FSMBOT_NUMBER, FSMBOT_PORT_OUT, NULL, 0, 0}};

#define LEAF(leaf_name, leaf_step)                                                                 \
    .size = sizeof(fsmbot_action), .name = (leaf_name), .step = (leaf_step),                       \
    .kind = FSMBOT_KIND_LEAF

static const fsmbot_action leaves[] = {
    {LEAF("Ok", succeed)},
    {LEAF("IsTrue", succeed)},
    {LEAF("IsFalse", fail)},
    {LEAF("AddOne", add_one), .ports = add_ports, .port_count = COUNT(add_ports)}};
static const fsmbot_action *const actions[] = {&leaves[0], &leaves[1], &leaves[2], &leaves[3],
                                               NULL};
static const fsmbot_load_options options = {
    .size = sizeof options, .env = &env, .actions = actions};

static double time_call(void) {
    static int32_t (*volatile callees[CALLS])(fsmbot_context *, void *);
    for (size_t i = 0; i < CALLS; i++)
        callees[i] = succeed;
    const double began = cpu_ns();
    for (int tick = 0; tick < TICKS; tick++)
        for (size_t i = 0; i < CALLS; i++)
            callees[i](NULL, NULL);
    return (cpu_ns() - began) / (TICKS * CALLS);
}

static double time_tick(fsmbot_tree *tree) {
    static int64_t now_ms;
    bool is_well = true;
    const double began = cpu_ns();
    for (int tick = 0; tick < TICKS; tick++)
        is_well = fsmbot_tree_tick(tree, ++now_ms) == FSMBOT_OK &&
                  fsmbot_tree_outcome(tree) == FSMBOT_SUCCESS && is_well;
    const double spent = cpu_ns() - began;
    require(is_well, "a tick did not succeed");
    return spent / TICKS;
}

typedef struct workload {
    const char *name;
    double target, peer; // In calls. The peer's is from another machine.
    size_t leaf_visits;  // Of the host's leaves, in a tick.
    const char *counter; // An entry that ends at 1000.
} workload;

static void measure(const char *data, const workload *work) {
    char path[4096];
    snprintf(path, sizeof path, "%s/bt/bench/%s.xml", data, work->name);
    fsmbot_behaviour *behaviour;
    fsmbot_tree *tree;
    fsmbot_diagnostic error;
    require(fsmbot_behaviour_load(path, &options, &behaviour, &error) == FSMBOT_OK &&
                fsmbot_tree_new(behaviour, NULL, &env, &tree, &error) == FSMBOT_OK,
            error.text);
    const double nodes = (double)fsmbot_behaviour_node_count(behaviour) - 1;
    const size_t allocations_before = allocations;
    double call = HUGE_VAL, visit = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
        call = fmin(call, time_call());
        visits = 0;
        visit = fmin(visit, time_tick(tree) / nodes);
        require(visits == work->leaf_visits * TICKS, "a leaf was not visited");
    }
    require(!work->counter ||
                fsmbot_store_get(fsmbot_tree_store(tree), work->counter).as.number == 1000,
            "the count is wrong");
    printf("| %s | %.1f | %.2f | %.1f | %.0f, %s | %.0f | %zu | %.0f", work->name, visit, call,
           visit / call, work->target, verdict(visit / call <= work->target), work->peer,
           allocations - allocations_before, (double)live_bytes / nodes);
    if (work->leaf_visits == 1000 && !work->counter)
        printf(" (at most %d, %s)", MAX_BYTES, verdict((double)live_bytes / nodes <= MAX_BYTES));
    puts(" |");
    fsmbot_tree_free(tree);
    fsmbot_behaviour_free(behaviour);
}

typedef enum shape { SEQUENCE, PORTS, SCRIPTS, SUBTREES, SHAPE_COUNT } shape;

static char *tree_text(shape kind, int nodes, size_t *length) {
    char *text = NULL;
    FILE *file = open_memstream(&text, length);
    require(file != NULL, "out of memory");
    fputs("<root BTCPP_format='4' main_tree_to_execute='Main'><BehaviorTree "
          "ID='Sub'><Ok/></BehaviorTree><BehaviorTree ID='Main'><Sequence>\n",
          file);
    for (int i = 0; i < nodes; i += kind == SUBTREES ? 2 : 1)
        if (kind == PORTS)
            fprintf(file, "<AddOne in='{v%d}' out='{v%d}'/>\n", i, i + 1);
        else
            fputs(kind == SEQUENCE  ? "<Ok/>\n"
                  : kind == SCRIPTS ? "<Script code='x:=x+1'/>\n"
                                    : "<SubTree ID='Sub' a='{x}'/>\n",
                  file);
    fputs("</Sequence></BehaviorTree></root>", file);
    require(fclose(file) == 0, "out of memory");
    return text;
}

static double time_load(shape kind, int nodes) {
    size_t length;
    char *text = tree_text(kind, nodes, &length);
    double best = HUGE_VAL;
    for (int round = 0; round < LOAD_ROUNDS; round++) {
        fsmbot_behaviour *behaviour;
        fsmbot_tree *tree = NULL;
        fsmbot_diagnostic error;
        const double began = cpu_ns();
        require(fsmbot_behaviour_load_text(text, length, "tree.xml", &options, &behaviour,
                                           &error) == FSMBOT_OK &&
                    fsmbot_tree_new(behaviour, NULL, &env, &tree, &error) == FSMBOT_OK,
                error.text);
        best = fmin(best, cpu_ns() - began);
        fsmbot_tree_free(tree);
        fsmbot_behaviour_free(behaviour);
    }
    free(text);
    return best;
}

int main(int argc, char **argv) {
    static const workload workloads[] = {{"sequence-1000", 5, 108, 1000, NULL},
                                         {"reactive-1023", 5, 126, 512, NULL},
                                         {"ports-1000", 10, 258, 1000, "v1000"},
                                         {"script-1000", 10, 351, 0, "x"}};
    static const char *const shapes[SHAPE_COUNT] = {"sequence", "ports", "scripts", "subtrees"};
    require(argc >= 2, "usage: bench-tree DATA_FOLDER");
    puts("| Tree | ns a visit | ns a call | Calls a visit | Target | "
         "BehaviorTree.CPP, in calls, on another machine | Allocations in ticks | Bytes a node "
         "|\n|---|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < COUNT(workloads); i++)
        measure(argv[1], &workloads[i]);
    puts("\nBehaviorTree.CPP was not run here: neither Debian 12 nor conda-forge packages it. Its "
         "figures were\nrecorded once for the same four files, with release 4.10.0 and g++ 12.2 on "
         "an "
         "AMD EPYC virtual machine,\nand divided by that machine's call of 1.6 ns. Counting in "
         "calls "
         "evens out two machines only roughly.");
    puts("\n| Loading, ns a node | 1,000 nodes | 10,000 | 100,000 |\n|---|---|---|---|");
    for (shape kind = SEQUENCE; kind < SHAPE_COUNT; kind++) {
        printf("| %s |", shapes[kind]);
        for (int nodes = 1000; nodes <= 100000; nodes *= 10)
            printf(" %.0f |", time_load(kind, nodes) / nodes);
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
