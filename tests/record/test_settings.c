// A table of the tests' own, with a list of structs, through all the code that works from tables.
#include "test.h"

#include "load/config/keys.h"
#include "load/text/input.h"
#include "record/settings.h"

#include <math.h>

typedef struct lamp {
    double angle;
    int32_t level;
    bool blinks;
} lamp;

typedef struct rack {
    fsmbot_point at;
    const lamp *lamps;
    size_t lamp_count;
    double gap;
} rack;

#define FSB_STRUCT lamp
static const fsb_field lamp_rows[] = {
    FSB_REAL_ROW(angle, "angle", "rad", 0, 4, 0, "It points this way.",
                 FSB_KEYS(FSB_KEY("lamps", "angleDeg", 0, 180, FSB_AS_DEGREES, .preset = 90))),
    FSB_WHOLE_ROW(level, "level", NULL, -5, 5, 3, "It is this bright.",
                  FSB_KEYS(FSB_KEY("lamps", "level", .aliases = {"brightness"}))),
    FSB_FLAG_ROW(blinks, "blinks", "It blinks.", FSB_KEYS(FSB_KEY("lamps", "blinks"))),
};
static const fsb_field_table lamp_fields = FSB_TABLE(lamp_rows, "a lamp", NULL);
#undef FSB_STRUCT

#define FSB_STRUCT rack
static const fsb_field rack_rows[] = {
    FSB_STRUCT_ROW(at, "at", &fsb_point_fields, "It stands here."),
    FSB_LIST_ROW(lamps, lamp_count, "lamps", &lamp_fields, 12, "These are its lamps.",
                 FSB_KEYS(FSB_KEY("rack", "lamps"))),
    FSB_REAL_ROW(gap, "gap", "m", 0, 1, 0.25, "Its lamps are this far apart.",
                 FSB_KEYS(FSB_KEY("rack", "gap"))),
};
static const fsb_field_table rack_fields = FSB_TABLE(rack_rows, "the rack", NULL);
#undef FSB_STRUCT

TEST(a_list_is_copied_and_its_items_get_their_defaults) {
    spy s;
    spy_init(&s);
    const lamp given[] = {{1, 0, true}, {2, -5, false}};
    rack r = {.lamps = given, .lamp_count = 2};
    ASSERT_OK(fsb_complete_with_lists(&rack_fields, &r, &s.env, NULL));
    ck_assert(r.lamps != given && r.lamp_count == 2 && r.gap == 0.25);
    ck_assert(r.lamps[0].level == 3 && r.lamps[0].blinks && r.lamps[1].level == -5);
    fsb_release_lists(&rack_fields, &r, &s.env);
    ck_assert_int_eq(s.live_blocks, 0);
}

TEST(a_refusal_names_the_member_and_leaves_nothing_to_free) {
    const lamp lamps[13] = {[1] = {.level = -6}};
    const struct {
        rack given;
        const char *text;
    } cases[] = {
        {{.gap = 2, .lamps = lamps, .lamp_count = 1}, "gap is 2, and must be from 0 to 1"},
        {{.at.y = NAN}, "at.y is"},
        {{.lamps = lamps, .lamp_count = 3}, "lamps[1].level is -6, and must be from -5 to 5"},
        {{.lamps = lamps, .lamp_count = 13}, "lamps has more than 12 items"},
        {{.lamp_count = 1}, "lamps is NULL"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        spy s;
        spy_init(&s);
        fsmbot_diagnostic error;
        rack r = cases[i].given;
        ck_assert_int_eq(fsb_complete_with_lists(&rack_fields, &r, &s.env, &error),
                         FSMBOT_E_ARGUMENT);
        ASSERT_HAS(error.text, "a setting of the rack is out of range: ");
        ASSERT_HAS(error.text, cases[i].text);
        ck_assert(!r.lamps && r.lamp_count == 0 && s.live_blocks == 0);
    }
}

static void read_rack(spy *s, const char *text, rack *r, fsb_blocks *blocks) {
    fsb_reporter reporter = {.file = "rack.yml"};
    ck_assert(fsb_copy_env(&reporter.env, &s->env));
    fsb_input input;
    ck_assert(fsb_input_take(&input, &reporter, text, strlen(text)) &&
              fsb_input_parse(&input, &reporter));
    fsb_section section = fsb_section_open(&reporter, input.root, "the rack");
    fsb_read_keys(&section, FSB_GROUPS("rack"), &rack_fields, r, blocks);
    fsb_section_close(&section);
    fsb_input_release(&input, &s->env);
}

TEST(a_file_gives_a_list_by_its_items_keys) {
    spy s;
    spy_init(&s);
    fsb_blocks blocks = {0};
    rack r = {.gap = 0};
    read_rack(&s, "{gap: 0, lamps: [{brightness: -2}, {angleDeg: 180, blinks: true}]}", &r,
              &blocks);
    ck_assert_str_eq(s.log, "");
    ck_assert(r.gap == FSMBOT_ZERO && r.lamp_count == 2);
    ck_assert(r.lamps[0].angle == PI / 2 && r.lamps[0].level == -2 && !r.lamps[0].blinks);
    ck_assert(r.lamps[1].angle == PI && r.lamps[1].level == 0 && r.lamps[1].blinks);

    read_rack(&s, "lamps: [level: 6, {level: 1, brightness: 2}, blink: true]", &r, &blocks);
    ASSERT_HAS(s.log, "'level' is 6, and must be from -5 to 5");
    ASSERT_HAS(s.log, "'brightness' and 'level' are one setting");
    ASSERT_HAS(s.log, "'a lamp' has no key 'blink'");
    fsb_release_blocks(&blocks, &s.env);
    ck_assert_int_eq(s.live_blocks, 0);
}

TEST(a_recording_keeps_a_list) {
    spy s;
    spy_init(&s);
    const lamp lamps[12] = {[1] = {0.5, -4, false}, [11] = {3, 5, true}};
    const rack given = {{1, -2}, lamps, COUNT(lamps), 0.125};
    fsb_byte_writer out = {.env = &s.env};
    fsb_pack_pairs(&out, &rack_fields, &given);

    rack r = {.gap = 0};
    fsb_byte_reader in = {out.bytes, out.count, false};
    ck_assert(fsb_unpack_pairs(&in, &rack_fields, &r, &s.env) && !in.has_failed && in.left == 0);
    ck_assert(r.at.x == 1 && r.at.y == -2 && r.gap == 0.125 && r.lamp_count == COUNT(lamps));
    for (size_t i = 0; i < COUNT(lamps); i++)
        ck_assert(r.lamps[i].angle == lamps[i].angle && r.lamps[i].level == lamps[i].level &&
                  r.lamps[i].blinks == lamps[i].blinks);
    fsb_release_lists(&rack_fields, &r, &s.env);

    s.failing_allocation = s.allocations + 1;
    in = (fsb_byte_reader){out.bytes, out.count, false};
    ck_assert(!fsb_unpack_pairs(&in, &rack_fields, &r, &s.env) && in.has_failed);
    fsb_byte_writer_release(&out);
    ck_assert_int_eq(s.live_blocks, 0);
}

static const fsmbot_env heap = {.size = sizeof heap};

// Unpacks pairs with these names, which all have `value`. Returns whether they are sound.
static bool unpack_names(rack *r, const char *const *names, size_t count, uint64_t value) {
    uint8_t bytes[256];
    fsb_byte_writer out = {.bytes = bytes, .capacity = sizeof bytes};
    fsb_pack_varint(&out, count);
    for (size_t i = 0; i < count; i++) {
        fsb_pack_text(&out, names[i]);
        fsb_pack_varint(&out, value);
    }
    fsb_byte_reader in = {bytes, out.count, false};
    fsb_release_lists(&rack_fields, r, &heap);
    ck_assert(fsb_unpack_pairs(&in, &rack_fields, r, &heap));
    return !in.has_failed;
}

TEST(a_reader_skips_unknown_names_and_refuses_an_impossible_list) {
    rack r = {.gap = 0};
    const char *const names[] = {"lamps",        "lamps.1.level", "lamps.2.level", "lamps.0.colour",
                                 "lamps..level", "lamps.0",       "gaps",          "gap.x",
                                 "at",           "lamps"};
    ck_assert(unpack_names(&r, names, COUNT(names) - 1, 2));
    ck_assert(r.lamp_count == 2 && r.lamps[0].level == 0 && r.lamps[1].level == 2);
    ck_assert(r.gap == 0 && r.at.x == 0);
    ck_assert(!unpack_names(&r, names, COUNT(names), 2));
    ck_assert(!unpack_names(&r, names, COUNT(names) - 1, 13));
    ck_assert_uint_eq(r.lamp_count, 0);
}
