// usage: bench-week SCENARIO
// How a robot under power management fares over all the seeds of a scenario. A verdict tells only
// whether a seed passed, so the linker sends the scenario's simulator and each of its steps here.
#include <fsmbot/fsmbot.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846

enum { MAX_VALUES = 4096 };

typedef struct series {
    const char *title;
    bool is_low_worse;
    size_t count;
    double values[MAX_VALUES];
} series;

static series distances = {.title = "Distance in a run, km", .is_low_worse = true},
              dockings = {.title = "Dockings in a run", .is_low_worse = true},
              homing_errors = {.title = "Error of the position on turning for home, m"},
              homing_yaw_errors = {.title = "Error of the yaw then, degrees"},
              homing_times = {.title = "Time to dock, s"},
              batteries = {.title = "Battery on docking", .is_low_worse = true},
              leaving_errors = {.title = "Error of the position after `LeaveDock`, m"},
              leaving_yaw_errors = {.title = "Error of the yaw then, degrees"};

// What is known of the seed that is running.
static struct watch {
    fsmbot_sim *sim;
    fsmbot_truth truth;
    bool is_homing, is_leaving;
    int64_t homing_since_ms;
} watch;

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "bench-week: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void add(series *s, double value) {
    require(s->count < MAX_VALUES, "too many values");
    s->values[s->count++] = value;
}

static void add_errors(series *position, series *yaw, fsmbot_pose believed) {
    const fsmbot_pose pose = watch.truth.pose;
    add(position, hypot(believed.x - pose.x, believed.y - pose.y));
    add(yaw, fabs(remainder(believed.yaw - pose.yaw, 2 * PI)) * 180 / PI);
}

static double level_of(const char *signal) {
    double level = 0;
    require(fsmbot_sim_hal(watch.sim)->read_signal(watch.sim, signal, &level) == FSMBOT_OK,
            "the scenario has no home");
    return level;
}

static void observe(const fsmbot_report *report) {
    const bool is_homing = strcmp(report->state_name, "GoToDock") == 0;
    const bool is_leaving = strcmp(report->state_name, "LeaveDock") == 0;
    watch.truth = *fsmbot_sim_truth(watch.sim);
    // A reflex may interrupt the way home, so that ends only on the charger.
    if (is_homing && !watch.is_homing) {
        watch.is_homing = true;
        watch.homing_since_ms = report->time_ms;
        add_errors(&homing_errors, &homing_yaw_errors, report->senses->pose);
    } else if (!is_homing && watch.is_homing && level_of("onCharger") != 0) {
        watch.is_homing = false;
        add(&homing_times, (double)(report->time_ms - watch.homing_since_ms) / 1000);
        add(&batteries, level_of("battery"));
    }
    if (watch.is_leaving && !is_leaving)
        add_errors(&leaving_errors, &leaving_yaw_errors, report->senses->pose);
    watch.is_leaving = is_leaving;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(fsmbot_sim_new) __real_fsmbot_sim_new, __wrap_fsmbot_sim_new;
__typeof__(fsmbot_run_step) __real_fsmbot_run_step, __wrap_fsmbot_run_step;

fsmbot_status __wrap_fsmbot_sim_new(const fsmbot_sim_config *config, const fsmbot_env *env,
                                    fsmbot_sim **out, fsmbot_diagnostic *error) {
    const fsmbot_status status = __real_fsmbot_sim_new(config, env, out, error);
    watch = (struct watch){.sim = *out};
    return status;
}

fsmbot_status __wrap_fsmbot_run_step(fsmbot_run *run, int64_t now_ms) {
    const fsmbot_status status = __real_fsmbot_run_step(run, now_ms);
    if (status >= 0)
        observe(fsmbot_run_report(run));
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void print_row(series *s) {
    const size_t n = s->count;
    require(n >= 2, "too few values");
    qsort(s->values, n, sizeof *s->values, ascending);
    printf("| %s | %.4g | %.4g | %.4g | %zu |\n", s->title,
           (s->values[(n - 1) / 2] + s->values[n / 2]) / 2, s->values[s->is_low_worse ? 0 : n - 1],
           s->values[s->is_low_worse ? 1 : n - 2], n);
}

int main(int argc, char **argv) {
    fsmbot_scenario *scenario;
    fsmbot_diagnostic error;
    require(argc == 2, "usage: bench-week SCENARIO");
    require(fsmbot_scenario_load(argv[1], NULL, &scenario, &error) == FSMBOT_OK, error.text);
    for (uint64_t seed = scenario->first_seed; seed <= scenario->last_seed; seed++) {
        fsmbot_verdict verdict = {.size = sizeof verdict};
        require(fsmbot_scenario_run(scenario, seed, &verdict, &error) == FSMBOT_OK, error.text);
        require(verdict.has_passed, verdict.seen);
        add(&distances, watch.truth.distance / 1000);
        add(&dockings, (double)watch.truth.dockings);
    }
    fsmbot_scenario_free(scenario);
    series *const rows[] = {&distances,    &dockings,  &homing_errors,  &homing_yaw_errors,
                            &homing_times, &batteries, &leaving_errors, &leaving_yaw_errors};
    puts("| Over all seeds | Median | Worst | Next worst | Values |\n|---|--:|--:|--:|--:|");
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++)
        print_row(rows[i]);
    return EXIT_SUCCESS;
}
