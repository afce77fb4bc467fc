#include "test.h"

#include <math.h>
#include <stdio.h>

static fsmbot_diagnostic error;

// The cells from the top row down: '.', '#' or '?', with '/' between rows. Or the error.
static const char *picture_of(const char *path) {
    static char text[768];
    fsmbot_radar_map *map;
    if (fsmbot_radar_map_load(path, NULL, &map, &error) != FSMBOT_OK)
        return fsmbot_diagnostic_format(&error, text, sizeof text);
    const fsmbot_grid *grid = fsmbot_radar_map_grid(map);
    char *end = text;
    for (int32_t row = grid->height - 1; row >= 0; row--) {
        for (int32_t column = 0; column < grid->width; column++)
            *end++ = "?.#"[fsmbot_radar_map_cell(map, column, row)];
        *end++ = row ? '/' : '\0';
    }
    fsmbot_radar_map_free(map);
    return text;
}

#define USUAL "origin: [1, 2, 0], negate: 0, free_thresh: 0.196"

static const char *ros_picture(const char *settings, const char *image, size_t size) {
    char yaml[256];
    write_scratch("m.pgm", image, size);
    snprintf(yaml, sizeof yaml, "{image: m.pgm, resolution: 0.05, occupied_thresh: 0.65, %s}",
             settings);
    return picture_of(write_scratch_text("m.yaml", yaml));
}

#define ROS(settings, image) ros_picture(settings, image, sizeof(image) - 1)

TEST(a_ros_image_is_read_by_its_thresholds) {
    ck_assert_str_eq(ROS(USUAL, "P5\n# made by hand\n3 2\n255\n\x00\xfe\xcd\xfe\xfe\x0a"),
                     "#.?/..#");
    ck_assert_str_eq(ROS(USUAL, "P2 3 1 15\r\n0 15 # grey\n 8\n"), "#.?");
    ck_assert_str_eq(ROS(USUAL, "P5 2 1 65535 \x00\xff\xff\x00"), "#.");
    ck_assert_str_eq(
        ROS("origin: [0, 0, 0], negate: true, free_thresh: 0.196", "P5 2 1 255 \x00\xfe"), ".#");
    ck_assert_str_eq(ROS("origin: [0, 0, 0], negate: 0, free_thresh: 0.25", "P5 1 1 255 \xcd"),
                     "?");
    ck_assert_str_eq(
        ROS("origin: [0, 0, -nan], negate: 0, free_thresh: 0.25", "P5 2 1 255 \xce\x00"), ".#");
    ck_assert_str_eq(ROS(USUAL ", mode: Trinary", "P6 2 1 255 \xff\xff\xf0\x00\x40\x00"), ".#");
    ck_assert_str_eq(ROS(USUAL ", mode: raw", "P5 4 1 255 \x00\x64\xff\x32"), ".#??");
}

TEST(a_header_may_end_in_cr_lf_and_a_first_pixel_may_look_like_it) {
    ck_assert_str_eq(ROS(USUAL, "P5\r\n3 1\r\n255\r\n\xfe\x00\xfe"), ".#.");
    ck_assert_str_eq(ROS(USUAL, "P5\r\n3 1\r\n255\r\n\xfe\xfe\x0a"), "..#");
    ck_assert_str_eq(ROS(USUAL, "P5\r3 1\r255\r\x0a\xfe\xfe"), "#..");
}

TEST(a_quarter_turn_moves_whole_cells) {
    ck_assert_str_eq(
        ROS("origin: [0, 0, 1.5708], negate: 0, free_thresh: 0.1", "P2 3 2 2 0 2 1 2 2 2"),
        "?./../#.");
    ck_assert_str_eq(
        ROS("origin: [0, 0, -3.1416], negate: 0, free_thresh: 0.1", "P2 3 2 2 0 2 1 2 2 2"),
        ".../?.#");
    ck_assert_str_eq(ROS("origin: [0, 0, 3.14], negate: 0, free_thresh: 0.1",
                         "P2 20 1 1  0 1 0 1 1 1 1 1 1 1 "
                         "1 1 1 1 1 1 1 1 1 1"),
                     ".................#.#");
}

TEST(a_wall_of_pixels_that_touch_only_at_their_corners_has_no_gap_at_any_yaw) {
    static const char image[] = "P2 4 4 1  0 1 1 1  1 0 1 1  1 1 0 1  1 1 1 0";
    uint64_t random = 2;
    for (int round = 0; round < 100; round++) {
        const double yaw = round % 4 * PI / 2 + pow(random_between(&random, -1, 1), 3);
        char settings[128];
        snprintf(settings, sizeof settings, "origin: [0, 0, %.17g], negate: 0, free_thresh: 0.1",
                 yaw);
        ros_picture(settings, image, strlen(image));
        fsmbot_radar_map *map;
        ASSERT_OK(fsmbot_radar_map_load(scratch_path("m.yaml"), NULL, &map, NULL));
        for (int x = 1; x <= 3; x++) {
            fsmbot_point ends[2];
            for (int end = 0; end < 2; end++) {
                const double across = 0.05 * (x + 1.8 * end - 0.9),
                             up = 0.05 * (4 - x + 1.8 * end - 0.9);
                ends[end] = (fsmbot_point){across * cos(yaw) - up * sin(yaw),
                                           across * sin(yaw) + up * cos(yaw)};
            }
            REQUIRE(!fsmbot_radar_map_line_is_free(map, ends[0], ends[1], 0), "yaw %g", yaw);
        }
        fsmbot_radar_map_free(map);
    }
}

TEST(a_turned_map_has_every_wall_where_its_yaw_puts_it_and_no_more_than_a_cell_beyond) {
    static const char image[] = "P2 5 4 1  1 1 1 1 1  1 1 1 0 1  1 1 1 1 1  1 1 1 1 1";
    const fsmbot_point wall = {3.5, 2.5}; // In cells, from the origin.
    uint64_t random = 1;
    for (int round = 0; round < 50; round++) {
        const double yaw = random_between(&random, -7, 7);
        char settings[128];
        snprintf(settings, sizeof settings, "origin: [1, 2, %.17g], negate: 0, free_thresh: 0.1",
                 yaw);
        ros_picture(settings, image, strlen(image));
        fsmbot_radar_map *map;
        ASSERT_OK(fsmbot_radar_map_load(scratch_path("m.yaml"), NULL, &map, NULL));
        for (int i = 0; i < 200; i++) {
            const double x = random_between(&random, 0, 5), y = random_between(&random, 0, 4);
            const fsmbot_point at = {1 + 0.05 * (x * cos(yaw) - y * sin(yaw)),
                                     2 + 0.05 * (x * sin(yaw) + y * cos(yaw))};
            const double gap =
                hypot(fmax(fabs(x - wall.x) - 0.5, 0), fmax(fabs(y - wall.y) - 0.5, 0));
            const double found = fsmbot_radar_map_clearance(map, at, 1) / 0.05;
            REQUIRE(found < gap + 0.05 && found > gap - 0.71, "yaw %g: %g, not %g", yaw, found,
                    gap);
        }
        fsmbot_radar_map_free(map);
    }
}

TEST(a_damaged_ros_map_gets_a_clear_error) {
    ASSERT_HAS(ROS(USUAL, "P5 3 2 255 \x01\x01\x01"),
               "m.pgm: error: the image is cut short: 3 x 2 pixels need 6 bytes, and there are 3");
    ASSERT_HAS(ROS(USUAL, "P5 1 2 255 \x01\x01\x01"), "more data than its 1 x 2 pixels");
    ASSERT_HAS(ROS(USUAL, "P2 3 1 255 100 100"), "ends before its 3 x 1 pixels");
    ASSERT_HAS(ROS(USUAL, "P2 1 1 15 16"), "not a number from 0 to 15");
    ASSERT_HAS(ROS(USUAL, "P5 99999999999 1 255 x"), "[limit]");
    ASSERT_HAS(ROS(USUAL, "P5 3"), "header");
    ASSERT_HAS(ROS(USUAL, "GIF89a"), "not a PGM");
    ASSERT_HAS(ROS("origin: [.nan, 0, 0], negate: 0, free_thresh: 0.1", "P2 1 1 1 1"),
               "m.yaml:1:66: error: 'origin' must be a number");
    ASSERT_HAS(ROS("origin: [1e999, 0, 0], negate: 0, free_thresh: 0.1", "P2 1 1 1 1"),
               "'origin' must be a number");
    ASSERT_HAS(ROS("origin: [0, 0, 0], negate: 0, free_thresh: 0.7", "P2 1 1 1 1"),
               "greater than 'occupied_thresh'");
    ASSERT_HAS(ROS("origin: [0, 0, 0], free_thresh: 0.1", "P2 1 1 1 1"), "needs 'negate'");
}

TEST(any_allocation_may_fail_while_a_png_is_read_turned_and_saved) {
    static const char image[] =
        "\211\120\116\107\015\012\032\012\000\000\000\015\111\110\104\122\000\000\000\002\000\000"
        "\000\001\010\000\000\000\000\321\111\040\126\000\000\000\013\111\104\101\124\170\234\143"
        "\140\370\007\000\001\001\000\377\230\262\136\220\000\000\000\000\111\105\116\104\256\102"
        "\140\202";
    if (strstr(ROS("origin: [0, 0, 1], negate: 0, free_thresh: 0.1", image), "[unsupported]"))
        return;
    fsmbot_status status = FSMBOT_E_MEMORY;
    for (long failing = 1; status != FSMBOT_OK; failing++) {
        spy host;
        spy_init(&host);
        host.failing_allocation = failing;
        const fsmbot_load_options options = {.size = sizeof options, .env = &host.env};
        fsmbot_radar_map *map;
        status = fsmbot_radar_map_load(scratch_path("m.yaml"), &options, &map, NULL);
        if (status == FSMBOT_OK) {
            fsmbot_radar_map_clear(map, false);
            status = fsmbot_radar_map_save(map, scratch_path("again.yaml"), NULL);
        }
        fsmbot_radar_map_free(map);
        REQUIRE(status == (host.allocations < failing ? FSMBOT_OK : FSMBOT_E_MEMORY) &&
                    host.live_blocks == 0,
                "allocation %ld: %s", failing, host.log);
    }
}

static const char *moving_ai(const char *text) {
    return picture_of(write_scratch_text("m.map", text));
}

#define HEADER "type octile\nheight 2\nwidth 3\nmap\n"

TEST(a_moving_ai_map_has_its_first_row_as_row_0) {
    ck_assert_str_eq(moving_ai(HEADER ".@T\nGSW\n\n"), "..#/.##");
    ck_assert_str_eq(moving_ai("\xef\xbb\xbftype octile\r\nheight 1\r\nwidth 2 \r\nmap\r\nO."),
                     "#.");
}

TEST(a_damaged_moving_ai_map_gets_a_located_error) {
    ASSERT_HAS(moving_ai(HEADER "...\n..\n"),
               "m.map:6:3: error: this row has 2 cells, and the width is 3");
    ASSERT_HAS(moving_ai(HEADER "...\n"), "ends after 1 of its 2 rows");
    ASSERT_HAS(moving_ai(HEADER "...\n...\n...\n"), "m.map:7:1: error: the map has more rows");
    ASSERT_HAS(moving_ai(HEADER "...\n.x.\n"), "m.map:6:2: error: a cell is one of");
    ASSERT_HAS(moving_ai("type octile\nheight -2\n"), "m.map:2:8:");
    ASSERT_HAS(moving_ai("type octile\nheight 8000\nwidth 8000\nmap\n"), "far too short");
    ASSERT_HAS(moving_ai("a"), "begins with the lines");
}

TEST(a_saved_map_loads_as_it_was) {
    const fsmbot_radar_map_config config = {.size = sizeof config,
                                            .grid = {3, 2, 0.1 / 3, {-1.0 / 7, 1e7}}};
    fsmbot_radar_map *map, *again;
    ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
    fsmbot_radar_map_set_cell(map, 0, 0, FSMBOT_CELL_HINDERED);
    fsmbot_radar_map_set_cell(map, 2, 1, FSMBOT_CELL_EMPTY);
    const char *path = scratch_path("l'\xc3\xa9tage #1.yaml");
    ASSERT_OK(fsmbot_radar_map_save(map, path, NULL));
    ck_assert_str_eq(picture_of(path), "?"
                                       "?./#??");
    ASSERT_OK(fsmbot_radar_map_load(path, NULL, &again, NULL));
    ck_assert_mem_eq(fsmbot_radar_map_grid(again), &config.grid, sizeof config.grid);
    ck_assert_int_eq(fsmbot_radar_map_save(map, scratch_path("no/such/folder.yaml"), &error),
                     FSMBOT_E_FILE);
    fsmbot_radar_map_free(map);
    fsmbot_radar_map_free(again);
}
