// A host whose leaf, CountPrimes, does slow work on a thread while the ticks go on. The leaf takes
// its limit from the Objective's YAML parameters.
//
//     cc threaded_host.c -pthread $(pkg-config --cflags --libs fsmbot) && ./a.out library
#include <fsmbot/objective.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { PARAMETERS, COUNT, PORT_COUNT };
enum { STEP_MS = 10 };

// One thread, so one job at a time.
typedef struct worker {
    pthread_t thread;
    bool has_thread;
    fsmbot_ticket ticket;
    long limit, count;
} worker;

static void *count_primes(void *data) {
    worker *w = data;
    w->count = 0;
    for (long n = 2; n < w->limit && fsmbot_ticket_is_wanted(w->ticket); n++) {
        long divisor = 2;
        while (divisor * divisor <= n && n % divisor != 0)
            divisor++;
        w->count += divisor * divisor > n;
    }
    fsmbot_ticket_post(w->ticket, FSMBOT_SUCCESS);
    return NULL;
}

// This is brief: a job that is done or no longer wanted is about to return.
static void join(worker *w) {
    if (w->has_thread)
        pthread_join(w->thread, NULL);
    w->has_thread = false;
}

static void enter(fsmbot_context *context, void *state) {
    worker *w = fsmbot_context_data(context);
    const fsmbot_value limit =
        fsmbot_context_parameter(context, PARAMETERS, "limit", FSMBOT_NUMBER);
    const fsmbot_ticket ticket = fsmbot_context_ticket(context);
    (void)state;
    if (limit.type != FSMBOT_NUMBER || !(limit.as.number >= 0 && limit.as.number <= 1e9)) {
        fsmbot_ticket_post(ticket, FSMBOT_FAILURE);
        return;
    }
    join(w);
    w->ticket = ticket;
    w->limit = (long)limit.as.number;
    w->has_thread = pthread_create(&w->thread, NULL, count_primes, w) == 0;
    if (!w->has_thread)
        fsmbot_ticket_post(ticket, FSMBOT_FAILURE);
}

static int32_t step(fsmbot_context *context, void *state) {
    const worker *w = fsmbot_context_data(context);
    const int32_t signal = fsmbot_context_collect(context);
    (void)state;
    if (signal == FSMBOT_SUCCESS)
        fsmbot_context_set(context, COUNT, fsmbot_number((double)w->count));
    return signal;
}

static int perform(fsmbot_executive *executive) {
    const fsmbot_objective *objective = fsmbot_executive_objective(executive);
    for (int64_t now_ms = 0; objective->outcome == FSMBOT_RUNNING; now_ms += STEP_MS) {
        fsmbot_executive_step(executive, now_ms);
        nanosleep(&(struct timespec){.tv_nsec = STEP_MS * 1000000L}, NULL);
    }
    if (objective->outcome != FSMBOT_SUCCESS) {
        fprintf(stderr, "'%s' failed. %s\n", objective->name, objective->error.text);
        return 1;
    }
    printf("%.0f primes, after %lld ticks\n",
           fsmbot_store_get(fsmbot_run_store(objective->run), "primes").as.number,
           (long long)fsmbot_run_report(objective->run)->steps);
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s LIBRARY\n", argv[0]);
        return 2;
    }
    static const fsmbot_port ports[] = {
        [PARAMETERS] = {"parameters", FSMBOT_UNSET, FSMBOT_PORT_IN, "{parameters}", 0, 0},
        [COUNT] = {"count", FSMBOT_NUMBER, FSMBOT_PORT_OUT, NULL, 0, 0}};
    worker w = {0};
    const fsmbot_action leaf = {.size = sizeof leaf,
                                .name = "CountPrimes",
                                .kind = FSMBOT_KIND_LEAF,
                                .flags = FSMBOT_ACTION_POSTED,
                                .ports = ports,
                                .port_count = PORT_COUNT,
                                .data = &w,
                                .enter = enter,
                                .step = step};
    const fsmbot_load_options options = {.size = sizeof options,
                                         .actions = (const fsmbot_action *const[]){&leaf, NULL},
                                         .libraries = (const char *const[]){argv[1], NULL}};
    const fsmbot_setup_files defaults = FSMBOT_INIT(fsmbot_setup_files);
    fsmbot_setup *setup = NULL;
    fsmbot_sim *sim = NULL;
    fsmbot_executive *executive = NULL;
    fsmbot_diagnostic error;
    bool is_ready = fsmbot_setup_load(&defaults, NULL, &setup, &error) == FSMBOT_OK &&
                    fsmbot_sim_new(setup->sim, NULL, &sim, &error) == FSMBOT_OK;
    if (is_ready) {
        setup->run->hal = fsmbot_sim_hal(sim);
        setup->run->host = sim;
        is_ready = fsmbot_executive_new(&options, setup->run, &executive, &error) == FSMBOT_OK &&
                   fsmbot_executive_load(executive, "Count Primes", NULL, 0, &error) == FSMBOT_OK;
    }
    if (!is_ready)
        fprintf(stderr, "%s\n", error.text);
    const int status = is_ready ? perform(executive) : 1;
    fsmbot_executive_free(executive);
    join(&w);
    fsmbot_sim_free(sim);
    fsmbot_setup_free(setup);
    return status;
}
