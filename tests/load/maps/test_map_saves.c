// What a saved map holds. This program is linked so that it sees each rename of a save.
#include "bench_robot.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

enum { SIDE = 125, MIDDLE = SIDE / 2, HOUR_MS = 3600000 };

static fsmbot_radar_map *map;

static void make_map(fsmbot_radar_map_config config) {
    config.size = sizeof config;
    fsmbot_radar_map_free(map);
    ASSERT_OK(fsmbot_radar_map_new(&config, NULL, &map, NULL));
    fsmbot_radar_map_age(map, 0);
}

// Along +x from the origin, in cells of 0.1 m.
static int32_t cell(const fsmbot_radar_map *of, int32_t x) {
    return fsmbot_radar_map_cell(of, MIDDLE + x, MIDDLE);
}

static int32_t saved_cell(const fsmbot_radar_map *of, int32_t x) {
    fsmbot_radar_map *loaded;
    ASSERT_OK(fsmbot_radar_map_save(of, scratch_path("saved.yaml"), NULL));
    ASSERT_OK(fsmbot_radar_map_load(scratch_path("saved.yaml"), NULL, &loaded, NULL));
    const int32_t state = cell(loaded, x);
    fsmbot_radar_map_free(loaded);
    return state;
}

static void ping(double distance, int times) {
    const fsmbot_beam beam = {{0, 0, 0}, 0.2, 3, distance};
    for (int i = 0; i < times; i++)
        ASSERT_OK(fsmbot_radar_map_add_beam(map, &beam, 1000));
}

static void pass_a_day(void) {
    for (int64_t hour = 1; hour <= 24; hour++)
        fsmbot_radar_map_age(map, hour * (HOUR_MS + 1));
}

TEST(neither_readings_nor_age_nor_the_robot_itself_clears_a_given_wall) {
    make_map((fsmbot_radar_map_config){.echo_persistence_ms = 1000});
    fsmbot_radar_map_set_cell(map, MIDDLE + 10, MIDDLE, FSMBOT_CELL_HINDERED);
    ping(1, 1);
    ping(0, 20);
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){1, 0}, 0.15, 1000));
    ck_assert_int_eq(cell(map, 10), FSMBOT_CELL_HINDERED);
    pass_a_day();
    ck_assert_int_eq(cell(map, 10), FSMBOT_CELL_HINDERED);
    ck_assert_int_eq(saved_cell(map, 10), FSMBOT_CELL_HINDERED);
}

TEST(an_obstacle_on_given_floor_is_avoided_but_is_neither_saved_nor_left_as_a_hole) {
    make_map((fsmbot_radar_map_config){.echo_persistence_ms = 1000});
    // The floor is wide, or its edge would explain the echo.
    for (int32_t y = -8; y <= 8; y++)
        for (int32_t x = 0; x <= 16; x++)
            fsmbot_radar_map_set_cell(map, MIDDLE + x, MIDDLE + y, FSMBOT_CELL_EMPTY);
    ping(1, 3);
    ck_assert_int_eq(cell(map, 10), FSMBOT_CELL_HINDERED);
    ck_assert_int_eq(saved_cell(map, 10), FSMBOT_CELL_EMPTY);
    pass_a_day();
    ck_assert_int_eq(cell(map, 10), FSMBOT_CELL_EMPTY);
}

TEST(a_map_that_is_revised_takes_what_the_readings_say) {
    make_map((fsmbot_radar_map_config){.flags = FSMBOT_MAP_REVISES_GIVEN});
    fsmbot_radar_map_set_cell(map, MIDDLE + 10, MIDDLE, FSMBOT_CELL_HINDERED);
    fsmbot_radar_map_set_cell(map, MIDDLE + 20, MIDDLE, FSMBOT_CELL_EMPTY);
    ping(2, 3);
    ck_assert_int_eq(saved_cell(map, 10), FSMBOT_CELL_EMPTY);
    ck_assert_int_eq(saved_cell(map, 20), FSMBOT_CELL_HINDERED);
}

TEST(by_default_what_is_known_stays_known) {
    make_map((fsmbot_radar_map_config){0});
    ping(1, 1);
    ASSERT_OK(fsmbot_radar_map_add_contact(map, (fsmbot_pose){0, 0, PI}, 0.15, 0.3, 1000));
    pass_a_day();
    ck_assert(cell(map, 5) == FSMBOT_CELL_EMPTY && cell(map, 10) == FSMBOT_CELL_HINDERED);
    ck_assert_int_eq(cell(map, -2), FSMBOT_CELL_HINDERED);
}

TEST(what_has_expired_is_still_saved_and_counts_for_nothing_against_a_new_reading) {
    make_map((fsmbot_radar_map_config){.echo_persistence_ms = 1000, .decay_ms = INT32_MAX});
    ping(1, 9);
    pass_a_day();
    ck_assert(cell(map, 5) == FSMBOT_CELL_UNKNOWN && cell(map, 10) == FSMBOT_CELL_UNKNOWN);
    ck_assert_int_eq(saved_cell(map, 5), FSMBOT_CELL_EMPTY);
    ck_assert_int_eq(saved_cell(map, 10), FSMBOT_CELL_HINDERED);
    ping(0.5, 1);
    ck_assert_int_eq(cell(map, 5), FSMBOT_CELL_HINDERED);
}

// The robot sees a wall `before` metres ahead, reboots twice, and then sees one at `after`.
static fsmbot_radar_map *reboot(bench_robot *b, double before, double after) {
    bench_init(b);
    bench_start(b, "flow: {entry: a, states: {a: {class: Halt}}}", NULL);
    fsmbot_radar_map *own = fsmbot_run_map(b->run);
    b->range = before;
    bench_step(b);
    b->range = after;
    for (b->odometry.epoch = 1; b->odometry.epoch <= 2; b->odometry.epoch++)
        bench_step(b);
    return own;
}

TEST(a_reboot_stops_a_robot_that_was_given_a_map_and_keeps_that) {
    bench_robot b;
    bench_init(&b);
    bench_start(&b, "flow: {entry: a, states: {a: {class: MoveTo, x: 3, y: 0}}}", NULL);
    fsmbot_radar_map_set_cell(fsmbot_run_map(b.run), MIDDLE - 10, MIDDLE, FSMBOT_CELL_HINDERED);
    bench_step(&b);
    ck_assert(!b.is_stopped);
    b.odometry.epoch++;
    ck_assert(bench_try_step(&b) == FSMBOT_E_ROBOT && b.is_stopped);
    ASSERT_HAS(b.spy.log, "[lost]");
    ck_assert_int_eq(saved_cell(fsmbot_run_map(b.run), -10), FSMBOT_CELL_HINDERED);
    bench_free(&b);
}

TEST(after_a_reboot_the_larger_map_is_saved_and_never_a_mixture) {
    for (int larger_first = 0; larger_first <= 1; larger_first++) {
        bench_robot b;
        const fsmbot_radar_map *own = reboot(&b, larger_first ? 2 : 1, larger_first ? 1 : 2);
        ck_assert(saved_cell(own, 10) == FSMBOT_CELL_EMPTY &&
                  saved_cell(own, 20) == FSMBOT_CELL_HINDERED);
        if (larger_first)
            ASSERT_HAS(b.spy.log, "what it knew before");
        bench_free(&b);
    }
}

TEST(a_snapshot_keeps_the_map_from_before_a_reboot) {
    static char bytes[1 << 18];
    bench_robot b;
    size_t length;
    reboot(&b, 2, 1);
    fsmbot_snapshot_subject subject = {.size = sizeof subject, .run = b.run};
    ASSERT_OK(fsmbot_snapshot_write(&subject, bytes, sizeof bytes, &length, NULL));
    bench_free(&b);
    bench_init(&b);
    bench_start(&b, "flow: {entry: a, states: {a: {class: Halt}}}", NULL);
    subject.run = b.run;
    ASSERT_OK(fsmbot_snapshot_read(&subject, bytes, length, NULL));
    ck_assert_int_eq(saved_cell(fsmbot_run_map(b.run), 20), FSMBOT_CELL_HINDERED);
    bench_free(&b);
}

// The file's bytes, with a dot for each zero.
static const char *content_of(const char *name) {
    static char text[1024];
    FILE *file = fopen(scratch_path(name), "rb");
    ck_assert_msg(file, "there is no %s", name);
    const size_t length = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = '.';
    text[length] = '\0';
    return text;
}

// Gives `map` the cells of a loaded map, as a host gives them to a run's.
static void give(const char *description) {
    fsmbot_radar_map *loaded;
    ASSERT_OK(
        fsmbot_radar_map_load(write_scratch_text("in.yaml", description), NULL, &loaded, NULL));
    make_map((fsmbot_radar_map_config){.grid = *fsmbot_radar_map_grid(loaded)});
    ASSERT_OK(fsmbot_radar_map_set_cells(map, loaded, NULL));
    fsmbot_radar_map_free(loaded);
}

// Saves an image of four pixels, of which the first three have been made a wall, floor and unknown.
static fsmbot_status repaint(const char *settings, const char *image) {
    char description[256];
    snprintf(description, sizeof description,
             "{image: in.img, resolution: 1, origin: [0, 0, 0], occupied_thresh: 0.65, %s}",
             settings);
    write_scratch_text("in.img", image);
    give(description);
    fsmbot_radar_map_set_cell(map, 0, 0, FSMBOT_CELL_HINDERED);
    fsmbot_radar_map_set_cell(map, 1, 0, FSMBOT_CELL_EMPTY);
    fsmbot_radar_map_set_cell(map, 2, 0, FSMBOT_CELL_UNKNOWN);
    return fsmbot_radar_map_save(map, scratch_path("out.yaml"), NULL);
}

TEST(a_changed_pixel_takes_a_grey_that_means_its_state_by_the_maps_own_rules) {
    static const char *const cases[][4] = {
        {"negate: 0, free_thresh: 0.196", "P5 #mine\n4 1 255 \xfa\x09\xfa\x80", "out.pgm",
         "P5 #mine\n4 1 255 .\xfe\xcd\x80"},
        {"negate: 0, free_thresh: 0", "P2 4 1 255\n255  9 # a wall\n255 128\n", "out.pgm",
         "P2 4 1 255\n0  255 # a wall\n205 128\n"},
        {"negate: 1, free_thresh: 0.25", "P2 4 1 255 9 250 9 128", "out.pgm",
         "P2 4 1 255 255 1 64 128"},
        {"negate: 0, free_thresh: 0.1, mode: raw", "P2 4 1 255 0 100 0 50", "out.pgm",
         "P2 4 1 255 100 0 255 50"},
        {"negate: 0, free_thresh: 0.1", "P5 4 1 65535 \xff\xff\x01\x01\xff\xff\x80\x01", "out.pgm",
         "P5 4 1 65535 ..\xfe\xfe\xcd\xcd\x80\x01"},
        {"negate: 0, free_thresh: 0.1", "P3 4 1 9  9 9 9  1 0 0  9 9 8  9 0 5", "out.ppm",
         "P3 4 1 9  0 0 0  9 9 9  7 7 7  9 0 5"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ASSERT_OK(repaint(cases[i][0], cases[i][1]));
        ck_assert_str_eq(content_of(cases[i][2]), cases[i][3]);
    }
    ck_assert_int_eq(repaint("negate: 0, free_thresh: 0.1", "P2 4 1 1  1 0 1 1"), FSMBOT_E_INPUT);
}

#define REST "resolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.6\nfree_thresh: 0.1"
#define JSON_REST                                                                                  \
    ",\t\"resolution\": 1, \"origin\": [0, 0, 0], \"negate\": 0, \"occupied_thresh\": 0.6, "       \
    "\"free_thresh\": 0.1}"

TEST(of_the_description_only_the_name_of_the_image_changes_however_that_is_written) {
    static const char *const cases[][2] = {
        {"# \xc3\xa9 in.pgm\r\nimage:  in.pgm # in.pgm\r\n" REST,
         "# \xc3\xa9 in.pgm\r\nimage:  'it''s.pgm' # in.pgm\r\n" REST},
        {REST "\nimage: 'in.pgm'", REST "\nimage: 'it''s.pgm'"},
        {"#\xe2\x80\xa8\nimage: >-\n  in.pgm\n\n" REST,
         "#\xe2\x80\xa8\nimage: 'it''s.pgm'\n\n" REST},
        {"own: &a !!str in.pgm\nimage: *a\n" REST, "own: &a !!str 'it''s.pgm'\nimage: *a\n" REST},
        {"// \xe2\x80\xa8\n{\"image\": \"i\\u006e.pgm\"" JSON_REST,
         "// \xe2\x80\xa8\n{\"image\": \"it's.pgm\"" JSON_REST}};
    write_scratch_text("in.pgm", "P2 1 1 1 1");
    for (size_t i = 0; i < COUNT(cases); i++) {
        give(cases[i][0]);
        ASSERT_OK(fsmbot_radar_map_save(map, scratch_path("it's.yaml"), NULL));
        ck_assert_str_eq(content_of("it's.yaml"), cases[i][1]);
        ASSERT_OK(fsmbot_check_file(scratch_path("it's.yaml"), NULL, NULL));
    }
}

TEST(a_map_takes_the_cells_only_of_one_with_the_same_grid) {
    fsmbot_radar_map *other;
    make_map((fsmbot_radar_map_config){.grid = {2, 2, 1, {0, 0}}});
    ASSERT_OK(fsmbot_radar_map_new(NULL, NULL, &other, NULL));
    ck_assert_int_eq(fsmbot_radar_map_set_cells(map, other, NULL), FSMBOT_E_ARGUMENT);
    fsmbot_radar_map_free(other);
}

static int renames_left = -1; // Then each fails, as if the process had been killed.

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
int __real_rename(const char *from, const char *to);

int __wrap_rename(const char *from, const char *to) {
    if (renames_left == 0)
        return -1;
    renames_left -= renames_left > 0;
    return __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier)

// Its width and its origin both tell which it is.
static fsmbot_status save_numbered(int32_t number) {
    make_map((fsmbot_radar_map_config){.grid = {number, 1, 1, {number, 0}}});
    return fsmbot_radar_map_save(map, scratch_path("cut.yaml"), NULL);
}

static int32_t number_on_disk(void) {
    fsmbot_radar_map *loaded;
    ASSERT_OK(fsmbot_radar_map_load(scratch_path("cut.yaml"), NULL, &loaded, NULL));
    const fsmbot_grid grid = *fsmbot_radar_map_grid(loaded);
    fsmbot_radar_map_free(loaded);
    ck_assert_msg(grid.width == grid.origin.x, "image %d has origin %g", grid.width, grid.origin.x);
    return grid.width;
}

TEST(a_save_that_is_cut_short_anywhere_leaves_the_old_map_or_the_new) {
    glob_t found;
    ASSERT_OK(save_numbered(1));
    ASSERT_OK(save_numbered(2));
    ck_assert(glob(scratch_path("cut*"), 0, NULL, &found) == 0 && found.gl_pathc == 2);
    globfree(&found);
    // Twice over, since a save may also begin from one that was cut short.
    for (int32_t number = 3; number < 13; number++) {
        const int32_t before = number_on_disk();
        renames_left = number * 3 % 5;
        const bool is_whole = save_numbered(number) == FSMBOT_OK;
        const int32_t after = number_on_disk();
        ck_assert(after == number || (after == before && !is_whole));
    }
    renames_left = -1;
    ASSERT_OK(save_numbered(1));
    ck_assert(glob(scratch_path("cut*"), 0, NULL, &found) == 0 && found.gl_pathc == 2);
    globfree(&found);
}

// An image of that name without its YAML file would be taken for the user's, and block the retry.
TEST(a_first_save_that_is_cut_short_leaves_no_image_that_nothing_names) {
    make_map((fsmbot_radar_map_config){0});
    renames_left = 1;
    ck_assert_int_eq(fsmbot_radar_map_save(map, scratch_path("first.yaml"), NULL), FSMBOT_E_FILE);
    renames_left = -1;
    ck_assert_int_ne(access(scratch_path("first.pgm"), F_OK), 0);
}
