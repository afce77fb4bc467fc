// A host's mistakes in a run: bad readings, failing callbacks, a bad clock, and endless loops.
#include "test.h"

#include <fsmbot/record.h>
#include <math.h>

// The simulator, but for one callback that goes wrong when the test says so.
static struct {
    fsmbot_hal real;
    fsmbot_sim *sim;
    fsmbot_run *run;
    fsmbot_recorder *recorder;
    const char *fault;
    double value;
    bool is_moving, has_misbehaved;
} rig;

static bool is_due(const char *fault) {
    const bool is_it = rig.fault && strcmp(rig.fault, fault) == 0;
    rig.has_misbehaved = rig.has_misbehaved || is_it;
    return is_it;
}

static void spoil(const char *fault, double *number) {
    if (is_due(fault))
        *number = rig.value;
}

// Long ago, a little ahead of the step at 1 s, or far ahead.
static int64_t odd_time(void) {
    return rig.value < 0 ? INT64_MIN : rig.value < 1e9 ? 3000 : INT64_MAX;
}

enum { FAILS, STOPS_RUN, FREES_RUN, CLOSES_RECORDER, STEPS_RUN };

static fsmbot_status unless_due(const char *callback, fsmbot_status status) {
    if (!is_due(callback))
        return status;
    if (rig.value == FAILS)
        return FSMBOT_E_ROBOT;
    if (rig.value == STOPS_RUN)
        fsmbot_run_stop(rig.run);
    else if (rig.value == FREES_RUN)
        fsmbot_run_free(rig.run);
    else if (rig.value == CLOSES_RECORDER)
        ck_assert_int_eq(fsmbot_recorder_close(rig.recorder, NULL), FSMBOT_E_ARGUMENT);
    else
        ck_assert_int_lt(fsmbot_run_step(rig.run, 1000000), 0);
    return status;
}

static fsmbot_status poll_robot(void *host, int64_t now_ms) {
    return unless_due("poll", rig.real.poll(host, now_ms));
}

static fsmbot_status drive(void *host, double heading, double speed) {
    REQUIRE(isfinite(heading) && fabs(speed) < 1, "a command of %g at %g", heading, speed);
    REQUIRE(!fsmbot_run_error(rig.run), "it is driven after its run has failed");
    rig.is_moving = true;
    return unless_due("drive", rig.real.drive_heading(host, heading, speed));
}

static fsmbot_status stop(void *host) {
    rig.is_moving = false;
    return rig.real.stop(host);
}

static fsmbot_status aim(void *host, double angle) {
    return unless_due("aim_head", rig.real.aim_head(host, angle));
}

static fsmbot_status read_pose(void *host, fsmbot_odometry *odometry) {
    const fsmbot_status status = rig.real.read_pose(host, odometry);
    spoil("pose.x", &odometry->pose.x);
    spoil("pose.yaw", &odometry->pose.yaw);
    spoil("speed", &odometry->speed);
    if (is_due("odometry time"))
        odometry->time_ms = odd_time();
    return unless_due("read_pose", status);
}

static fsmbot_status read_range(void *host, fsmbot_range_reading *reading) {
    const fsmbot_status status = rig.real.read_range(host, reading);
    spoil("distance", &reading->distance);
    spoil("head_angle", &reading->head_angle);
    spoil("range pose", &reading->pose.y);
    reading->sensor += is_due("sensor");
    if (is_due("range time"))
        reading->time_ms = odd_time();
    return unless_due("read_range", is_due("endless ranges") ? FSMBOT_OK : status);
}

static fsmbot_status read_contacts(void *host, uint32_t *contacts) {
    return unless_due("read_contacts", rig.real.read_contacts(host, contacts));
}

static fsmbot_status read_label(void *host, fsmbot_sighting *sighting) {
    const fsmbot_status status = rig.real.read_label(host, sighting);
    spoil("bearing", &sighting->bearing);
    spoil("label distance", &sighting->distance);
    if (is_due("label time"))
        sighting->time_ms = odd_time();
    if (is_due("unterminated label"))
        memset(sighting->name, 'a', sizeof sighting->name);
    return unless_due("read_label", is_due("endless labels") ? FSMBOT_OK : status);
}

static fsmbot_status read_line(void *host, double *reflectance) {
    (void)host;
    spoil("reflectance", reflectance);
    return unless_due("read_line", FSMBOT_OK);
}

static int32_t step_spinner(fsmbot_context *context, void *state) {
    (void)state;
    int32_t status = FSMBOT_SUCCESS;
    while (status == FSMBOT_SUCCESS)
        status = fsmbot_context_tick_child(context, 0);
    return status;
}

static const fsmbot_action spinner = {
    .size = sizeof spinner, .name = "Spinner", .step = step_spinner, .kind = FSMBOT_KIND_DECORATOR};

static fsmbot_behaviour *behaviour;

// Leaves the robot driving, 1 s after `start_ms`.
static void start(const char *agent, int64_t start_ms) {
    fsmbot_setup *setup;
    behaviour = must_load(agent, (const fsmbot_action *const[]){&spinner, NULL});
    ASSERT_OK(fsmbot_setup_load(NULL, NULL, &setup, NULL));
    setup->sim->odometry_interval_ms = setup->sim->range_interval_ms =
        setup->sim->camera_interval_ms = 100;
    ASSERT_OK(fsmbot_sim_new(setup->sim, NULL, &rig.sim, NULL));
    rig.real = *fsmbot_sim_hal(rig.sim);
    rig.fault = NULL;
    rig.has_misbehaved = false;
    const fsmbot_hal hal = {.size = sizeof hal,
                            .poll = poll_robot,
                            .drive_heading = drive,
                            .stop = stop,
                            .aim_head = aim,
                            .read_pose = read_pose,
                            .read_range = read_range,
                            .read_contacts = read_contacts,
                            .read_label = read_label,
                            .read_line = read_line};
    setup->run->hal = &hal;
    setup->run->host = rig.sim;
    ASSERT_OK(fsmbot_run_new(behaviour, setup->run, NULL, &rig.run, NULL));
    fsmbot_setup_free(setup);
    for (int64_t now_ms = start_ms; now_ms < start_ms + 1000; now_ms += 100)
        ASSERT_OK(fsmbot_run_step(rig.run, now_ms));
    ck_assert(rig.is_moving);
}

static void finish(void) {
    rig.fault = NULL;
    fsmbot_run_free(rig.run);
    ck_assert(!rig.is_moving);
    fsmbot_sim_free(rig.sim);
    fsmbot_behaviour_free(behaviour);
}

static const char driver[] = "flow: {entry: a, states: {a: {class: MoveTo, x: 0, y: 4}}}";

static fsmbot_status step_with(const char *fault, double value) {
    start(driver, 0);
    rig.fault = fault;
    rig.value = value;
    const fsmbot_status status = fsmbot_run_step(rig.run, 1000);
    REQUIRE(rig.has_misbehaved, "%s was not reached", fault);
    return status;
}

// The failure has stopped the motors, is told, and is final.
static void expect_failure(fsmbot_status status, const char *code, const char *what) {
    REQUIRE(status < 0 && !rig.is_moving, "%s gives %d, and the robot %s", what, status,
            rig.is_moving ? "drives on" : "stops");
    ck_assert_str_eq(fsmbot_run_error(rig.run)->code, code);
    rig.fault = NULL;
    ck_assert(fsmbot_run_step(rig.run, 2000) == status && !rig.is_moving);
    finish();
}

TEST(a_reading_that_cannot_be_true_stops_the_robot) {
    static const char *const fields[] = {"pose.x",      "pose.yaw",   "speed",   "distance",
                                         "head_angle",  "range pose", "bearing", "label distance",
                                         "reflectance", "sensor"};
    static const double values[] = {NAN, -INFINITY, -1e300, INFINITY, 1e300};
    for (size_t field = 0; field < COUNT(fields); field++)
        // To a range sensor, any great distance is no echo.
        for (size_t i = 0; i < (strcmp(fields[field], "distance") == 0 ? 3 : COUNT(values)); i++)
            expect_failure(step_with(fields[field], values[i]), "bad-reading", fields[field]);
}

TEST(a_reading_from_another_clock_stops_the_robot) {
    static const char *const stamps[] = {"odometry time", "range time", "label time"};
    for (size_t i = 0; i < COUNT(stamps); i++)
        expect_failure(step_with(stamps[i], 1e18), "bad-reading", stamps[i]);
}

TEST(odd_readings_are_borne) {
    static const char *const oddities[] = {"odometry time",  "range time",     "label time",
                                           "endless ranges", "endless labels", "unterminated label",
                                           "pose.x"};
    for (size_t i = 0; i < 2 * COUNT(oddities); i++) {
        REQUIRE(step_with(oddities[i / 2], i % 2 ? 9e8 : -9e8) >= 0, "%s", oddities[i / 2]);
        rig.fault = NULL;
        ASSERT_OK(fsmbot_run_step(rig.run, 1100));
        finish();
    }
}

TEST(a_callback_that_fails_or_calls_the_run_stops_the_robot) {
    static const int mistakes[] = {FAILS, STOPS_RUN, FREES_RUN, STEPS_RUN};
    static const char *const callbacks[] = {"poll",       "drive",      "aim_head",
                                            "read_pose",  "read_range", "read_contacts",
                                            "read_label", "read_line"};
    for (size_t i = 0; i < COUNT(callbacks); i++)
        for (size_t j = 0; j < COUNT(mistakes); j++)
            expect_failure(step_with(callbacks[i], mistakes[j]),
                           mistakes[j] == FAILS ? "robot-failed" : "bad-argument", callbacks[i]);
}

TEST(a_callback_that_closes_the_recorder_stops_the_robot) {
    const fsmbot_recorder_config config = {.size = sizeof config, .path = scratch_path("a.mcap")};
    start(driver, 0);
    ASSERT_OK(fsmbot_recorder_new(rig.run, &config, NULL, &rig.recorder, NULL));
    rig.fault = "poll";
    rig.value = CLOSES_RECORDER;
    expect_failure(fsmbot_run_step(rig.run, 1000), "bad-argument", "closing");
    ASSERT_OK(fsmbot_recorder_close(rig.recorder, NULL));
}

TEST(time_that_goes_back_or_out_of_range_stops_the_robot) {
    static const int64_t times[] = {899, -1, INT64_MIN, INT64_MAX};
    for (size_t i = 0; i < COUNT(times); i++) {
        start(driver, 0);
        expect_failure(fsmbot_run_step(rig.run, times[i]), "bad-time", "the time");
    }
    // A clock of 32 bits that wraps goes back too.
    start(driver, (INT64_C(1) << 32) - 1000);
    expect_failure(fsmbot_run_step(rig.run, 0), "bad-time", "a wrap");
}

TEST(after_a_jump_in_time_old_readings_hold_the_robot) {
    static const int64_t jumps[] = {60000, INT64_C(1) << 40, INT64_MAX / 8};
    for (size_t i = 0; i < COUNT(jumps); i++) {
        start(driver, 0);
        rig.fault = "odometry time";
        rig.value = -1;
        ck_assert(fsmbot_run_step(rig.run, jumps[i]) == FSMBOT_PENDING && !rig.is_moving);
        rig.fault = NULL;
        ASSERT_OK(fsmbot_run_step(rig.run, jumps[i] + 100));
        finish();
    }
}

// It drives, and after a second also ticks `loop`.
#define DRIVING_AND(loop)                                                                          \
    "<root BTCPP_format='4'><BehaviorTree ID='T'><Parallel><MoveTo x='0' y='4'/>"                  \
    "<Sequence><Sleep msec='1000'/>" loop "</Sequence></Parallel></BehaviorTree></root>"
#define RETRYING(child)                                                                            \
    "<RecoveryNode number_of_retries='1000000'>" child "<AlwaysSuccess/></RecoveryNode>"

TEST(a_loop_within_one_step_meets_the_work_limit) {
    static const char *const agents[] = {
        DRIVING_AND("<Spinner><AlwaysSuccess/></Spinner>"),
        DRIVING_AND(RETRYING(RETRYING(RETRYING("<AlwaysFailure/>"))))};
    for (size_t i = 0; i < COUNT(agents); i++) {
        start(agents[i], 0);
        expect_failure(fsmbot_run_step(rig.run, 1000), "work-limit", agents[i]);
    }
}

TEST(other_endless_loops_take_a_turn_in_each_step) {
    static const char *const agents[] = {
        DRIVING_AND("<Repeat num_cycles='-1'><AlwaysSuccess/></Repeat>"),
        DRIVING_AND(
            "<RetryUntilSuccessful num_attempts='-1'><AlwaysFailure/></RetryUntilSuccessful>"),
        DRIVING_AND("<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>"),
        DRIVING_AND("<KeepRunningUntilFailure><ForceSuccess><RecoveryNode "
                    "number_of_retries='5000'><AlwaysFailure/>"
                    "<AlwaysSuccess/></RecoveryNode></ForceSuccess></KeepRunningUntilFailure>")};
    for (size_t i = 0; i < COUNT(agents); i++) {
        start(agents[i], 0);
        for (int64_t now_ms = 1000; now_ms < 3000; now_ms += 100)
            ASSERT_OK(fsmbot_run_step(rig.run, now_ms));
        ck_assert(rig.is_moving);
        finish();
    }
}
