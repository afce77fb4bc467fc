#include "bench_robot.h"

static fsmbot_status poll_bench(void *host, int64_t now_ms) {
    bench_robot *b = host;
    (void)now_ms;
    b->has_range = b->has_sighting = true;
    return b->poll_status;
}

static fsmbot_status drive_heading(void *host, double heading, double speed) {
    bench_robot *b = host;
    b->commands++;
    b->is_stopped = false;
    b->heading = heading;
    b->speed = speed;
    return b->drive_status;
}

static fsmbot_status drive_wheels(void *host, double left, double right) {
    bench_robot *b = host;
    b->commands++;
    b->is_stopped = left == 0 && right == 0;
    b->left = left;
    b->right = right;
    return b->drive_status;
}

static fsmbot_status stop(void *host) {
    bench_robot *b = host;
    b->commands++;
    b->is_stopped = true;
    return FSMBOT_OK;
}

static fsmbot_status aim_head(void *host, double angle) {
    ((bench_robot *)host)->head = angle;
    return FSMBOT_OK;
}

static fsmbot_status read_odometry(void *host, fsmbot_odometry *odometry) {
    bench_robot *b = host;
    b->odometry.time_ms = odometry->time_ms;
    *odometry = b->odometry;
    return b->odometry_status;
}

static fsmbot_status read_range(void *host, fsmbot_range_reading *reading) {
    bench_robot *b = host;
    const bool has_range = b->has_range;
    b->has_range = false;
    reading->distance = b->range;
    reading->sensor = b->sensor;
    reading->has_pose = b->ranges_off_the_map;
    reading->pose.x = 1000;
    return has_range ? b->range_status : FSMBOT_PENDING;
}

static fsmbot_status read_contacts(void *host, uint32_t *contacts) {
    *contacts = ((bench_robot *)host)->contacts;
    return FSMBOT_OK;
}

static fsmbot_status read_label(void *host, fsmbot_sighting *sighting) {
    bench_robot *b = host;
    const bool has_sighting = b->has_sighting;
    b->has_sighting = false;
    b->sighting.time_ms = sighting->time_ms;
    *sighting = b->sighting;
    return has_sighting ? FSMBOT_OK : FSMBOT_PENDING;
}

void bench_init(bench_robot *b) {
    static const fsmbot_range_sensor sonar = {.half_angle = 0.26, .reach = 3, .on_head = true};
    *b = (bench_robot){
        .robot = {.size = sizeof b->robot,
                  .radius = 0.15,
                  .track = 0.14,
                  .max_speed = 0.5,
                  .sensors = &sonar,
                  .sensor_count = 1,
                  .head_limit = PI / 2},
        .hal = {.size = sizeof b->hal,
                .poll = poll_bench,
                .drive_heading = drive_heading,
                .stop = stop,
                .aim_head = aim_head,
                .read_pose = read_odometry,
                .read_range = read_range,
                .read_contacts = read_contacts,
                .read_label = read_label},
        .config = {.size = sizeof b->config, .robot = &b->robot, .hal = &b->hal, .host = b}};
    spy_init(&b->spy);
}

void bench_strip(bench_robot *b) {
    b->hal = (fsmbot_hal){.size = sizeof b->hal,
                          .poll = poll_bench,
                          .drive_wheels = drive_wheels,
                          .read_wheels = read_odometry,
                          .read_range = read_range};
}

fsmbot_status bench_try_start(bench_robot *b, const char *agent, const fsmbot_action *own_action,
                              fsmbot_diagnostic *error) {
    b->behaviour = must_load(agent, (const fsmbot_action *const[]){own_action, NULL});
    const fsmbot_status status =
        fsmbot_run_new(b->behaviour, &b->config, &b->spy.env, &b->run, error);
    b->report = fsmbot_run_report(b->run);
    return status;
}

void bench_start(bench_robot *b, const char *agent, const fsmbot_action *own_action) {
    fsmbot_diagnostic error;
    REQUIRE(bench_try_start(b, agent, own_action, &error) == FSMBOT_OK, "%s", error.text);
}

fsmbot_status bench_try_step(bench_robot *b) {
    b->now_ms += 100;
    return fsmbot_run_step(b->run, b->now_ms - 100);
}

const char *bench_step(bench_robot *b) {
    REQUIRE(bench_try_step(b) == FSMBOT_OK, "the step at %ld ms failed: %s", (long)b->now_ms - 100,
            b->spy.log);
    return b->report->signal ? b->report->signal : "none";
}

fsmbot_value bench_value(const bench_robot *b, const char *name) {
    return fsmbot_store_get(fsmbot_run_store(b->run), name);
}

void bench_free(bench_robot *b) {
    fsmbot_run_free(b->run);
    fsmbot_behaviour_free(b->behaviour);
    ck_assert_int_eq(b->spy.live_blocks, 0);
}
