// A driver for a Raspberry Pi with two motors on an H-bridge, a quadrature encoder on each wheel,
// an HC-SR04 for each sensor of the robot's description, and a lidar if that has a scanner.
// doc/robot/drivers.md has the wiring.
//
// It needs no thread: the kernel times each edge, and the Pi's two PWM channels pace the motors.
#include <errno.h>
#include <fcntl.h>
#include <fsmbot/driver.h>
#include <fsmbot/lidar.h>
#include <gpiod.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEP_MS = 10, MOST_SONARS = 8, PWM_PERIOD_NS = 50000 };

// The kernel keeps this many edges of a line, so an encoder's pin may change 1600 times a second.
enum { MOST_EDGES = 16 };

// One sonar pings at a time, so that none hears another.
enum { PING_EVERY_MS = 60, TRIGGER_NS = 15000 };

#define SOUND_SPEED 343.0

// A wheel this far behind its command gets full power on top of what its speed needs.
#define LAG_OF_FULL_POWER 0.08

typedef struct wheel {
    struct gpiod_line *forwards, *backwards, *encoder[2];
    int duty_file;
    int levels[2];
    double travel;
    double speed, lag; // As commanded, and how far the wheel is behind that.
} wheel;

typedef struct sonar {
    struct gpiod_line *trigger, *echo;
} sonar;

typedef struct pi {
    const fsmbot_robot *robot;
    const char *const *options;
    fsmbot_diagnostic *error; // Only while opening.
    struct gpiod_chip *chip;
    double edge_travel;
    wheel wheels[2];
    sonar sonars[MOST_SONARS];
    fsmbot_lidar *lidar;
    int64_t now_ms, pinged_ms;
    uint32_t pinging;
    bool has_begun;
} pi;

static double seconds_of(const struct gpiod_line_event *edge) {
    return (double)edge->ts.tv_sec + (double)edge->ts.tv_nsec / 1e9;
}

// The count of edges that have come, or -1.
static int read_edges(struct gpiod_line *line, struct gpiod_line_event edges[MOST_EDGES]) {
    const int is_ready = gpiod_line_event_wait(line, &(struct timespec){0});
    if (is_ready < 0 && errno == EINTR)
        return 0;
    return is_ready > 0 ? gpiod_line_event_read_multiple(line, edges, MOST_EDGES) : is_ready;
}

// Takes the edges of both pins in the order of their times. Forwards, the first pin leads.
static bool count_edges(const pi *p, wheel *w) {
    struct gpiod_line_event edges[2][MOST_EDGES];
    const int counts[] = {read_edges(w->encoder[0], edges[0]), read_edges(w->encoder[1], edges[1])};
    if (counts[0] < 0 || counts[1] < 0)
        return false;
    for (int next[2] = {0, 0}; next[0] < counts[0] || next[1] < counts[1];) {
        const int pin = next[0] == counts[0] ||
                        (next[1] < counts[1] &&
                         seconds_of(&edges[1][next[1]]) < seconds_of(&edges[0][next[0]]));
        const int level = edges[pin][next[pin]++].event_type == GPIOD_LINE_EVENT_RISING_EDGE;
        if (level == w->levels[pin])
            continue;
        w->levels[pin] = level;
        const bool is_forwards = (w->levels[0] == w->levels[1]) == pin;
        w->travel += is_forwards ? p->edge_travel : -p->edge_travel;
    }
    return true;
}

static fsmbot_status poll_encoders(void *host, int64_t now_ms) {
    pi *p = host;
    for (wheel *w = p->wheels; w < p->wheels + 2; w++) {
        const double before = w->travel;
        if (!count_edges(p, w))
            return FSMBOT_E_ROBOT;
        w->lag += w->speed * (double)(now_ms - p->now_ms) / 1000 - (w->travel - before);
        w->lag = fmax(-LAG_OF_FULL_POWER, fmin(w->lag, LAG_OF_FULL_POWER));
    }
    p->now_ms = now_ms;
    return FSMBOT_OK;
}

static fsmbot_status read_wheels(void *host, fsmbot_odometry *odometry) {
    const pi *p = host;
    odometry->left = p->wheels[0].travel;
    odometry->right = p->wheels[1].travel;
    return FSMBOT_OK;
}

static bool write_number(int file, long number) {
    char text[24];
    const int length = snprintf(text, sizeof text, "%ld\n", number);
    return pwrite(file, text, (size_t)length, 0) == length;
}

// Each of the three is tried whatever becomes of the others, since any one may stop the motor.
static bool drive_wheel(const pi *p, wheel *w, double speed) {
    w->lag = speed * w->speed > 0 ? w->lag : 0;
    w->speed = speed;
    const double power = speed / p->robot->max_speed + w->lag / LAG_OF_FULL_POWER;
    const int failures = !write_number(w->duty_file, lround(fmin(fabs(power), 1) * PWM_PERIOD_NS)) +
                         (gpiod_line_set_value(w->forwards, power > 0) != 0) +
                         (gpiod_line_set_value(w->backwards, power < 0) != 0);
    return failures == 0;
}

static fsmbot_status drive_wheels(void *host, double left, double right) {
    pi *p = host;
    const bool has_left = drive_wheel(p, &p->wheels[0], left);
    return drive_wheel(p, &p->wheels[1], right) && has_left ? FSMBOT_OK : FSMBOT_E_ROBOT;
}

static bool ping(const sonar *s) {
    struct gpiod_line_event stale[MOST_EDGES];
    if (read_edges(s->echo, stale) < 0 || gpiod_line_set_value(s->trigger, 1) != 0)
        return false;
    nanosleep(&(struct timespec){.tv_nsec = TRIGGER_NS}, NULL);
    return gpiod_line_set_value(s->trigger, 0) == 0;
}

// Collects the echo of the last ping, and sends the next.
static fsmbot_status read_range(void *host, fsmbot_range_reading *reading) {
    pi *p = host;
    if (p->robot->sensor_count == 0 || (p->has_begun && p->now_ms - p->pinged_ms < PING_EVERY_MS))
        return FSMBOT_PENDING;
    struct gpiod_line_event edges[MOST_EDGES];
    const int count = p->has_begun ? read_edges(p->sonars[p->pinging].echo, edges) : 0;
    // A sonar that works raises its pin even if nothing echoes. A dead one must not clear the map.
    const bool has_answered = count > 0 && edges[0].event_type == GPIOD_LINE_EVENT_RISING_EDGE;
    reading->sensor = p->pinging;
    reading->time_ms = p->pinged_ms;
    if (has_answered && count > 1)
        reading->distance =
            fmax(seconds_of(&edges[1]) - seconds_of(&edges[0]), 0) * SOUND_SPEED / 2;
    p->pinging = (p->pinging + 1) % (uint32_t)p->robot->sensor_count;
    p->pinged_ms = p->now_ms;
    p->has_begun = true;
    if (count < 0 || !ping(&p->sonars[p->pinging]))
        return FSMBOT_E_ROBOT;
    return has_answered ? FSMBOT_OK : FSMBOT_PENDING;
}

static fsmbot_status read_scan(void *host, fsmbot_scan *scan) {
    const pi *p = host;
    return p->lidar ? fsmbot_lidar_read(p->lidar, scan) : FSMBOT_PENDING;
}

enum { CHIP, PWM, LEFT, RIGHT, SONARS, EDGE_TRAVEL, LIDAR, LIDAR_PORT, LIDAR_BAUD, OPTION_COUNT };

static const char *const defaults[OPTION_COUNT] = {[CHIP] = "chip=gpiochip0",
                                                   [PWM] = "pwm=/sys/class/pwm/pwmchip0",
                                                   [LEFT] = "left=5,6,17,27",
                                                   [RIGHT] = "right=20,21,22,23",
                                                   [SONARS] = "sonars=24,25,16,26,4,18",
                                                   [EDGE_TRAVEL] = "edgeTravel=0.0005",
                                                   [LIDAR] = "lidar=ldrobot",
                                                   [LIDAR_PORT] = "lidarPort=/dev/ttyUSB0",
                                                   [LIDAR_BAUD] = "lidarBaud=0"};

static size_t key_length(int which) {
    return strcspn(defaults[which], "=") + 1;
}

static const char *option(const pi *p, int which) {
    const char *found = defaults[which];
    for (const char *const *given = p->options; *given; given++)
        if (strncmp(*given, defaults[which], key_length(which)) == 0)
            found = *given;
    return found + key_length(which);
}

static bool fail(const pi *p, const char *what, const char *name, const char *why) {
    snprintf(p->error->text, sizeof p->error->text, "%s '%.160s': %.128s", what, name, why);
    return false;
}

static bool check_options(pi *p) {
    for (const char *const *given = p->options; *given; given++) {
        int which = 0;
        while (which < OPTION_COUNT && strncmp(*given, defaults[which], key_length(which)) != 0)
            which++;
        if (which == OPTION_COUNT)
            return fail(p, "unknown option", *given,
                        "there are chip, pwm, left, right, sonars, edgeTravel, lidar, lidarPort "
                        "and lidarBaud");
    }
    char *end;
    p->edge_travel = strtod(option(p, EDGE_TRAVEL), &end);
    if (*end || !(p->edge_travel > 0 && p->edge_travel < 1))
        return fail(p, "bad edgeTravel", option(p, EDGE_TRAVEL), "it is in metres, above 0");
    return p->robot->sensor_count <= MOST_SONARS ||
           fail(p, "too many", "sensors", "this driver takes eight");
}

// Claims the next pin of the list in an option, as an output at 0 or for its edges.
static bool claim(pi *p, int which, const char **list, bool is_output, struct gpiod_line **line) {
    char *end;
    const long pin = strtol(*list, &end, 10);
    if (end == *list || (*end && *end != ',') || pin < 0 || pin > UINT16_MAX)
        return fail(p, "too few pins, or a bad one, in", option(p, which),
                    "a wheel has four, and each sensor two");
    *list = end + (*end == ',');
    *line = gpiod_chip_get_line(p->chip, (unsigned)pin);
    if (*line && (is_output ? gpiod_line_request_output(*line, "fsmbot", 0)
                            : gpiod_line_request_both_edges_events(*line, "fsmbot")) == 0)
        return true;
    const char *why = strerror(errno);
    char name[24];
    snprintf(name, sizeof name, "%ld", pin);
    return fail(p, "cannot claim pin", name, why);
}

// Returns the open file, or -1.
static int set_pwm(const pi *p, int channel, const char *name, long value) {
    char path[512];
    snprintf(path, sizeof path, "%s/pwm%d/%s", option(p, PWM), channel, name);
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file >= 0 && write_number(file, value))
        return file;
    fail(p, "cannot write", path, strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

static bool open_wheel(pi *p, int side) {
    wheel *w = &p->wheels[side];
    const int which = side ? RIGHT : LEFT;
    const char *pins = option(p, which);
    if (!claim(p, which, &pins, true, &w->forwards) || !claim(p, which, &pins, true, &w->backwards))
        return false;
    for (int i = 0; i < 2; i++) {
        if (!claim(p, which, &pins, false, &w->encoder[i]))
            return false;
        w->levels[i] = gpiod_line_get_value(w->encoder[i]) == 1;
    }
    // The kernel refuses a duty cycle until there is a period.
    const int period = set_pwm(p, side, "period", PWM_PERIOD_NS);
    if (period < 0 || close(period) != 0)
        return false;
    w->duty_file = set_pwm(p, side, "duty_cycle", 0);
    const int enable = w->duty_file < 0 ? -1 : set_pwm(p, side, "enable", 1);
    return enable >= 0 && close(enable) == 0;
}

static bool open_pins(pi *p) {
    p->chip = gpiod_chip_open_lookup(option(p, CHIP));
    if (!p->chip)
        return fail(p, "cannot open the GPIO chip", option(p, CHIP), strerror(errno));
    const char *pins = option(p, SONARS);
    for (size_t i = 0; i < p->robot->sensor_count; i++)
        if (!claim(p, SONARS, &pins, true, &p->sonars[i].trigger) ||
            !claim(p, SONARS, &pins, false, &p->sonars[i].echo))
            return false;
    return open_wheel(p, 0) && open_wheel(p, 1);
}

static void print(void *data, const fsmbot_diagnostic *diagnostic) {
    char text[sizeof *diagnostic];
    (void)data;
    fprintf(stderr, "%s\n", fsmbot_diagnostic_format(diagnostic, text, sizeof text));
}

static bool open_lidar(pi *p) {
    if (p->robot->scanner_count != 1)
        return p->robot->scanner_count == 0 ||
               fail(p, "too many", "scanners", "this driver takes one");
    const bool is_rplidar = strcmp(option(p, LIDAR), "rplidar") == 0;
    if (!is_rplidar && strcmp(option(p, LIDAR), "ldrobot") != 0)
        return fail(p, "unknown lidar", option(p, LIDAR), "there are ldrobot and rplidar");
    char *end;
    const unsigned long baud = strtoul(option(p, LIDAR_BAUD), &end, 10);
    if (*end || baud > INT32_MAX)
        return fail(p, "bad lidarBaud", option(p, LIDAR_BAUD), "it is a number, such as 256000");
    const fsmbot_lidar_config config = {.size = sizeof config,
                                        .protocol = is_rplidar ? FSMBOT_LIDAR_RPLIDAR
                                                               : FSMBOT_LIDAR_LDROBOT,
                                        .baud = (uint32_t)baud};
    const fsmbot_env env = {.size = sizeof env, .log = print};
    fsmbot_diagnostic cause;
    if (fsmbot_lidar_new(option(p, LIDAR_PORT), &config, &env, &p->lidar, &cause) == FSMBOT_OK)
        return true;
    return fail(p, "lidarPort", option(p, LIDAR_PORT), cause.text);
}

static void close_pi(void *host) {
    pi *p = host;
    fsmbot_lidar_free(p->lidar);
    for (const wheel *w = p->wheels; w < p->wheels + 2; w++)
        if (w->duty_file >= 0)
            close(w->duty_file);
    if (p->chip)
        gpiod_chip_close(p->chip);
    free(p);
}

static fsmbot_status open_pi(const fsmbot_robot *robot, const char *const *options, void **host,
                             fsmbot_diagnostic *error) {
    pi *p = malloc(sizeof *p);
    if (!p)
        return FSMBOT_E_MEMORY;
    *p = (pi){robot, options, error, .wheels = {{.duty_file = -1}, {.duty_file = -1}}};
    if (!check_options(p) || !open_pins(p) || !open_lidar(p)) {
        close_pi(p);
        return FSMBOT_E_ROBOT;
    }
    *host = p;
    return FSMBOT_OK;
}

static const fsmbot_hal hal = {.size = sizeof hal,
                               .poll = poll_encoders,
                               .drive_wheels = drive_wheels,
                               .read_wheels = read_wheels,
                               .read_range = read_range,
                               .read_scan = read_scan};

const fsmbot_driver fsmbot_driver_entry = {.size = sizeof(fsmbot_driver),
                                           .version = FSMBOT_DRIVER_VERSION,
                                           .hal = &hal,
                                           .step_ms = STEP_MS,
                                           .open = open_pi,
                                           .close = close_pi};
