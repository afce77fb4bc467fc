// The Raspberry Pi driver on simulated pins: a stand-in for libgpiod, wired to the simulator.
#include "../lidar/cable.h"
#include "../lidar/streams.h"

#include <errno.h>
#include <fsmbot/driver.h>
#include <gpiod.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define EDGE_TRAVEL 0.0005

static struct gpiod_line {
    bool is_claimed;
    int level, edge_count;
    struct gpiod_line_event edges[16];
} pins[28];

static const unsigned wheel_pins[2][4] = {{5, 6, 17, 27}, {20, 21, 22, 23}};
static const unsigned sonar_pins[3][2] = {{24, 25}, {16, 26}, {4, 18}};
static double ranges[3], now_seconds;

static void make_edge(struct gpiod_line *pin, int level, double seconds) {
    if (level != pin->level && pin->edge_count < (int)COUNT(pin->edges))
        pin->edges[pin->edge_count++] = (struct gpiod_line_event){
            {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)},
            level ? GPIOD_LINE_EVENT_RISING_EDGE : GPIOD_LINE_EVENT_FALLING_EDGE};
    pin->level = level;
}

struct gpiod_chip *gpiod_chip_open_lookup(const char *descr) {
    return strcmp(descr, "gpiochip0") == 0 ? (void *)pins : NULL;
}

void gpiod_chip_close(struct gpiod_chip *chip) {
    memset(chip, 0, sizeof pins);
}

struct gpiod_line *gpiod_chip_get_line(struct gpiod_chip *chip, unsigned offset) {
    return chip && offset < COUNT(pins) ? &pins[offset] : NULL;
}

int gpiod_line_request_both_edges_events(struct gpiod_line *line, const char *consumer) {
    const bool is_free = consumer && !line->is_claimed;
    line->is_claimed = true;
    errno = EBUSY;
    return is_free ? 0 : -1;
}

int gpiod_line_request_output(struct gpiod_line *line, const char *consumer, int default_val) {
    line->level = default_val;
    return gpiod_line_request_both_edges_events(line, consumer);
}

int gpiod_line_get_value(struct gpiod_line *line) {
    return line->level;
}

// An HC-SR04 pings when its trigger falls, and gives up after 38 ms.
int gpiod_line_set_value(struct gpiod_line *line, int value) {
    for (size_t i = 0; i < COUNT(sonar_pins); i++)
        if (line == &pins[sonar_pins[i][0]] && line->level && !value) {
            make_edge(&pins[sonar_pins[i][1]], 1, now_seconds);
            make_edge(&pins[sonar_pins[i][1]], 0,
                      now_seconds + (ranges[i] > 0 ? 2 * ranges[i] / 343 : 0.038));
        }
    line->level = value;
    return 0;
}

int gpiod_line_event_wait(struct gpiod_line *line, const struct timespec *timeout) {
    REQUIRE(timeout && !timeout->tv_sec && !timeout->tv_nsec, "the driver would block");
    return line->edge_count > 0;
}

int gpiod_line_event_read_multiple(struct gpiod_line *line, struct gpiod_line_event *events,
                                   unsigned num_events) {
    const int count = line->edge_count;
    REQUIRE(count > 0 && count <= (int)num_events, "the driver would block");
    memcpy(events, line->edges, (size_t)count * sizeof *events);
    line->edge_count = 0;
    return count;
}

// The right motor is the weaker, which the driver must make up for.
static double motor_speed(int side) {
    char text[32] = "";
    FILE *file = fopen(scratch_path(side ? "pwm1/duty_cycle" : "pwm0/duty_cycle"), "r");
    REQUIRE(file && fgets(text, sizeof text, file), "no duty cycle");
    fclose(file);
    return strtod(text, NULL) / 50000 * (side ? 0.36 : 0.45) *
           (pins[wheel_pins[side][0]].level - pins[wheel_pins[side][1]].level);
}

static void turn_encoder(int side, long *count, double travel) {
    for (int edge = 0; *count != lround(travel / EDGE_TRAVEL); edge++) {
        *count += *count < lround(travel / EDGE_TRAVEL) ? 1 : -1;
        const long phase = (*count % 4 + 4) % 4;
        make_edge(&pins[wheel_pins[side][2]], phase == 1 || phase == 2, now_seconds + edge * 1e-4);
        make_edge(&pins[wheel_pins[side][3]], phase >= 2, now_seconds + edge * 1e-4);
    }
}

static fsmbot_status open_driver(const fsmbot_robot *robot, const char *option, void **host,
                                 fsmbot_diagnostic *error) {
    static const char *const files[] = {"pwm0/period", "pwm0/duty_cycle", "pwm0/enable",
                                        "pwm1/period", "pwm1/duty_cycle", "pwm1/enable"};
    static char pwm[1100];
    static const char *options[3] = {pwm};
    mkdir(scratch_path("pwm0"), 0700);
    mkdir(scratch_path("pwm1"), 0700);
    for (size_t i = 0; i < COUNT(files); i++)
        write_scratch_text(files[i], "");
    snprintf(pwm, sizeof pwm, "pwm=%s", scratch_path("."));
    options[1] = option;
    return fsmbot_driver_entry.open(robot, options, host, error);
}

static void turn_world(fsmbot_sim *sim, int64_t now_ms, long counts[2]) {
    const fsmbot_hal *world = fsmbot_sim_hal(sim);
    fsmbot_odometry wheels;
    fsmbot_range_reading reading;
    now_seconds = (double)now_ms / 1000;
    ASSERT_OK(world->drive_wheels(sim, motor_speed(0), motor_speed(1)));
    world->poll(sim, now_ms);
    ASSERT_OK(world->read_wheels(sim, &wheels));
    turn_encoder(0, &counts[0], wheels.left);
    turn_encoder(1, &counts[1], wheels.right);
    while (world->read_range(sim, &reading) == FSMBOT_OK)
        ranges[reading.sensor] = reading.distance;
}

TEST(a_pi_explores_a_room_knows_where_it_is_and_stops) {
    const fsmbot_setup_files files = {sizeof files,
                                      .robot = example_path("robots/three-sonars.yml")};
    fsmbot_setup *setup;
    fsmbot_behaviour *behaviour;
    fsmbot_sim *sim;
    fsmbot_run *run;
    fsmbot_diagnostic error;
    long counts[2] = {0, 0};
    ASSERT_OK(fsmbot_setup_load(&files, NULL, &setup, NULL));
    ASSERT_OK(fsmbot_behaviour_load(example_path("agents/explorer.yml"), NULL, &behaviour, NULL));
    setup->sim->interval_ms = setup->sim->range_interval_ms = 10;
    ASSERT_OK(fsmbot_sim_new(setup->sim, NULL, &sim, NULL));
    ASSERT_OK(open_driver(setup->run->robot, NULL, &setup->run->host, &error));
    setup->run->hal = fsmbot_driver_entry.hal;
    ASSERT_OK(fsmbot_run_new(behaviour, setup->run, NULL, &run, NULL));
    const fsmbot_truth *truth = fsmbot_sim_truth(sim);
    const fsmbot_senses *senses = fsmbot_run_report(run)->senses;
    int echoes = 0;
    for (int64_t now_ms = 0; truth->distance < 10; now_ms += 10) {
        turn_world(sim, now_ms, counts);
        const double pinged = ranges[0];
        const fsmbot_status status = fsmbot_run_step(run, now_ms);
        // It waits until each sonar has had its turn.
        REQUIRE(status == FSMBOT_OK || (status == FSMBOT_PENDING && now_ms < 300), "a step failed");
        REQUIRE(now_ms < 300000, "it got nowhere");
        echoes += pinged > 0 && fabs(senses->echoes[0].beam.distance - pinged) < 0.1;
    }
    ck_assert_int_gt(echoes, 100);
    ck_assert_double_lt(hypot(senses->pose.x - truth->pose.x, senses->pose.y - truth->pose.y),
                        0.05);
    ck_assert(motor_speed(0) != 0);
    fsmbot_run_free(run);
    ck_assert(motor_speed(0) == 0 && motor_speed(1) == 0);
    fsmbot_driver_entry.close(setup->run->host);
    fsmbot_sim_free(sim);
    fsmbot_behaviour_free(behaviour);
    fsmbot_setup_free(setup);
}

TEST(a_pi_with_a_scanner_reads_a_lidar) {
    static uint8_t bytes[4096];
    const fsmbot_robot robot = {.scanner_count = 1};
    const cable c = plug_in();
    char port[100];
    fsmbot_diagnostic error;
    void *host;
    ck_assert_int_eq(open_driver(&robot, "lidar=ld60", &host, &error), FSMBOT_E_ROBOT);
    ASSERT_HAS(error.text, "unknown lidar 'ld60'");
    snprintf(port, sizeof port, "lidarPort=%s", c.device);
    ASSERT_OK(open_driver(&robot, port, &host, &error));
    fsmbot_scan scan = FSMBOT_INIT(fsmbot_scan);
    ck_assert_int_eq(fsmbot_driver_entry.hal->read_scan(host, &scan), FSMBOT_PENDING);
    scan.time_ms = 200;
    const size_t count =
        send_until(&(stream){FSMBOT_LIDAR_LDROBOT, 4500, 0}, 200, bytes, sizeof bytes);
    ck_assert_int_eq(write(c.lidar_end, bytes, count), (ssize_t)count);
    ASSERT_OK(fsmbot_driver_entry.hal->read_scan(host, &scan));
    ck_assert_uint_gt(scan.count, 400);
    fsmbot_driver_entry.close(host);
    close(c.lidar_end);
}

TEST(bad_wiring_is_named) {
    static const char *const cases[][2] = {{"left=5,6,17,20", "cannot claim pin '20'"},
                                           {"left=5,6", "too few pins"},
                                           {"chip=none", "cannot open the GPIO chip 'none'"},
                                           {"edgeTravel=0", "bad edgeTravel"},
                                           {"lft=1", "unknown option 'lft=1'"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_diagnostic error;
        void *host;
        ck_assert_int_eq(open_driver(&(fsmbot_robot){0}, cases[i][0], &host, &error),
                         FSMBOT_E_ROBOT);
        ASSERT_HAS(error.text, cases[i][1]);
    }
}
