// Places, rooms and keep-out zones: on a map, in their file, and through a save.
#include "map/places.h"
#include "test.h"

#include <stdio.h>
#include <unistd.h>

#define SAMPLE "../tests/compatibility/places-version-1/"
#define HEAD "class: Places\nversion: 1\n"

static fsmbot_radar_map *load(const char *path) {
    fsmbot_radar_map *map;
    fsmbot_diagnostic error = {0};
    ck_assert_msg(fsmbot_radar_map_load(path, NULL, &map, &error) == FSMBOT_OK, "%s", error.text);
    return map;
}

static fsmbot_radar_map *blank_map(void) {
    fsmbot_radar_map *map;
    ASSERT_OK(fsmbot_radar_map_new(NULL, NULL, &map, NULL));
    return map;
}

static bool is_barred(const fsmbot_radar_map *map, double x, double y) {
    return !fsmbot_radar_map_line_is_free(map, (fsmbot_point){x, y}, (fsmbot_point){x, y}, 0);
}

static const char *text_of(const char *path) {
    static char text[1024];
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void assert_is_sample(const fsmbot_radar_map *map) {
    const fsb_known_place *door = fsb_map_find_place(map, "front door"),
                          *kitchen = fsb_map_find_place(map, "kitchen"),
                          *hall = fsb_map_find_place(map, "hall");
    ck_assert(door->has_yaw && door->pose.x == 3.5 && door->pose.yaw == -1.57);
    ck_assert(!fsb_map_find_place(map, "dock")->has_yaw);
    ck_assert(kitchen->kind == FSMBOT_PLACE_ROOM && kitchen->pose.x == 1 && kitchen->pose.y == 1.5);
    ck_assert(hall->corner_count == 3 && hall->pose.x == 3 && hall->has_yaw);
    ck_assert_ptr_null(fsb_map_find_place(map, "bowls"));
    for (int32_t y = 0; y < 6; y++)
        for (int32_t x = 0; x < 8; x++) {
            const bool is_bowls = x == 2 && (y == 2 || y == 3), is_masked = x >= 6 && y >= 4;
            ck_assert_int_eq(is_barred(map, 0.25 + x / 2.0, 0.25 + y / 2.0), is_bowls || is_masked);
            ck_assert_int_eq(fsmbot_radar_map_cell(map, x, y), FSMBOT_CELL_EMPTY);
        }
}

TEST(the_stored_places_open_and_survive_a_save_with_no_zone_saved_as_a_wall) {
    fsmbot_radar_map *map = load(example_path(SAMPLE "flat.yaml"));
    assert_is_sample(map);
    ASSERT_OK(fsmbot_radar_map_save(map, scratch_path("copy.yaml"), NULL));
    fsmbot_radar_map *copy = load(scratch_path("copy.yaml"));
    assert_is_sample(copy);
    fsmbot_radar_map_free(copy);
    fsmbot_radar_map_free(map);
}

TEST(a_save_copies_the_users_file_and_never_writes_over_it) {
    const char *text = HEAD "# Mine.\nplaces: {a: [1, 2]}\n";
    fsmbot_radar_map *map = blank_map();
    ASSERT_OK(fsmbot_radar_map_save(map, scratch_path("own.yaml"), NULL));
    ck_assert_int_ne(access(scratch_path("own.places.yaml"), F_OK), 0);
    ASSERT_OK(
        fsmbot_radar_map_load_places(map, write_scratch_text("own.places.yaml", text), NULL, NULL));
    write_scratch_text("own.places.yaml", "edited meanwhile");
    ASSERT_OK(fsmbot_radar_map_save(map, scratch_path("own.yaml"), NULL));
    ck_assert_str_eq(text_of(scratch_path("own.places.yaml")), "edited meanwhile");
    ASSERT_OK(fsmbot_radar_map_save(map, scratch_path("other.yml"), NULL));
    ck_assert_str_eq(text_of(scratch_path("other.places.yaml")), text);
    ck_assert_int_eq(fsmbot_radar_map_save(map, scratch_path("own.places.yaml"), NULL),
                     FSMBOT_E_ARGUMENT);
    fsmbot_radar_map_free(map);
}

TEST(a_zone_outlasts_readings_and_clearing_and_goes_with_its_places) {
    fsmbot_radar_map *map = blank_map(), *none = blank_map();
    ASSERT_OK(fsmbot_radar_map_load_places(map, example_path(SAMPLE "mask.yaml"), NULL, NULL));
    ASSERT_OK(fsmbot_radar_map_add_footprint(map, (fsmbot_point){3.5, 2.5}, 0.3, 0));
    ASSERT_OK(fsmbot_radar_map_add_beam(map, &(fsmbot_beam){{2, 2.5, 0}, 0.2, 3, 0}, 0));
    ck_assert(is_barred(map, 3.5, 2.5));
    fsmbot_radar_map_clear(map, true);
    ck_assert(is_barred(map, 3.5, 2.5));
    ASSERT_OK(fsmbot_radar_map_copy_places(map, none, NULL));
    ck_assert(!is_barred(map, 3.5, 2.5));
    fsmbot_radar_map_free(map);
    fsmbot_radar_map_free(none);
}

TEST(a_zone_bars_every_point_of_any_polygon_and_nothing_far_from_it) {
    uint64_t random = 1;
    for (int round = 0; round < 40; round++) {
        fsmbot_point corners[7];
        const fsb_area area = {corners, 2 + (uint32_t)round % 6};
        for (size_t i = 0; i < COUNT(corners); i++)
            corners[i] =
                (fsmbot_point){random_between(&random, -8, 8), random_between(&random, -8, 8)};
        fsmbot_radar_map *map = blank_map();
        const fsmbot_place zone = {.size = sizeof zone,
                                   .kind = FSMBOT_PLACE_KEEP_OUT,
                                   .corners = corners,
                                   .corner_count = area.count};
        ASSERT_OK(fsmbot_radar_map_add_place(map, &zone, NULL));
        ck_assert(fsb_area_contains(area, fsb_area_middle(area)));
        int needless = 0;
        for (int i = 0; i < 1000; i++) {
            const fsmbot_point at = {random_between(&random, -6, 6),
                                     random_between(&random, -6, 6)};
            REQUIRE(is_barred(map, at.x, at.y) || !fsb_area_contains(area, at), "round %d", round);
            needless += is_barred(map, at.x, at.y) && !fsb_area_contains(area, at);
        }
        ck_assert_int_lt(needless, 60);
        fsmbot_radar_map_free(map);
    }
}

TEST(a_fault_is_located_and_changes_nothing) {
    static const struct {
        const char *text, *reason;
        int line;
    } cases[] = {{"class: Places\nversion: 2\n", "version 2", 2},
                 {"class: Places\nplaces: {}\n", "version", 1},
                 {HEAD "keepout: {a: [[0, 0], [1, 1]]}", "keepOut", 3},
                 {HEAD "places:\n  a: [1]", "[x, y]", 4},
                 {HEAD "places:\n  a: [1, 2, 90]", "radians", 4},
                 {HEAD "places:\n  1;2: [1, 2]", "';'", 4},
                 {HEAD "places: {a: [1, 2]}\nrooms:\n  a: [[0, 0], [1, 1]]", "this name", 5},
                 {HEAD "rooms:\n  a: [[0, 0], [1, 0]]", "no width", 4},
                 {HEAD "rooms:\n  a: [0, 0, 1, 1]", "list of corners", 4},
                 {HEAD "keepOut:\n  a:", "list of corners", 4},
                 {HEAD "keepOutMask: absent.yaml", "cannot find", 3}};
    fsmbot_radar_map *map = load(example_path(SAMPLE "flat.yaml"));
    for (size_t i = 0; i < COUNT(cases); i++) {
        fsmbot_diagnostic error;
        const char *path = write_scratch_text("bad.places.yaml", cases[i].text);
        ck_assert_int_lt(fsmbot_radar_map_load_places(map, path, NULL, &error), 0);
        ASSERT_HAS(error.text, cases[i].reason);
        ck_assert_int_eq(error.line, cases[i].line);
        ck_assert_int_lt(fsmbot_check_file(path, NULL, NULL), 0);
    }
    assert_is_sample(map);
    fsmbot_radar_map_free(map);
}

TEST(each_allocation_of_a_load_may_fail) {
    fsmbot_status status = FSMBOT_E_MEMORY;
    for (long failing = 1; status != FSMBOT_OK; failing++) {
        spy s;
        spy_init(&s);
        s.failing_allocation = failing;
        const fsmbot_load_options options = {.size = sizeof options, .env = &s.env};
        fsmbot_radar_map *map;
        status = fsmbot_radar_map_load(example_path(SAMPLE "flat.yaml"), &options, &map, NULL);
        if (status == FSMBOT_OK)
            assert_is_sample(map);
        else
            ck_assert_int_eq(status, FSMBOT_E_MEMORY);
        fsmbot_radar_map_free(map);
        ck_assert_int_eq(s.live_blocks, 0);
    }
}
