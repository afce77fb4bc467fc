#include "load/text/input.h"
#include "test.h"

#include <stdio.h>

static char fault[768];

// The document lives on, so that a test can hold its nodes.
static const fsb_doc_node *parsed(const char *name, const char *text) {
    static fsb_input input;
    fsb_reporter reporter = {.file = name};
    fsb_input_release(&input, &reporter.env);
    if (fsb_input_take(&input, &reporter, text, strlen(text)))
        fsb_input_parse(&input, &reporter);
    fsmbot_diagnostic_format(&reporter.first_error, fault, sizeof fault);
    return input.root;
}

TEST(json_has_comments_tabs_and_every_escape) {
    static const char *const names[] = {"a.json", "a.yml", ""};
    for (size_t i = 0; i < COUNT(names); i++) {
        const fsb_doc_node *root =
            parsed(names[i], "// top\r\n{\r\n\t\"é\"/* c */:\t[-1.5e+3, null, \"null\",], // d\r\n"
                             "\t\"url\":\"a//b\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\uD83D\\ude00\"}");
        REQUIRE(root, "%s", fault);
        const fsb_doc_node *list = fsb_lookup(root, "é");
        ck_assert(list->count == 3 && list->location.line == 3 && list->location.column == 14);
        ck_assert_str_eq(fsb_item(list, 0)->text, "-1.5e+3");
        ck_assert(fsb_is_null(fsb_item(list, 1)) && !fsb_is_null(fsb_item(list, 2)));
        ck_assert_str_eq(fsb_lookup(root, "url")->text, "a//b\"\\/\b\f\n\r\té\xf0\x9f\x98\x80");
    }
}

TEST(yaml_in_flow_style_is_not_taken_for_json) {
    const fsb_doc_node *root = parsed("a.yml", "{\"a\": b // c}");
    ck_assert_str_eq(fsb_lookup(root, "a")->text, "b // c");
}

TEST(bad_json_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"{\"a\": 1,\n \"a\": 2}", "2:2: error: 'a' is given twice"},
        {"{a: 1}", "1:2: error: expected a key in double quotes"},
        {"{\"a\": 0,5}", "1:9: error: expected a key; if this is a decimal comma"},
        {"{\"a\": 5m}", "1:7: error: this is no JSON number"},
        {"[010]", "1:2: error: this is no JSON number"},
        {"[1.]", "1:2: error: this is no JSON number"},
        {"[True]", "1:2: error: expected a value"},
        {"[,]", "1:2: error: expected a value"},
        {"[1 2]", "1:4: error: expected ',' or ']'"},
        {"{\"a\" 1}", "1:6: error: expected ':'"},
        {"{\"a\": [1", "1:7: error: this bracket is not closed"},
        {"[\"a\n\"]", "1:2: error: this text has no closing quote"},
        {"[\"c:\\maps\"]", "1:5: error: JSON has no such escape"},
        {"[\"\\ud83d\"]", "1:3: error: this escape is half"},
        {"[\"\\u0000\"]", "1:2: error: text may not hold a zero byte"},
        {"[\"\x01\"]", "1:3: error: a control character"},
        {"[\"\xe9\"]", "1:3: error: the byte 0xe9 is not UTF-8"},
        {"[] /* a", "1:4: error: this comment has no"},
        {"{}\n{}", "2:1: error: the document has ended"},
        {"// nothing\n", "1:1: error: the file is empty"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        REQUIRE(!parsed("a.json", cases[i][0]), "%s was read", cases[i][0]);
        ASSERT_HAS(fault, cases[i][1]);
    }
}
