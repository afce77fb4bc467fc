// Separate handles on separate threads, and under another locale. CI also runs it under
// ThreadSanitizer.
#include "errands.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, MAX_ERRANDS = 16 };

typedef struct worker {
    char prefix[1100];
    const fsmbot_behaviour *shared;
    errand_result results[MAX_ERRANDS];
    double count;
} worker;

static void *work(void *data) {
    worker *w = data;
    for (size_t i = 0; i < errand_count; i++)
        w->results[i] = run_errand(i, w->prefix);
    fsmbot_tree *tree;
    if (!w->shared || fsmbot_tree_new(w->shared, NULL, NULL, &tree, NULL) != FSMBOT_OK)
        return NULL;
    for (int64_t now_ms = 0; now_ms < 200 && fsmbot_tree_tick(tree, now_ms) == FSMBOT_OK; now_ms++)
        w->count = fsmbot_store_get(fsmbot_tree_store(tree), "n").as.number;
    fsmbot_tree_free(tree);
    return NULL;
}

static worker new_worker(int number) {
    worker w = {0};
    snprintf(w.prefix, sizeof w.prefix, "%s%d-", scratch_path(""), number);
    return w;
}

static worker work_alone(void) {
    worker w = new_worker(THREADS);
    ck_assert_uint_le(errand_count, MAX_ERRANDS);
    work(&w);
    return w;
}

static void expect_same(const worker *a, const worker *b) {
    for (size_t i = 0; i < errand_count; i++)
        REQUIRE(b->results[i].status == FSMBOT_OK && a->results[i].digest == b->results[i].digest,
                "errand %zu gives another result: %s", i, b->results[i].error.text);
}

TEST(threads_get_the_results_of_one_alone) {
    fsmbot_behaviour *shared = must_load(
        "<root BTCPP_format='4'><BehaviorTree ID='T'><Sequence><RunOnce><Script code='n := "
        "0'/></RunOnce>"
        "<Script code=\"n += 1; text := 'n is ' .. n\"/></Sequence></BehaviorTree></root>",
        NULL);
    static worker workers[THREADS];
    pthread_t threads[THREADS];
    prepare_errands();
    for (int i = 0; i < THREADS; i++) {
        workers[i] = new_worker(i);
        workers[i].shared = shared;
        REQUIRE(pthread_create(&threads[i], NULL, work, &workers[i]) == 0, "no thread");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    const worker alone = work_alone();
    for (int i = 0; i < THREADS; i++) {
        expect_same(&alone, &workers[i]);
        ck_assert(workers[i].count == 200);
    }
    fsmbot_behaviour_free(shared);
}

TEST(a_locale_with_decimal_commas_changes_no_result) {
    char command[1200];
    prepare_errands();
    const worker before = work_alone();
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 '%s'", scratch_path("de"));
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c): the command is our own.
    setenv("LOCPATH", scratch_path(""), 1);
    ck_assert(setlocale(LC_NUMERIC, "de") && localeconv()->decimal_point[0] == ',');
    const worker after = work_alone();
    setlocale(LC_NUMERIC, "C");
    expect_same(&before, &after);
}
