// What a host adds to a tree: leaves, parents, types and threads.
#include "test.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

static fsmbot_behaviour *behaviour;
static fsmbot_tree *tree;

static const char *document(const char *body) {
    static char text[2048];
    snprintf(text, sizeof text,
             "<root BTCPP_format='4' main_tree_to_execute='Main'><BehaviorTree "
             "ID='Main'>%s</BehaviorTree><BehaviorTree ID='Nap'><Sleep "
             "msec='{ms}'/></BehaviorTree></root>",
             body);
    return text;
}

static void start(const char *body, const fsmbot_action *first, const fsmbot_action *second) {
    behaviour = must_load(document(body), (const fsmbot_action *const[]){first, second, NULL});
    ASSERT_OK(fsmbot_tree_new(behaviour, NULL, NULL, &tree, NULL));
}

static void finish(void) {
    fsmbot_tree_free(tree);
    fsmbot_behaviour_free(behaviour);
}

static int32_t tick(int64_t now_ms) {
    ck_assert_msg(fsmbot_tree_tick(tree, now_ms) == FSMBOT_OK, "%s",
                  fsmbot_tree_error(tree) ? fsmbot_tree_error(tree)->text : "");
    return fsmbot_tree_outcome(tree);
}

static fsmbot_value entry(const char *name) {
    return fsmbot_store_get(fsmbot_tree_store(tree), name);
}

#define NODE(node_name, node_kind, node_step)                                                      \
    .size = sizeof(fsmbot_action), .name = (node_name), .kind = (node_kind), .step = (node_step)

TEST(a_tree_says_when_it_needs_a_tick_and_can_be_halted) {
    start("<AsyncSequence><AlwaysSuccess/><Timeout msec='300'><Sleep msec='500' "
          "_onHalted='halted:=1'/></Timeout></AsyncSequence>",
          NULL, NULL);
    ck_assert_int_eq(tick(10), FSMBOT_RUNNING);
    ck_assert_int_eq(fsmbot_tree_wake_time(tree), 10);
    ck_assert_int_eq(tick(10), FSMBOT_RUNNING);
    ck_assert_int_eq(fsmbot_tree_wake_time(tree), 310);
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, 2), FSMBOT_SUCCESS);
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, 4), FSMBOT_RUNNING);
    fsmbot_tree_interrupt(tree);
    ck_assert_int_eq(tick(20), FSMBOT_IDLE);
    ck_assert_int_eq(fsmbot_tree_node_outcome(tree, 4), FSMBOT_IDLE);
    ck_assert_double_eq(entry("halted").as.number, 1);
    ck_assert_int_eq(tick(30), FSMBOT_RUNNING);
    ASSERT_OK(fsmbot_tree_halt(tree));
    ck_assert_int_eq(fsmbot_tree_wake_time(tree), INT64_MAX);
    finish();
}

TEST(overrides_are_read_by_the_type_of_the_port) {
    start("<Sequence><SubTree ID='Nap' name='short' ms='1'/><SubTree ID='Nap' ms='2'/></Sequence>",
          NULL, NULL);
    fsmbot_store *store = fsmbot_tree_store(tree);
    fsmbot_diagnostic error;
    ck_assert_int_eq(fsmbot_store_parse(store, "Nap", "ms", "0.5", &error), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "whole number");
    ck_assert_int_eq(fsmbot_store_parse(store, NULL, "ms", "5", NULL), FSMBOT_NOT_FOUND);
    ck_assert_int_eq(fsmbot_store_parse(store, "long", "ms", "5", NULL), FSMBOT_NOT_FOUND);
    ASSERT_OK(fsmbot_store_parse(store, "Nap", "ms", "70", NULL));
    ASSERT_OK(fsmbot_store_parse(store, "short", "ms", "0", NULL));
    tick(0);
    ck_assert_int_eq(fsmbot_tree_wake_time(tree), 70);
    finish();
}

// Ticks every child, and ends with the first that does.
static int32_t step_race(fsmbot_context *context, void *state) {
    (void)state;
    int32_t status = FSMBOT_RUNNING;
    for (size_t i = 0; i < fsmbot_context_child_count(context) && status == FSMBOT_RUNNING; i++)
        status = fsmbot_context_tick_child(context, i);
    return status;
}

TEST(the_children_of_a_hosts_control_are_halted_when_it_ends) {
    static const fsmbot_enum enums[] = {{"SOON", 100}, {NULL, 0}};
    static const fsmbot_action race = {NODE("Race", FSMBOT_KIND_CONTROL, step_race),
                                       .enums = enums};
    static const fsmbot_action pass = {NODE("Pass", FSMBOT_KIND_DECORATOR, step_race)};
    start(
        "<Race><Sleep msec='900' _onHalted='lost:=SOON'/><Pass><Sleep msec='SOON'/></Pass></Race>",
        &race, &pass);
    ck_assert_int_eq(tick(0), FSMBOT_RUNNING);
    ck_assert_int_eq(tick(100), FSMBOT_SUCCESS);
    ck_assert_double_eq(entry("lost").as.number, 100);
    finish();
}

enum { HANDLE = FSMBOT_FIRST_HOST_TYPE };
static int holds[3], handle_sum;

static void retain(void *data, const void *item) {
    (void)data;
    holds[*(const int *)item]++;
}

static void release(void *data, const void *item) {
    (void)data;
    holds[*(const int *)item]--;
}

static int32_t step_make(fsmbot_context *context, void *state) {
    (void)state;
    const int handles[] = {1, 2};
    fsmbot_context_set(context, 0, fsmbot_host_value(HANDLE, handles, sizeof handles));
    return FSMBOT_SUCCESS;
}

static int32_t step_use(fsmbot_context *context, void *state) {
    (void)state;
    handle_sum += *(const int *)fsmbot_context_get(context, 0).as.bytes;
    return FSMBOT_SUCCESS;
}

TEST(the_store_holds_a_hosts_values_for_as_long_as_it_has_them) {
    static const fsmbot_type type = {.size = sizeof type,
                                     .id = HANDLE,
                                     .name = "Handle",
                                     .item_size = sizeof(int),
                                     .retain = retain,
                                     .release = release};
    static const fsmbot_type *const types[] = {&type, NULL};
    static const fsmbot_port port = {"task", HANDLE, FSMBOT_PORT_IN | FSMBOT_PORT_OUT, NULL, 0, 0};
    static const fsmbot_action make = {NODE("Make", FSMBOT_KIND_LEAF, step_make), .ports = &port,
                                       .port_count = 1, .types = types};
    static const fsmbot_action use = {NODE("Use", FSMBOT_KIND_LEAF, step_use), .ports = &port,
                                      .port_count = 1, .types = types};
    start("<Sequence><Make task='{all}'/><ForEach vector_in='{all}' out='{one}'><Use "
          "task='{one}'/></ForEach></Sequence>",
          &make, &use);
    for (int i = 0; i < 200; i++)
        ck_assert_int_eq(tick(0), i % 2 ? FSMBOT_SUCCESS : FSMBOT_RUNNING);
    ck_assert_int_eq(handle_sum, 300);
    ck_assert_int_eq(holds[1], 1);
    ck_assert_int_eq(holds[2], 2);
    finish();
    ck_assert_int_eq(holds[1] | holds[2], 0);
}

static fsmbot_ticket ticket;
static int result;

static void enter_job(fsmbot_context *context, void *state) {
    (void)state;
    ticket = fsmbot_context_ticket(context);
}

static int32_t step_job(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_collect(context);
}

static void *work(void *data) {
    result = 42;
    fsmbot_ticket_post(*(fsmbot_ticket *)data, FSMBOT_FAILURE);
    return NULL;
}

TEST(another_thread_reports_through_a_ticket_that_a_halt_makes_void) {
    static const fsmbot_action job = {NODE("Job", FSMBOT_KIND_LEAF, step_job), .enter = enter_job,
                                      .flags = FSMBOT_ACTION_POSTED};
    start("<Job/>", &job, NULL);
    ck_assert_int_eq(tick(0), FSMBOT_RUNNING);
    const fsmbot_ticket stale = ticket;
    ck_assert(fsmbot_ticket_is_wanted(stale));
    ASSERT_OK(fsmbot_tree_halt(tree));
    ck_assert_int_eq(tick(0), FSMBOT_RUNNING);
    ck_assert_int_eq(fsmbot_ticket_post(stale, FSMBOT_SUCCESS), FSMBOT_NOT_FOUND);
    ck_assert_int_eq(tick(0), FSMBOT_RUNNING);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work, &ticket), 0);
    while (tick(0) == FSMBOT_RUNNING)
        sched_yield();
    ck_assert_int_eq(fsmbot_tree_outcome(tree), FSMBOT_FAILURE);
    ck_assert_int_eq(result, 42);
    pthread_join(thread, NULL);
    tick(0);
    finish();
    ck_assert(!fsmbot_ticket_is_wanted(ticket));
    ck_assert_int_eq(fsmbot_ticket_post(ticket, FSMBOT_SUCCESS), FSMBOT_NOT_FOUND);
}

static int32_t step_grip(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_context_set(context, 1,
                       fsmbot_context_parameter(context, 0, "limits.force", FSMBOT_NUMBER));
    return FSMBOT_SUCCESS;
}

static const fsmbot_action grip = {NODE("Grip", FSMBOT_KIND_LEAF, step_grip),
                                   .flags = FSMBOT_ACTION_ANY_PORTS};

static void note_tree(void *data, const fsmbot_tree_info *info) {
    char *list = data;
    snprintf(list + strlen(list), 64, "%s/%d/%s ", info->id, info->is_runnable, info->description);
}

static const char *write_library(void) {
    mkdir(scratch_path("library"), 0700);
    write_scratch_text("library/p.yaml",
                       "Grip: {limits: {force: 3}}\ngentle: {limits: {force: 1}}");
    write_scratch_text("library/m.yml", "flow: {entry: a, states: {a: {class: Success}}}");
    write_scratch_text(
        "library/a.xml",
        "<root BTCPP_format='4'><include path='b.xml'/><BehaviorTree ID='Pick up' "
        "_description='d'><Sequence><LoadObjectiveParameters config_file_name='p.yaml'/><Grip "
        "p='{parameters}' f='{hard}'/><SubTree ID='Part' _autoremap='true' n='1'/><StateMachine "
        "file='m.yml'/></Sequence></BehaviorTree></root>");
    write_scratch_text(
        "library/b.xml",
        "<root BTCPP_format='4'><BehaviorTree ID='Part' _subtreeOnly='true'><Grip name='gentle' "
        "p='{parameters}' f='{soft}' _post=\"s := 'a' .. n\"/></BehaviorTree></root>");
    return scratch_path("library");
}

TEST(a_library_is_listed_and_its_trees_read_their_parameters) {
    const fsmbot_load_options options = {.size = sizeof options,
                                         .actions = (const fsmbot_action *const[]){&grip, NULL},
                                         .libraries = (const char *const[]){write_library(), NULL}};
    char list[256] = "";
    fsmbot_diagnostic error;
    ASSERT_OK(fsmbot_library_list(&options, note_tree, list, NULL));
    ck_assert_str_eq(list, "Part/0/ Pick up/1/d ");
    ck_assert_int_eq(fsmbot_library_load("Pickup", &options, &behaviour, &error), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "did you mean 'Pick up'");
    ASSERT_OK(fsmbot_library_load("Pick up", &options, &behaviour, NULL));
    ASSERT_OK(fsmbot_tree_new(behaviour, NULL, NULL, &tree, NULL));
    ck_assert_int_eq(tick(0), FSMBOT_SUCCESS);
    ck_assert_double_eq(entry("hard").as.number, 3);
    ck_assert_double_eq(entry("soft").as.number, 1);
    finish();
}

TEST(any_allocation_of_a_load_may_fail_and_a_tick_makes_none) {
    static spy host;
    const fsmbot_load_options options = {.size = sizeof options,
                                         .env = &host.env,
                                         .actions = (const fsmbot_action *const[]){&grip, NULL},
                                         .libraries = (const char *const[]){write_library(), NULL}};
    for (long failing = 1; !tree; failing++) {
        spy_init(&host);
        host.failing_allocation = failing;
        fsmbot_status status = fsmbot_library_load("Pick up", &options, &behaviour, NULL);
        if (status == FSMBOT_OK)
            status = fsmbot_tree_new(behaviour, NULL, &host.env, &tree, NULL);
        if (status == FSMBOT_OK)
            break;
        fsmbot_behaviour_free(behaviour);
        REQUIRE(status == FSMBOT_E_MEMORY && host.live_blocks == 0,
                "allocation %ld: status %d, %ld blocks", failing, status, host.live_blocks);
    }
    const long allocations = host.allocations;
    // Enough text to fill the heap several times.
    for (int i = 0; i < 10000; i++)
        REQUIRE(fsmbot_tree_tick(tree, i) == FSMBOT_OK, "tick %d", i);
    ck_assert_str_eq(entry("s").as.text, "a1");
    ck_assert_int_eq(host.allocations, allocations);
    finish();
    ck_assert_int_eq(host.live_blocks, 0);
}

TEST(text_that_outgrows_the_heap_is_an_error) {
    start("<Sequence><RunOnce><Script code=\"s:='x'\"/></RunOnce><Script code='s+=s'/></Sequence>",
          NULL, NULL);
    int ticks = 0;
    while (ticks < 20 && fsmbot_tree_tick(tree, 0) == FSMBOT_OK)
        ticks++;
    ck_assert_int_eq(ticks, 15);
    ck_assert_str_eq(fsmbot_tree_error(tree)->code, "store-full");
    finish();
}
