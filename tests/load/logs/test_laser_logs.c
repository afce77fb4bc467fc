// CARMEN logs through the public interface. tests/tools/slam has those that are gzipped.
#include "test.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DEGREE (PI / 180)
#define ENDING " 1 2 0 1 2 0 10.5 host 0.5\n"
#define OLD_SCAN "FLASER 3 1 2 3" ENDING
#define NEW_ENDING " 1 2 0 1 2 0 0.1 0.2 0.5 0.4 1e6 10.5 host 0.5\n"
#define NEW_SCAN "ROBOTLASER1 0 -0.5 1 0.5 81.92 0.05 0 3 1 2 3 0" NEW_ENDING

static spy host;

static fsmbot_laser_log *open_text(const char *text) {
    fsmbot_laser_log *log;
    spy_init(&host);
    const fsmbot_status status =
        fsmbot_laser_log_load(write_scratch_text("a.clf", text), &host.env, &log, NULL);
    ck_assert_msg(status == FSMBOT_OK, "%s", host.log);
    return log;
}

static const fsmbot_logged_scan *next(fsmbot_laser_log *log) {
    const fsmbot_logged_scan *logged;
    const fsmbot_status status = fsmbot_laser_log_next(log, &logged, NULL);
    REQUIRE(status == FSMBOT_OK, "status %d: %s", status, host.log);
    return logged;
}

// Reads to the end, and frees the log.
static int count_rest(fsmbot_laser_log *log) {
    const fsmbot_logged_scan *logged;
    fsmbot_status status;
    int count = 0;
    while ((status = fsmbot_laser_log_next(log, &logged, NULL)) == FSMBOT_OK)
        count++;
    ck_assert_msg(status == FSMBOT_NOT_FOUND, "%s", host.log);
    ck_assert_int_eq(fsmbot_laser_log_next(log, &logged, NULL), FSMBOT_NOT_FOUND);
    fsmbot_laser_log_free(log);
    ck_assert_int_eq(host.live_blocks, 0);
    return count;
}

static fsmbot_status read_through(const char *path, fsmbot_diagnostic *error) {
    fsmbot_laser_log *log;
    const fsmbot_logged_scan *logged;
    fsmbot_status status = fsmbot_laser_log_load(path, &host.env, &log, error);
    while (status == FSMBOT_OK)
        status = fsmbot_laser_log_next(log, &logged, error);
    fsmbot_laser_log_free(log);
    return status;
}

static const char *scan_of(const char *before, int beams) {
    static char text[8192];
    int length = sprintf(text, "%sFLASER %d", before, beams);
    for (int i = 0; i < beams; i++)
        length += sprintf(text + length, " 2.5");
    sprintf(text + length, ENDING);
    return text;
}

TEST(the_number_of_beams_gives_an_old_scans_angles) {
    static const struct {
        const char *before;
        int beams;
        double first, last;
    } cases[] = {
        {"", 180, -90, 89},   {"", 181, -90, 90},
        {"", 360, -90, 89.5}, {"", 361, -90, 90},
        {"", 401, -50, 50},   {"", 541, -135, 135},
        {"", 91, -90, 90},    {"PARAM laser_front_laser_resolution 3 1 h 1\n", 91, -135, 135}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_laser_log *log = open_text(scan_of(cases[i].before, cases[i].beams));
        const fsmbot_scan *scan = next(log)->scan;
        ck_assert_int_eq((int)scan->count, cases[i].beams);
        ASSERT_NEAR(scan->points[0].angle, cases[i].first * DEGREE, 1e-6);
        ASSERT_NEAR(scan->points[scan->count - 1].angle, cases[i].last * DEGREE, 1e-6);
        ck_assert_int_eq(count_rest(log), 0);
        ck_assert_str_eq(host.log, "");
    }
    count_rest(open_text(scan_of("PARAM laser_front_laser_resolution 1.0 1 h 1\n", 360)));
    ASSERT_HAS(host.log, "a.clf:2:1: warning: 360 beams are taken to be 0.5 degrees apart");
}

TEST(a_long_range_is_no_return_and_an_absent_one_says_nothing) {
    fsmbot_laser_log *log =
        open_text("FLASER 10 49.99 50 81.91 inf 1e300 nan -1 0 .25 125e-2" ENDING);
    const float wanted[] = {49.99F, INFINITY, INFINITY, INFINITY, INFINITY, 0, 0, 0, 0.25F, 1.25F};
    const fsmbot_scan *scan = next(log)->scan;
    for (size_t i = 0; i < COUNT(wanted); i++)
        ck_assert_msg(scan->points[i].range == wanted[i], "range %zu", i);
    ASSERT_NEAR(fsmbot_laser_log_scanner(log, 0)->reach, 50, 1e-9);
    ck_assert_ptr_null(fsmbot_laser_log_scanner(log, 1));
    count_rest(log);
    log = open_text("PARAM robot_front_laser_max 8.192 1 h 1\nFLASER 2 8.1 8.183" ENDING);
    scan = next(log)->scan;
    ck_assert(scan->points[0].range == 8.1F && isinf(scan->points[1].range));
    count_rest(log);
}

TEST(times_are_the_logs_own_but_a_scans_never_goes_back) {
    setlocale(LC_NUMERIC, "de_DE.UTF-8");
    fsmbot_laser_log *log = open_text("FLASER 1 1 0 0 0 0 0 0 1134864629.895182 b21 0\n"
                                      "FLASER 1 1 0 0 0 0 0 0 1134864630.105179 b21 0\n"
                                      "FLASER 1 1 0 0 0 0 0 0 1134864629.999999 b21 0\n");
    const double times[] = {1134864629.895182, 1134864630.105179, 1134864629.999999};
    for (int i = 0; i < 3; i++) {
        const fsmbot_logged_scan *logged = next(log);
        ck_assert(logged->time_s == times[i]);
        ck_assert_int_eq(logged->scan->time_ms, i ? 210 : 0);
    }
    count_rest(log);
    setlocale(LC_NUMERIC, "C");
}

TEST(the_two_poses_give_the_lasers_mount) {
    fsmbot_laser_log *log = open_text("FLASER 1 1 4.9 7.3 1.670796 5 7 1.570796 1 h 1\n");
    const fsmbot_pose mount = fsmbot_laser_log_scanner(log, 0)->mount, robot = next(log)->odometry;
    ASSERT_NEAR(mount.x, 0.3, 1e-6);
    ASSERT_NEAR(mount.y, 0.1, 1e-6);
    ASSERT_NEAR(mount.yaw, 0.1, 1e-6);
    ck_assert(robot.x == 5 && robot.y == 7 && robot.yaw == 1.570796);
    count_rest(log);
}

TEST(a_corrected_pose_is_not_taken_for_a_mount) {
    fsmbot_laser_log *log = open_text("PARAM robot_frontlaser_offset 0.2 1 h 1\n"
                                      "FLASER 1 1 0.5 0 0 0 0 0 1 h 1\n"
                                      "FLASER 1 1 1.5 0.4 0 1 0 0 2 h 2\n");
    ck_assert(fsmbot_laser_log_scanner(log, 0)->mount.x == 0.2);
    ASSERT_HAS(host.log, "a.clf:3:1: warning: the laser's pose does not keep to the robot's");
    ck_assert_int_eq(count_rest(log), 2);
}

TEST(a_scan_that_is_logged_twice_is_read_once_with_its_stated_angles) {
    static const char *const texts[] = {
        OLD_SCAN NEW_SCAN OLD_SCAN NEW_SCAN,
        NEW_SCAN "RAWLASER1 0 -0.5 1 0.5 81.9 0.05 0 1 7 0 10.5 host 0.5\n" OLD_SCAN NEW_SCAN,
        // With remissions, and in the form of early loggers.
        "ROBOTLASER1 0 -0.5 1 0.5 81.92 0.05 1 3 1 2 3 2 80 90" NEW_ENDING
        "ROBOTLASER1 0 -0.5 1 0.5 81.92 0.05 3 1 2 3 0 1 2 0 1 2 0 0 0 0 0 0 10.5 host 0.5\n"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        fsmbot_laser_log *log = open_text(texts[i]);
        for (int each = 0; each < 2; each++) {
            const fsmbot_logged_scan *logged = next(log);
            ck_assert(logged->scan->count == 3 && logged->scan->points[2].angle == 0.5F);
            ck_assert(logged->scan->points[2].range == 3 && logged->time_s == 10.5);
        }
        ck_assert_int_eq(count_rest(log), 0);
        ck_assert_str_eq(host.log, "");
    }
}

TEST(the_rear_laser_is_read_only_if_there_is_no_front_one) {
    fsmbot_laser_log *log = open_text("RLASER 1 9" ENDING OLD_SCAN "RLASER 1 9" ENDING);
    ck_assert(next(log)->scan->count == 3 && fsmbot_laser_log_scanner(log, 0)->mount.yaw == 0);
    ck_assert_int_eq(count_rest(log), 0);
    ASSERT_HAS(host.log, "only the FLASER lines are read, and not the 2 RLASER lines");
    log = open_text("RLASER 1 9" ENDING);
    ASSERT_NEAR(fabs(fsmbot_laser_log_scanner(log, 0)->mount.yaw), PI, 1e-9);
    ck_assert_int_eq(count_rest(log), 1);
}

TEST(other_messages_and_every_way_to_save_a_log_are_accepted) {
    fsmbot_laser_log *log =
        open_text("\xef\xbb\xbf# CARMEN Logfile\r\nPARAM robot_name a b c\r\n\r\n \t\n"
                  "ODOM 0 0 0 0 0 0 1 h 1\rNMEA-GGA 1 N\r\tFLASER  3\t1 2 3 0 0 0 0 0 0 1 h 1 \r\n"
                  "SYNC tag\nFLASER 0 0 0 0 0 0 0 2 h 2\nFLASER 1 1 0 0 0 0 0 0 3 h 3");
    ck_assert_int_eq(count_rest(log), 3);
    ck_assert_int_eq(count_rest(open_text(OLD_SCAN "ODOM 0 0 0 0 0 0 1 h 1")), 1);
}

TEST(a_fault_has_its_place) {
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"", "a.clf: error: the file is empty [empty-file]"},
        {"# a\nODOM 1 h 1\n", ":2:1: error: the log ends with no scan"},
        {"image: a.pgm\n", ":1:1: error: expected the name of a CARMEN message"},
        {"\xff\xfe#", "[encoding]"},
        {OLD_SCAN "FLASER 3 1 2,5 3" ENDING, ":2:12: error: expected a range, not '2,5' [syntax]"},
        {OLD_SCAN "FLASER 3 1 2" ENDING,
         ":2:1: error: a scan of 3 ranges has 14 words, and this line has 13"},
        {"FLASER 3 1 2 3 4" ENDING, "[wrong-size]"},
        {"FLASER 3 1\n" OLD_SCAN, ":1:11: error: the line ends where a range should be"},
        {"FLASER 4000000000 1" ENDING, ":1:8: error: expected the number of ranges"},
        {"FLASER -1" ENDING, ":1:8: error: expected the number of ranges"},
        {"FLASER 1.5 1" ENDING, ":1:8: error: expected the number of ranges"},
        {"FLASER 1 1 0 0 0 nan 0 0 1 h 1\n", ":1:18: error: expected the robot's pose, not 'nan'"},
        {"FLASER 1 1 0 0 0 0 1e300 0 1 h 1\n", ":1:20: error: expected the robot's pose"},
        {"FLASER 1 1 0 0 0 0 0 0 1e18 h 1\n", ":1:24: error: expected the time, in seconds"},
        {"ROBOTLASER1 0 -90 180 1 80 0.05 0 1 1 0" NEW_ENDING,
         ":1:15: error: expected the first angle"},
        {"ROBOTLASER1 0 -1 2 1 80 0.05 0 2 1 2 3 0" NEW_ENDING, "error: expected"},
        {OLD_SCAN "\r\n1.5 2.5" ENDING, ":3:1: error: expected the name"},
        {OLD_SCAN "ODOM 0 0 0 0", ":2:13: error: the log is cut short"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_diagnostic error;
        char text[512];
        spy_init(&host);
        ck_assert_int_eq(read_through(write_scratch_text("a.clf", cases[i].text), &error),
                         FSMBOT_E_INPUT);
        ASSERT_HAS(fsmbot_diagnostic_format(&error, text, sizeof text), cases[i].message);
        ck_assert_int_eq(host.live_blocks, 0);
    }
    spy_init(&host);
    ck_assert_int_eq(
        read_through(write_scratch("a.clf", OLD_SCAN "#\0\n", sizeof OLD_SCAN + 2), NULL),
        FSMBOT_E_INPUT);
    ASSERT_HAS(host.log, ":2:2: error: here is a NUL byte");
    ck_assert_int_eq(read_through(scratch_path("absent.clf"), NULL), FSMBOT_E_FILE);
    ck_assert_int_eq(read_through(scratch_path("."), NULL), FSMBOT_E_FILE);
}

// Only a cut within the logger's time, which is not used, cannot be told.
TEST(a_cut_anywhere_in_a_scan_is_refused) {
    static const char *const texts[] = {OLD_SCAN OLD_SCAN, OLD_SCAN NEW_SCAN};
    for (size_t i = 0; i < COUNT(texts); i++)
        for (size_t kept = sizeof OLD_SCAN; kept <= strlen(texts[i]) - strlen("0.5\n"); kept++) {
            fsmbot_diagnostic error;
            spy_init(&host);
            REQUIRE(read_through(write_scratch("a.clf", texts[i], kept), &error) ==
                            FSMBOT_E_INPUT &&
                        error.line == 2 && strcmp(error.code, "truncated") == 0,
                    "%zu bytes: %s", kept, host.log);
        }
}

// The padding moves each part of a line, and its CRLF, across the end of the buffer.
TEST(a_log_may_be_longer_than_the_buffer_but_a_line_may_not) {
    enum { BUFFER = 1 << 20 };
    static const char line[] = "FLASER 1 7 0 0 0 0 0 0 1 h 1\r\n";
    const size_t length = sizeof line - 1;
    char *text = malloc(BUFFER + 4 * length);
    fsmbot_diagnostic error;
    for (size_t shift = 0; shift <= length; shift += (size_t)stride((long)length - 1)) {
        const size_t padded = BUFFER - length + shift + 1;
        memset(text, '#', padded);
        memcpy(text, line, length);
        sprintf(text + padded - 1, "\n%s?", line);
        spy_init(&host);
        ck_assert_int_eq(read_through(write_scratch_text("a.clf", text), &error), FSMBOT_E_INPUT);
        ck_assert(error.line == 4 && error.column == 1);
    }
    memset(text, '#', BUFFER + 1);
    read_through(write_scratch("a.clf", text, BUFFER + 1), &error);
    ASSERT_HAS(host.log, ":1:1: error: this line has 1 MiB or more [limit]");
    free(text);
}

TEST(each_allocation_of_a_log_may_fail) {
    const char *path = write_scratch_text("a.clf", OLD_SCAN);
    fsmbot_status status = FSMBOT_E_MEMORY;
    for (long failing = 1; status == FSMBOT_E_MEMORY; failing++) {
        spy_init(&host);
        host.failing_allocation = failing;
        status = read_through(path, NULL);
        ck_assert_int_eq(host.live_blocks, 0);
        ck_assert_int_eq(status == FSMBOT_E_MEMORY, failing <= host.allocations);
    }
    ck_assert_int_eq(status, FSMBOT_NOT_FOUND);
}
