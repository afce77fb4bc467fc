#include "load/text/file.h"
#include "test.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct archive {
    struct {
        char path[600], bytes[400];
        size_t length;
    } files[16];
    size_t count;
} archive;

static void capture(void *data, const char *path, const char *bytes, size_t length) {
    archive *a = data;
    ck_assert(a->count < COUNT(a->files) && length <= sizeof a->files->bytes);
    snprintf(a->files[a->count].path, sizeof a->files->path, "%s", path);
    memcpy(a->files[a->count].bytes, bytes, length);
    a->files[a->count++].length = length;
}

static fsmbot_status serve(void *data, const char *path, const char **bytes, size_t *length) {
    const archive *a = data;
    for (size_t i = 0; i < a->count; i++)
        if (strcmp(a->files[i].path, path) == 0) {
            *bytes = a->files[i].bytes;
            *length = a->files[i].length;
            return FSMBOT_OK;
        }
    return FSMBOT_NOT_FOUND;
}

#define TREE(id, body) "<BehaviorTree ID='" id "'>" body "</BehaviorTree></root>"

TEST(what_one_load_saw_serves_another_with_no_disk) {
    static const char *const folders[] = {"shelf", "shelf/deep", "share", "share/pkg"};
    static const char *const files[][2] = {
        {"top.yml", "flow: {entry: a, states: {a: {class: StateMachine, file: inner.yml}}}"},
        {"inner.yml", "flow: {entry: b, states: {b: {class: BehaviorTree, file: main.xml}}}"},
        {"main.xml",
         "<root><include path='shelf\\..\\near.xml'/><include ros_pkg='pkg' path='p.xml'/>" TREE(
             "M", "<Sequence><SubTree ID='N'/><SubTree ID='P'/><SubTree ID='L'/></Sequence>")},
        {"near.xml", "<root>" TREE("N", "<LoadObjectiveParameters config_file_name='v.yaml'/>")},
        {"share/pkg/p.xml", "<root>" TREE("P", "<AlwaysSuccess/>")},
        {"shelf/deep/l.xml", "<root>" TREE("L", "<AlwaysSuccess/>")},
        {"v.yaml", "speed: 1"}};
    for (size_t i = 0; i < COUNT(folders); i++)
        ck_assert_int_eq(mkdir(scratch_path(folders[i]), 0700), 0);
    for (size_t i = 0; i < COUNT(files); i++)
        write_scratch_text(files[i][0], files[i][1]);
    setenv("AMENT_PREFIX_PATH", scratch_path(""), 1);
    char tree_index[600], top[600];
    snprintf(tree_index, sizeof tree_index, "%s", scratch_path("shelf"));
    snprintf(top, sizeof top, "%s", scratch_path("top.yml"));

    static archive seen;
    fsmbot_diagnostic error;
    fsmbot_load_options options = {.size = sizeof options,
                                   .libraries = (const char *const[]){tree_index, NULL},
                                   .on_file = capture,
                                   .file_data = &seen};
    REQUIRE(fsmbot_check_file(top, &options, &error) == FSMBOT_OK, "%s", error.text);
    ck_assert_uint_eq(seen.count, COUNT(files) + 2);

    for (size_t i = 0; i < COUNT(files); i++)
        ck_assert_int_eq(remove(scratch_path(files[i][0])), 0);
    unsetenv("AMENT_PREFIX_PATH");
    options.on_file = NULL;
    options.read_file = serve;
    REQUIRE(fsmbot_check_file(top, &options, &error) == FSMBOT_OK, "%s", error.text);
    ck_assert_int_eq(fsmbot_check_file(example_path("executor.yml"), &options, &error),
                     FSMBOT_E_FILE);
    ASSERT_HAS(error.text, "not among the files given");
}

TEST(paths_are_tidied) {
    static const char *const cases[][2] = {{"a/./b//c.xml", "a/b/c.xml"},
                                           {"/a/b/../../c", "/c"},
                                           {"../a/../../b", "../../b"},
                                           {"./a/", "a/"},
                                           {"a/..", ""},
                                           {"..a/.b", "..a/.b"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char path[32];
        snprintf(path, sizeof path, "%s", cases[i][0]);
        fsb_tidy_path(path);
        ck_assert_str_eq(path, cases[i][1]);
    }
}
