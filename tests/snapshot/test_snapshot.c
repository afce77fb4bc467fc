// What is refused, and what a host's actions and types can do.
#include "bench_robot.h"

#include "base/hash.h"

#include <stdlib.h>

#define COUNTER                                                                                    \
    "flow: {entry: a, onInit: [n, 0, put], states: {a: {class: Passive, timeout: 500, "            \
    "onEntry: [n, n, get, 1, add, put], transitions: {timeout: {to: a}}}}}"
#define WITH_OWN                                                                                   \
    "flow: {entry: a, states: {a: {class: Own, transitions: {.*: {to: b}}}, b: {class: Passive}}}"

typedef struct bytecode {
    unsigned char bytes[1 << 18];
    size_t length;
} bytecode;

static bytecode taken;
static fsmbot_diagnostic error;

static fsmbot_snapshot_subject machine_of(const fsmbot_behaviour *behaviour,
                                          const fsmbot_env *env) {
    fsmbot_snapshot_subject subject = FSMBOT_INIT(fsmbot_snapshot_subject);
    ASSERT_OK(fsmbot_fsm_new(behaviour, NULL, env, &subject.fsm, NULL));
    return subject;
}

static fsmbot_status take(const fsmbot_snapshot_subject *subject) {
    return fsmbot_snapshot_write(subject, taken.bytes, sizeof taken.bytes, &taken.length, &error);
}

static fsmbot_status restore(const fsmbot_snapshot_subject *subject) {
    return fsmbot_snapshot_read(subject, taken.bytes, taken.length, &error);
}

static double count_of(const fsmbot_snapshot_subject *subject) {
    return fsmbot_store_get(fsmbot_fsm_store(subject->fsm), "n").as.number;
}

static void take_counter(void) {
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    for (int64_t now_ms = 0; now_ms <= 1200; now_ms += 100)
        ASSERT_OK(fsmbot_fsm_step(subject.fsm, now_ms));
    ASSERT_OK(fsmbot_store_set(fsmbot_fsm_store(subject.fsm), "guest", fsmbot_text("Zoë")));
    ASSERT_OK(take(&subject));
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

// Restores `taken` into a new machine made from `text`.
static fsmbot_status try_on(const char *text) {
    fsmbot_behaviour *behaviour = must_load(text, NULL);
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    const fsmbot_status status = restore(&subject);
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
    return status;
}

TEST(a_machine_keeps_its_timer_and_variables_and_runs_no_program_again) {
    take_counter();
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    ASSERT_OK(restore(&subject));
    ck_assert_str_eq(fsmbot_store_get(fsmbot_fsm_store(subject.fsm), "guest").as.text, "Zoë");
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 1499));
    ck_assert_double_eq(count_of(&subject), 3);
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 1500));
    ck_assert_double_eq(count_of(&subject), 4);
    ck_assert_int_eq(restore(&subject), FSMBOT_E_ARGUMENT);
    ASSERT_HAS(error.text, "before the first step");
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

TEST(any_edit_makes_another_behaviour_but_layout_does_not) {
    static const char *const edits[][2] = {
        {"500", "501"}, {"1, add", "2, add"}, {"onEntry", "onExit "}, {"timeout: {", "timeou.: {"}};
    take_counter();
    for (size_t i = 0; i < COUNT(edits); i++) {
        char text[] = COUNTER;
        memcpy(strstr(text, edits[i][0]), edits[i][1], strlen(edits[i][1]));
        ck_assert_int_eq(try_on(text), FSMBOT_E_INPUT);
        ASSERT_HAS(error.text, "another behaviour");
    }
    ASSERT_OK(try_on("# The same.\nflow:\n  onInit: [n, 0, put]\n  entry: a\n  states:\n    a:\n"
                     "      transitions: {timeout: {to: a}}\n      timeout: 500\n"
                     "      class: PassiveState\n      onEntry: [n, n, get, 1, add, put]\n"));
}

TEST(every_damaged_byte_and_every_cut_is_refused_and_changes_nothing) {
    take_counter();
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    for (size_t i = 0; i < taken.length; i++) {
        REQUIRE(fsmbot_snapshot_read(&subject, taken.bytes, i, NULL) == FSMBOT_E_INPUT,
                "cut at %zu", i);
        taken.bytes[i] ^= 1;
        REQUIRE(restore(&subject) == FSMBOT_E_INPUT, "byte %zu", i);
        taken.bytes[i] ^= 1;
    }
    taken.bytes[8] = 2;
    ck_assert_int_eq(restore(&subject), FSMBOT_E_INPUT);
    ck_assert_str_eq(error.code, "version");
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 0));
    ck_assert_double_eq(count_of(&subject), 1);
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

TEST(a_state_that_does_not_exist_is_refused_whatever_the_checksum) {
    take_counter();
    size_t at = 0;
    while (memcmp(taken.bytes + at, "current", 7) != 0)
        at++;
    taken.bytes[at + 7 + 4] = 1;
    const uint32_t crc = fsb_crc32(0, taken.bytes + 16, taken.length - 16);
    for (int i = 0; i < 4; i++)
        taken.bytes[12 + i] = (unsigned char)(crc >> 8 * i);
    ck_assert_int_eq(try_on(COUNTER), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "'current' has an impossible value");
    ck_assert_uint_eq(fsb_crc32(0, "123456789", 9), 0xcbf43926);
}

TEST(a_buffer_that_is_too_small_gets_the_length_and_no_overrun) {
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 0));
    ASSERT_OK(take(&subject));
    for (size_t capacity = 1, length; capacity < taken.length; capacity++) {
        taken.bytes[capacity] = 0xaa;
        REQUIRE(fsmbot_snapshot_write(&subject, taken.bytes, capacity, &length, NULL) ==
                        FSMBOT_E_LIMIT &&
                    length == taken.length && taken.bytes[capacity] == 0xaa,
                "with %zu bytes", capacity);
    }
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

TEST(each_allocation_of_a_restore_may_fail) {
    take_counter();
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    fsmbot_status status = FSMBOT_E_MEMORY;
    long failures = 0;
    while (status == FSMBOT_E_MEMORY) {
        spy s;
        spy_init(&s);
        const fsmbot_snapshot_subject subject = machine_of(behaviour, &s.env);
        s.failing_allocation = s.allocations + ++failures;
        status = restore(&subject);
        ck_assert_int_eq(fsmbot_fsm_step(subject.fsm, 2000), status);
        fsmbot_fsm_free(subject.fsm);
        ck_assert_int_eq(s.live_blocks, 0);
    }
    ASSERT_OK(status);
    ck_assert_int_gt(failures, 3);
    fsmbot_behaviour_free(behaviour);
}

static int32_t collect(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_collect(context);
}

static void hand_out(fsmbot_context *context, void *state) {
    (void)state;
    *(fsmbot_ticket *)fsmbot_context_data(context) = fsmbot_context_ticket(context);
}

TEST(work_on_another_thread_is_begun_again) {
    fsmbot_ticket ticket;
    const fsmbot_action own = {.size = sizeof own,
                               .name = "Own",
                               .data = &ticket,
                               .step = collect,
                               .enter = hand_out,
                               .kind = FSMBOT_KIND_LEAF,
                               .flags = FSMBOT_ACTION_POSTED};
    fsmbot_behaviour *behaviour = must_load(WITH_OWN, (const fsmbot_action *const[]){&own, NULL});
    fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 0));
    ASSERT_OK(take(&subject));
    fsmbot_fsm_free(subject.fsm);
    ck_assert_int_eq(fsmbot_ticket_post(ticket, FSMBOT_SUCCESS), FSMBOT_NOT_FOUND);
    subject = machine_of(behaviour, NULL);
    ASSERT_OK(restore(&subject));
    ASSERT_OK(fsmbot_ticket_post(ticket, FSMBOT_SUCCESS));
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 100));
    ck_assert_str_eq(fsmbot_fsm_state(subject.fsm), "b");
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

static int32_t stay(fsmbot_context *context, void *state) {
    (void)context;
    (void)state;
    return FSMBOT_RUNNING;
}

TEST(an_action_with_a_state_and_no_hook_is_refused_by_name) {
    const fsmbot_action own = {
        .size = sizeof own, .name = "Own", .state_size = 8, .step = stay, .kind = FSMBOT_KIND_LEAF};
    fsmbot_behaviour *behaviour = must_load(WITH_OWN, (const fsmbot_action *const[]){&own, NULL});
    const fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    ck_assert_int_eq(take(&subject), FSMBOT_E_BEHAVIOUR);
    ASSERT_HAS(error.text, "state 'a': its action has a state and no `persist` hook");
    ck_assert_int_eq(error.line, 1);
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 0));
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

typedef struct counted {
    int holders;
    double weight;
} counted;

static int live_items;

static void retain(void *data, const void *item) {
    (void)data;
    (*(counted *const *)item)->holders++;
}

static void release(void *data, const void *item) {
    (void)data;
    counted *c = *(counted *const *)item;
    if (--c->holders == 0) {
        live_items--;
        free(c);
    }
}

static counted *new_counted(double weight) {
    counted *c = malloc(sizeof *c);
    ck_assert_ptr_nonnull(c);
    *c = (counted){1, weight};
    live_items++;
    return c;
}

static void persist_counted(void *data, void *item, fsmbot_archive *archive) {
    (void)data;
    if (fsmbot_archive_is_restoring(archive))
        *(counted **)item = new_counted(0);
    fsmbot_archive_number(archive, "weight", &(*(counted **)item)->weight);
}

TEST(a_handle_of_the_hosts_is_saved_by_its_hook_or_not_at_all) {
    fsmbot_type type = {.size = sizeof type,
                        .id = FSMBOT_FIRST_HOST_TYPE,
                        .name = "Counted",
                        .item_size = sizeof(counted *),
                        .retain = retain,
                        .release = release};
    const fsmbot_action own = {.size = sizeof own,
                               .name = "Own",
                               .step = stay,
                               .kind = FSMBOT_KIND_LEAF,
                               .types = (const fsmbot_type *const[]){&type, NULL}};
    fsmbot_behaviour *behaviour = must_load(WITH_OWN, (const fsmbot_action *const[]){&own, NULL});
    fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    counted *const items[] = {new_counted(1.5), new_counted(2.5)};
    ASSERT_OK(fsmbot_store_set(fsmbot_fsm_store(subject.fsm), "load",
                               fsmbot_host_value(type.id, items, sizeof items)));
    release(NULL, &items[0]);
    release(NULL, &items[1]);
    ck_assert_int_eq(take(&subject), FSMBOT_E_BEHAVIOUR);
    ASSERT_HAS(error.text, "`retain` and no `persist`");
    type.persist = persist_counted;
    ASSERT_OK(take(&subject));
    fsmbot_fsm_free(subject.fsm);
    subject = machine_of(behaviour, NULL);
    ASSERT_OK(restore(&subject));
    const fsmbot_value load = fsmbot_store_get(fsmbot_fsm_store(subject.fsm), "load");
    ck_assert_uint_eq(load.count, sizeof items);
    ck_assert_double_eq(((counted *const *)load.as.bytes)[1]->weight, 2.5);
    fsmbot_fsm_free(subject.fsm);
    ck_assert_int_eq(live_items, 0);
    fsmbot_behaviour_free(behaviour);
}

static void persist_earlier(void *values, fsmbot_archive *archive) {
    fsmbot_archive_number(archive, "dropped", (double *)values);
    fsmbot_archive_number(archive, "kept", (double *)values + 1);
    fsmbot_archive_number(archive, "moved", (double *)values + 2);
}

static void persist_later(void *values, fsmbot_archive *archive) {
    fsmbot_archive_number(archive, "moved", (double *)values);
    fsmbot_archive_number(archive, "added", (double *)values + 1);
    fsmbot_archive_number(archive, "kept", (double *)values + 2);
}

TEST(a_hook_may_gain_lose_and_reorder_its_values) {
    double earlier[] = {1, 2, 3}, later[] = {0, 9, 0};
    fsmbot_behaviour *behaviour = must_load(COUNTER, NULL);
    fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    subject.persist = persist_earlier;
    subject.data = earlier;
    ASSERT_OK(take(&subject));
    subject.persist = persist_later;
    subject.data = later;
    ASSERT_OK(restore(&subject));
    ck_assert(later[0] == 3 && later[1] == 9 && later[2] == 2);
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

TEST(a_path_that_many_variables_share_fits_the_heap_again) {
    static const fsmbot_point points[3000];
    fsmbot_behaviour *behaviour =
        must_load("flow: {entry: a, states: {a: {class: Passive, onEntry: [b, p, get, put, c, p, "
                  "get, put], onExit: [p, b, get, put]}}}",
                  NULL);
    fsmbot_snapshot_subject subject = machine_of(behaviour, NULL);
    ASSERT_OK(
        fsmbot_store_set(fsmbot_fsm_store(subject.fsm), "p", fsmbot_path(points, COUNT(points))));
    ASSERT_OK(fsmbot_fsm_step(subject.fsm, 0));
    ASSERT_OK(take(&subject));
    fsmbot_fsm_free(subject.fsm);
    subject = machine_of(behaviour, NULL);
    ASSERT_OK(restore(&subject));
    ck_assert_uint_eq(fsmbot_store_get(fsmbot_fsm_store(subject.fsm), "c").count, COUNT(points));
    fsmbot_fsm_free(subject.fsm);
    fsmbot_behaviour_free(behaviour);
}

#define DRIVER                                                                                     \
    "flow: {entry: a, states: {a: {class: MoveTo, x: 5, y: 0, transitions: {.*: {to: a}}}}}"

TEST(a_robot_whose_odometry_began_anew_stands_where_it_stood) {
    for (int has_wheels = 0; has_wheels < 2; has_wheels++) {
        bench_robot b;
        fsmbot_snapshot_subject subject = {.size = sizeof subject, .has_new_odometry = true};
        for (int life = 0; life < 2; life++) {
            bench_init(&b);
            if (has_wheels)
                bench_strip(&b);
            bench_start(&b, DRIVER, NULL);
            subject.run = b.run;
            if (life == 1)
                break;
            b.odometry.epoch = 3;
            bench_step(&b);
            b.odometry.pose.x = b.odometry.left = b.odometry.right = 2;
            b.now_ms += 2000;
            bench_step(&b);
            ASSERT_OK(take(&subject));
            bench_free(&b);
        }
        ASSERT_OK(restore(&subject));
        b.now_ms = b.report->time_ms + 100;
        b.odometry_status = FSMBOT_PENDING;
        ck_assert_int_eq(bench_try_step(&b), FSMBOT_PENDING);
        b.odometry_status = FSMBOT_OK;
        b.odometry.pose.yaw = PI / 2;
        bench_step(&b);
        ASSERT_NEAR(b.report->senses->pose.x, 2, 1e-9);
        b.odometry.pose.y = b.odometry.left = b.odometry.right = 0.5;
        b.now_ms += 900;
        bench_step(&b);
        ASSERT_NEAR(b.report->senses->pose.x, 2.5, 1e-9);
        ASSERT_NEAR(b.report->senses->pose.y, 0, 1e-9);
        if (!has_wheels)
            ASSERT_NEAR(b.heading, PI / 2, 1e-9);
        bench_free(&b);
    }
}

TEST(another_map_is_refused_and_the_run_does_not_move) {
    static const fsmbot_radar_map_config map = {.size = sizeof map, .grid = {9, 9, 1, {-4, -4}}};
    bench_robot b;
    bench_init(&b);
    bench_start(&b, DRIVER, NULL);
    bench_step(&b);
    ASSERT_OK(
        take(&(fsmbot_snapshot_subject){.size = sizeof(fsmbot_snapshot_subject), .run = b.run}));
    bench_free(&b);
    bench_init(&b);
    b.config.map = &map;
    bench_start(&b, DRIVER, NULL);
    ck_assert_int_eq(
        restore(&(fsmbot_snapshot_subject){.size = sizeof(fsmbot_snapshot_subject), .run = b.run}),
        FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, "its map has another size");
    ck_assert_int_eq(bench_try_step(&b), FSMBOT_E_INPUT);
    ck_assert(b.is_stopped);
    bench_free(&b);
}
