// The serial driver, with the test as the lidar at the far end of a pseudo-terminal.
#include "cable.h"
#include "streams.h"

#include <asm/termbits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct bench {
    cable c;
    stream s;
    spy spy;
    fsmbot_lidar *lidar;
    verdict v;
    int64_t now_ms;
    bool is_silent;
} bench;

static fsmbot_status drain(bench *b) {
    for (;;) {
        fsmbot_scan scan = {.size = sizeof scan, .time_ms = b->now_ms};
        const fsmbot_status status = fsmbot_lidar_read(b->lidar, &scan);
        if (status != FSMBOT_OK)
            return status;
        judge(&b->v, &b->s, &scan);
    }
}

static void open_bench(bench *b, int32_t protocol, uint32_t baud) {
    const fsmbot_lidar_config config = {sizeof config, protocol, baud, 0, false};
    *b =
        (bench){.c = plug_in(), .s = {protocol, protocol == FSMBOT_LIDAR_LDROBOT ? 4500 : 2000, 0}};
    spy_init(&b->spy);
    ASSERT_OK(fsmbot_lidar_new(b->c.device, &config, &b->spy.env, &b->lidar, NULL));
    ck_assert_int_eq(drain(b), FSMBOT_PENDING);
}

// What does not fit into the terminal is lost, as on a real port.
static void run(bench *b, int steps, int64_t step_ms) {
    static uint8_t bytes[1 << 18];
    for (; steps > 0; steps--) {
        b->now_ms += step_ms;
        const size_t count = send_until(&b->s, (double)b->now_ms, bytes, sizeof bytes);
        REQUIRE(b->is_silent || write(b->c.lidar_end, bytes, count) >= 0, "cannot send");
        REQUIRE(drain(b) == FSMBOT_PENDING, "%s", b->spy.log);
    }
}

static void close_bench(bench *b) {
    fsmbot_lidar_free(b->lidar);
    close(b->c.lidar_end);
    ck_assert_int_eq(b->spy.live_blocks, 0);
}

#define ASSERT_TOLD(b, literal) assert_told(b, literal, sizeof(literal) - 1)

static void assert_told(const bench *b, const char *expected, ssize_t size) {
    char told[64];
    ssize_t got = 0;
    // A pseudo-terminal passes on each write in its own time.
    do {
        const ssize_t more = read(b->c.lidar_end, told + got, sizeof told - (size_t)got);
        got += more > 0 ? more : 0;
    } while (got < size && poll(&(struct pollfd){b->c.lidar_end, POLLIN, 0}, 1, 5000) > 0);
    ck_assert_int_eq(got, size);
    ck_assert_mem_eq(told, expected, (size_t)size);
}

TEST(every_byte_gets_through_at_any_speed_with_no_allocation) {
    static const uint32_t speeds[][3] = {{FSMBOT_LIDAR_LDROBOT, 0, 230400},
                                         {FSMBOT_LIDAR_RPLIDAR, 0, 115200},
                                         {FSMBOT_LIDAR_RPLIDAR, 256000, 256000}};
    for (size_t i = 0; i < COUNT(speeds); i++) {
        bench b;
        open_bench(&b, (int32_t)speeds[i][0], speeds[i][1]);
        struct termios2 settings = {0};
        ck_assert_int_eq(ioctl(b.c.lidar_end, TCGETS2, &settings), 0);
        ck_assert(settings.c_ispeed == speeds[i][2] && settings.c_ospeed == speeds[i][2]);
        const long allocations = b.spy.allocations;
        run(&b, 200, 10);
        ck_assert_int_eq(b.v.turns, 19);
        ck_assert(b.v.wrong_points == 0 && b.v.least_share > 0.99);
        ck_assert_int_eq(b.spy.allocations, allocations);
        ck_assert_str_eq(b.spy.log, "");
        close_bench(&b);
    }
}

TEST(an_ld06_is_told_nothing_and_may_fall_silent_and_go_on) {
    bench b;
    open_bench(&b, FSMBOT_LIDAR_LDROBOT, 0);
    run(&b, 100, 10);
    b.is_silent = true;
    const long turns = b.v.turns;
    run(&b, 700, 10);
    ck_assert_int_eq(b.v.turns, turns);
    b.is_silent = false;
    run(&b, 100, 10);
    ck_assert_int_ge(b.v.turns, turns + 9);
    ck_assert(b.v.early_ms < 6 && b.v.late_ms < 6);
    ASSERT_TOLD(&b, "");
    close_bench(&b);
}

TEST(a_pause_that_overflows_the_port_makes_nothing_old_pass_for_new) {
    bench b;
    open_bench(&b, FSMBOT_LIDAR_LDROBOT, 0);
    run(&b, 100, 10);
    const long turns = b.v.turns;
    run(&b, 1, 12000);
    ck_assert(b.v.turns > turns && b.v.turns < turns + 100);
    run(&b, 100, 10);
    REQUIRE(b.v.early_ms < 20 && b.v.late_ms < 20, "%g early, %g late", b.v.early_ms, b.v.late_ms);
    close_bench(&b);
}

#define STOP "\xa5\x25"
#define SCAN "\xa5\x20"
#define RESET "\xa5\x40"
#define MOTOR_ON "\xa5\xf0\x02\x94\x02\xc1"
#define MOTOR_OFF "\xa5\xf0\x02\x00\x00\x57"

TEST(an_rplidar_is_started_restarted_when_silent_and_stopped) {
    bench b;
    open_bench(&b, FSMBOT_LIDAR_RPLIDAR, 0);
    ASSERT_TOLD(&b, STOP);
    run(&b, 9, 1);
    ASSERT_TOLD(&b, "");
    run(&b, 800, 10);
    ASSERT_TOLD(&b, MOTOR_ON SCAN);
    b.is_silent = true;
    run(&b, 60, 100);
    ASSERT_TOLD(&b, RESET);
    run(&b, 20, 100);
    ASSERT_TOLD(&b, MOTOR_ON SCAN);
    fsmbot_lidar_free(b.lidar);
    b.lidar = NULL;
    ASSERT_TOLD(&b, STOP MOTOR_OFF);
    close_bench(&b);
}

TEST(unplugging_is_an_error_that_is_logged_once) {
    for (int32_t protocol = FSMBOT_LIDAR_LDROBOT; protocol <= FSMBOT_LIDAR_RPLIDAR; protocol++) {
        bench b;
        open_bench(&b, protocol, 0);
        run(&b, 30, 10);
        close(b.c.lidar_end);
        b.c.lidar_end = -1;
        ck_assert_int_eq(drain(&b), FSMBOT_E_ROBOT);
        ASSERT_HAS(b.spy.log, b.c.device);
        ASSERT_HAS(b.spy.log, "the lidar has gone");
        b.spy.log[0] = '\0';
        ck_assert_int_eq(drain(&b), FSMBOT_E_ROBOT);
        ck_assert_str_eq(b.spy.log, "");
        close_bench(&b);
    }
}

TEST(the_wrong_protocol_gets_one_warning) {
    bench b;
    open_bench(&b, FSMBOT_LIDAR_LDROBOT, 0);
    b.s.protocol = FSMBOT_LIDAR_RPLIDAR;
    run(&b, 300, 10);
    ASSERT_HAS(b.spy.log,
               "warning: bytes arrive, but no scans; are the lidar's protocol and 230400");
    ck_assert_ptr_null(strstr(strchr(b.spy.log, '\n'), "warning"));
    close_bench(&b);
}

TEST(what_is_no_free_serial_port_is_refused_and_left_alone) {
    bench b;
    open_bench(&b, FSMBOT_LIDAR_LDROBOT, 0);
    const char *const cases[][2] = {{scratch_path("absent"), "No such file"},
                                    {write_scratch_text("plain", "text"), "not a serial port"},
                                    {b.c.device, "in use already"}};
    const fsmbot_lidar_config config = {.size = sizeof config, .protocol = FSMBOT_LIDAR_RPLIDAR};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_lidar *lidar;
        fsmbot_diagnostic error;
        ck_assert_int_eq(fsmbot_lidar_new(cases[i][0], &config, &b.spy.env, &lidar, &error),
                         FSMBOT_E_FILE);
        ck_assert_str_eq(error.file, cases[i][0]);
        ASSERT_HAS(error.text, cases[i][1]);
    }
    for (long failing = 1; failing <= 2; failing++) {
        fsmbot_lidar *lidar;
        b.spy.failing_allocation = b.spy.allocations + failing;
        ck_assert_int_eq(fsmbot_lidar_new(b.c.device, &config, &b.spy.env, &lidar, NULL),
                         FSMBOT_E_MEMORY);
    }
    ASSERT_TOLD(&b, "");
    close_bench(&b);
}
