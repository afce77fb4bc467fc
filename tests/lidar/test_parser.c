// The parser on made-up streams: angles, turns, times, and finding its place again.
#include "streams.h"

#include <math.h>

typedef struct bench {
    stream s;
    fsmbot_lidar_parser *parser;
    verdict v;
    int64_t now_ms;
    size_t buffer; // What the host's port holds. Later bytes are lost.
    double loss;   // The chance that a run of bytes is dropped at any one.
    uint64_t random;
} bench;

static const struct {
    int32_t protocol, points_per_second;
    uint32_t baud;
} models[] = {{FSMBOT_LIDAR_LDROBOT, 4500, 0},
              {FSMBOT_LIDAR_LDROBOT, 5000, 0},
              {FSMBOT_LIDAR_RPLIDAR, 2000, 0},
              {FSMBOT_LIDAR_RPLIDAR, 2000, 256000},
              {FSMBOT_LIDAR_RPLIDAR, 16000, 1000000}};

static bench open_bench(size_t model) {
    bench b = {.s = {models[model].protocol, models[model].points_per_second, 0},
               .buffer = SIZE_MAX};
    const fsmbot_lidar_config config = {sizeof config, b.s.protocol, models[model].baud, 2, false};
    ASSERT_OK(fsmbot_lidar_parser_new(&config, NULL, &b.parser, NULL));
    return b;
}

static void parse(bench *b, const uint8_t *bytes, size_t count) {
    for (;;) {
        fsmbot_scan scan = {.size = sizeof scan, .time_ms = b->now_ms};
        const fsmbot_status status = fsmbot_lidar_parse(b->parser, &bytes, &count, &scan);
        if (status == FSMBOT_PENDING && count == 0)
            return;
        REQUIRE(status == FSMBOT_OK && scan.scanner == 2 && scan.time_ms <= b->now_ms, "a scan");
        judge(&b->v, &b->s, &scan);
    }
}

static void run(bench *b, int steps, int64_t step_ms) {
    static uint8_t bytes[1 << 18];
    for (; steps > 0; steps--) {
        b->now_ms += step_ms;
        const size_t sent = send_until(&b->s, (double)b->now_ms, bytes, sizeof bytes);
        size_t count = 0;
        for (size_t i = 0; i < sent && count < b->buffer; i++)
            if (b->loss > 0 && random_between(&b->random, 0, 1) < b->loss)
                i += (size_t)random_between(&b->random, 0, 4);
            else
                bytes[count++] = bytes[i];
        parse(b, bytes, count);
    }
}

// Lets the parser learn the lidar's rate, and then begins a new verdict.
static bench settled_bench(size_t model, int64_t step_ms) {
    bench b = open_bench(model);
    run(&b, (int)(1200 / step_ms), step_ms);
    ck_assert_int_eq(b.v.wrong_points, 0);
    ck_assert_double_ge(b.v.least_share, 0.75);
    b.v = (verdict){.gathered = b.v.gathered};
    return b;
}

TEST(each_point_has_its_angle_and_its_time_however_often_the_host_asks) {
    static const int64_t paces[] = {1, 10, 60, 200};
    for (size_t model = 0; model < COUNT(models); model++)
        for (size_t i = 0; i < COUNT(paces); i++) {
            bench b = settled_bench(model, paces[i]);
            run(&b, (int)(3000 / paces[i]), paces[i]);
            REQUIRE(b.v.turns == 30 && b.v.wrong_points == 0 && b.v.least_share > 0.99 &&
                        b.v.early_ms < 6 && b.v.late_ms < 6,
                    "model %zu every %ld ms: %ld turns, %g ms early, %g ms late", model,
                    (long)paces[i], b.v.turns, b.v.early_ms, b.v.late_ms);
            fsmbot_lidar_parser_free(b.parser);
        }
}

TEST(a_backlog_has_its_true_times_whether_or_not_the_port_overflowed) {
    for (size_t model = 0; model < COUNT(models); model++)
        for (int overflows = 0; overflows < 2; overflows++) {
            bench b = settled_bench(model, 10);
            b.buffer = overflows ? 4095 : SIZE_MAX;
            run(&b, 1, 1730);
            ck_assert_int_ge(b.v.turns, overflows ? 0 : 16);
            run(&b, 50, 10);
            // The rate is known to 2%.
            REQUIRE(b.v.wrong_points <= 1 && b.v.least_share >= 0.75 && b.v.early_ms < 40 &&
                        b.v.late_ms < (overflows ? 10 : 40),
                    "model %zu: %ld wrong, %g of a turn, %g ms early, %g ms late", model,
                    b.v.wrong_points, b.v.least_share, b.v.early_ms, b.v.late_ms);
            fsmbot_lidar_parser_free(b.parser);
        }
}

// With no checksum, nothing shows two losses close together that add up to a whole sample.
TEST(dropped_bytes_lose_points_and_all_but_never_make_wrong_ones) {
    for (size_t model = 0; model < COUNT(models); model++)
        for (int seed = 1; seed <= seeds(20); seed++) {
            bench b = settled_bench(model, 10);
            b.loss = 0.002;
            b.random = (uint64_t)seed;
            run(&b, 800, 10);
            REQUIRE(b.v.turns >= 79 && b.v.points > 8 * b.s.points_per_second * 85 / 100 &&
                        b.v.wrong_points <=
                            (b.s.protocol == FSMBOT_LIDAR_RPLIDAR ? b.v.points / 2000 : 0),
                    "model %zu, seed %d: %ld turns, %ld of %ld points wrong", model, seed,
                    b.v.turns, b.v.wrong_points, b.v.points);
            fsmbot_lidar_parser_free(b.parser);
        }
}

TEST(noise_and_another_makers_bytes_make_no_points) {
    static uint8_t bytes[1 << 18];
    for (size_t model = 0; model < COUNT(models); model += 2) {
        bench b = open_bench(model);
        stream other = {FSMBOT_LIDAR_LDROBOT + FSMBOT_LIDAR_RPLIDAR - b.s.protocol, 4500, 0};
        parse(&b, bytes, send_until(&other, 10000, bytes, sizeof bytes));
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)random_between(&b.random, 0, 256);
        parse(&b, bytes, sizeof bytes);
        ck_assert_int_eq(b.v.points, 0);
        fsmbot_lidar_parser_free(b.parser);
    }
}

// The angles of a real A1 go back and forth by degrees, as each is corrected for its distance.
TEST(an_rplidar_whose_angles_jitter_keeps_every_sample_and_turn) {
    static uint8_t bytes[7 + 5 * 2700] = {0xa5, 0x5a, 5, 0, 0, 0x40, 0x81};
    bench b = open_bench(2);
    for (size_t i = 0; i < 2700; i++) {
        const long angle = lround(64 * ((double)i * 360 / 270 + 3 + (i % 3 ? 354 : 0))) % 23040;
        const uint8_t sample[] = {i % 270 ? 2 : 1, (uint8_t)(angle << 1 | 1),
                                  (uint8_t)(angle >> 7)};
        memcpy(bytes + 7 + 5 * i, sample, sizeof sample);
    }
    parse(&b, bytes, sizeof bytes);
    ck_assert_int_ge(b.v.turns, 9);
    ck_assert_double_eq_tol((double)b.v.points / (double)b.v.turns, 270, 1);
    fsmbot_lidar_parser_free(b.parser);
}

TEST(a_lidar_that_hangs_upside_down_turns_the_other_way) {
    static uint8_t bytes[8192];
    for (int hangs = 0; hangs < 2; hangs++) {
        const fsmbot_lidar_config config = {sizeof config, FSMBOT_LIDAR_LDROBOT,
                                            .is_upside_down = hangs};
        fsmbot_lidar_parser *parser;
        ASSERT_OK(fsmbot_lidar_parser_new(&config, NULL, &parser, NULL));
        fsmbot_scan scan = {.size = sizeof scan, .time_ms = 300};
        const uint8_t *next = bytes;
        size_t count = send_until(&(stream){config.protocol, 4500, 0}, 300, bytes, sizeof bytes);
        ASSERT_OK(fsmbot_lidar_parse(parser, &next, &count, &scan));
        ASSERT_NEAR(scan.points[0].angle * 180 / PI, hangs ? 100 : 260, 0.02);
        fsmbot_lidar_parser_free(parser);
    }
}

TEST(a_wrong_setting_is_named) {
    const struct {
        fsmbot_lidar_config config;
        const char *word;
    } cases[] = {{{sizeof(fsmbot_lidar_config), 0, 0, 0, false}, "protocol"},
                 {{sizeof(fsmbot_lidar_config), FSMBOT_LIDAR_RPLIDAR, 115, 0, false}, "baud"},
                 {{sizeof(fsmbot_lidar_config), FSMBOT_LIDAR_RPLIDAR, 0, 4, false}, "scanner"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_lidar_parser *parser;
        fsmbot_diagnostic error;
        ck_assert_int_eq(fsmbot_lidar_parser_new(&cases[i].config, NULL, &parser, &error),
                         FSMBOT_E_ARGUMENT);
        ASSERT_HAS(error.text, cases[i].word);
    }
}
