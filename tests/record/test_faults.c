// Disks that stall, memory that runs out, and files that are cut short or damaged.
#include "base/hash.h"
#include "record/mcap.h"
#include "rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

TEST(a_step_never_waits_for_a_disk_that_has_stalled) {
    rig r;
    rig_open(&r, example_path("agents/explorer.yml"), NULL);
    r.config.path = scratch_path("pipe");
    r.config.may_wait = false;
    r.config.flush_ms = 1;
    r.config.queue_bytes = 1 << 15;
    ck_assert_int_eq(mkfifo(r.config.path, 0600), 0);
    const int unread = open(r.config.path, O_RDONLY | O_NONBLOCK);
    rig_record(&r);
    while (!fsmbot_recorder_error(r.recorder))
        rig_step(&r, 100);
    ASSERT_HAS(r.spy.log, "the recording ends early: the disk does not keep up [recording-failed]");
    rig_step(&r, 100);
    close(unread);
    ck_assert_int_eq(fsmbot_recorder_close(r.recorder, NULL), FSMBOT_E_LIMIT);
    r.recorder = NULL;
    rig_close(&r);
}

TEST(a_run_that_may_wait_loses_nothing_through_a_small_queue) {
    rig r;
    rig_open(&r, example_path("agents/explorer.yml"), NULL);
    r.config.queue_bytes = 1 << 12;
    for (int32_t i = 0; i < 2000; i++)
        fsmbot_radar_map_set_cell(fsmbot_run_map(r.run), i % 125, i / 125,
                                  FSMBOT_CELL_EMPTY + i / 2 % 2);
    rig_record(&r);
    rig_step(&r, 2000);
    assert_replays_to(r.path, rig_close(&r));
}

TEST(a_run_may_be_freed_before_its_recorder_is_closed) {
    rig r;
    rig_open(&r, example_path("agents/explorer.yml"), NULL);
    rig_record(&r);
    rig_step(&r, 20);
    const fsmbot_report last = *r.report;
    fsmbot_run_free(r.run);
    r.run = NULL;
    r.report = &last;
    assert_replays_to(r.path, rig_close(&r));
}

static void assert_refused(rig *r, fsmbot_status status, const char *part) {
    fsmbot_recorder *recorder;
    fsmbot_diagnostic error;
    ck_assert_int_eq(fsmbot_recorder_new(r->run, &r->config, NULL, &recorder, &error), status);
    ck_assert_ptr_null(recorder);
    ASSERT_HAS(error.text, part);
}

TEST(what_cannot_be_recorded_is_refused_and_the_run_goes_on) {
    rig r;
    rig_open(&r, example_path("agents/explorer.yml"), NULL);
    r.config.agent = example_path("agents/patrol.yml");
    assert_refused(&r, FSMBOT_E_ARGUMENT, "not the behaviour of the run");
    r.config.agent = r.agent;
    r.config.path = scratch_path("no/such/folder.mcap");
    assert_refused(&r, FSMBOT_E_FILE, "No such file or directory");
    r.config.path = r.path;
    r.config.frame_ms = -1;
    assert_refused(&r, FSMBOT_E_ARGUMENT, "out of range");
    r.config.frame_ms = 0;
    rig_record(&r);
    assert_refused(&r, FSMBOT_E_ARGUMENT, "has a recorder already");
    rig_step(&r, 5);
    assert_replays_to(r.path, rig_close(&r));
}

static bool count_event(void *count, const fsmbot_event *event) {
    *(int64_t *)count += event->to >= 0;
    return true;
}

// Does all that can be done with a file, and returns the first failure.
static fsmbot_status read_all(const char *path, const fsmbot_env *env,
                              fsmbot_replay_result *result) {
    fsmbot_recording *recording;
    fsmbot_diagnostic error = {0};
    const fsmbot_frame *frame;
    int64_t events = 0;
    *result = (fsmbot_replay_result)FSMBOT_INIT(fsmbot_replay_result);
    fsmbot_status status = fsmbot_recording_load(path, env, &recording, &error);
    if (status == FSMBOT_OK) {
        const fsmbot_status results[] = {
            fsmbot_recording_seek(recording, INT64_MAX, &frame, &error),
            fsmbot_recording_events(recording, 0, INT64_MAX, count_event, &events, &error),
            fsmbot_recording_replay(recording, NULL, result, &error)};
        for (size_t i = 0; i < COUNT(results) && status == FSMBOT_OK; i++)
            status = results[i] < 0 ? results[i] : FSMBOT_OK;
    }
    REQUIRE(status == FSMBOT_OK || error.text[0], "no message");
    fsmbot_recording_free(recording);
    return status;
}

TEST(any_allocation_may_fail) {
    rig r;
    rig_open(&r,
             write_scratch_text("go.yml",
                                "flow: {entry: go, states: {go: {class: MoveTo, x: 1, y: 1}}}"),
             NULL);
    for (fsmbot_status status = FSMBOT_E_MEMORY; status != FSMBOT_OK;) {
        ck_assert_int_eq(status, FSMBOT_E_MEMORY);
        ck_assert_int_eq(r.spy.live_blocks, 0);
        r.spy.allocations = 0;
        r.spy.failing_allocation++;
        status = fsmbot_recorder_new(r.run, &r.config, &r.spy.env, &r.recorder, NULL);
    }
    rig_step(&r, 5);
    const uint64_t trace_hash = rig_close(&r);
    spy s;
    spy_init(&s);
    do {
        fsmbot_replay_result result;
        s.allocations = 0;
        s.failing_allocation++;
        const fsmbot_status status = read_all(r.path, &s.env, &result);
        REQUIRE(s.live_blocks == 0 && (status == FSMBOT_E_MEMORY ||
                                       (status == FSMBOT_OK && result.trace_hash == trace_hash)),
                "allocation %ld gives %d", s.failing_allocation, (int)status);
    } while (s.allocations >= s.failing_allocation);
}

typedef struct sample {
    uint8_t bytes[1 << 16];
    size_t size;
    size_t chunks[64]; // Where each begins.
    size_t chunk_count, manifest;
} sample;

static uint64_t number_at(const uint8_t *bytes, size_t size) {
    return fsb_unpack_fixed(&(fsb_byte_reader){bytes, size, false}, size);
}

static size_t end_of_record(const sample *s, size_t at) {
    return at + FSB_RECORD_HEAD + (size_t)number_at(s->bytes + at + 1, 8);
}

// Forty steps, in four chunks or more.
static void make_sample(sample *s) {
    rig r;
    rig_open(&r, example_path("agents/label-hunt.yml"), NULL);
    ASSERT_OK(fsmbot_radar_map_add_label(fsmbot_run_map(r.run), "A", (fsmbot_point){1, 1}, 0));
    r.config.flush_ms = r.config.frame_ms = 1;
    rig_record(&r);
    fsmbot_recording *growing = must_open(r.path);
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(fsmbot_store_set(fsmbot_run_store(r.run), "way",
                                   fsmbot_path(&(fsmbot_point){i, 2}, 1)));
        rig_step(&r, 10);
        while (fsmbot_recording_refresh(growing, NULL) >= 0 &&
               fsmbot_recording_overview(growing)->last_ms < r.report->time_ms)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    fsmbot_recording_free(growing);
    rig_close(&r);
    FILE *file = fopen(r.path, "rb");
    ck_assert_ptr_nonnull(file);
    *s = (sample){0};
    s->size = fread(s->bytes, 1, sizeof s->bytes, file);
    fclose(file);
    for (size_t at = FSB_MAGIC_SIZE; s->bytes[at] != FSB_MCAP_DATA_END; at = end_of_record(s, at)) {
        if (s->bytes[at] == FSB_MCAP_ATTACHMENT)
            s->manifest = at;
        if (s->bytes[at] == FSB_MCAP_CHUNK)
            s->chunks[s->chunk_count++] = at;
    }
}

static fsmbot_status read_bytes(const uint8_t *bytes, size_t size, fsmbot_replay_result *result) {
    return read_all(write_scratch("changed.mcap", bytes, size), NULL, result);
}

TEST(a_file_cut_anywhere_opens_to_its_last_whole_chunk) {
    static sample s;
    make_sample(&s);
    int64_t steps = 0;
    for (size_t size = 0; size < s.size; size += 41 * (size_t)stride(5)) {
        fsmbot_replay_result result;
        const fsmbot_status status = read_bytes(s.bytes, size, &result);
        // The first chunk may hold no step, and a replay that compares none fails.
        const bool has_steps = result.steps > 0 || size >= end_of_record(&s, s.chunks[1]);
        REQUIRE(status == (has_steps ? FSMBOT_OK : FSMBOT_E_INPUT) && !result.differs &&
                    result.steps >= steps,
                "cut at %zu", size);
        steps = result.steps;
    }
    ck_assert_int_eq(steps, 40);
}

TEST(a_power_cut_may_leave_zeros_in_place_of_the_last_bytes) {
    static sample s, torn;
    make_sample(&s);
    const size_t chunk = s.chunks[s.chunk_count / 2];
    fsmbot_replay_result expected, result;
    ASSERT_OK(read_bytes(s.bytes, chunk, &expected));
    for (size_t kept = chunk; kept < chunk + 100; kept += 3) {
        torn = s;
        memset(torn.bytes + kept, 0, s.size - kept);
        // A chunk may be as short as one step, and it is then whole.
        if (memcmp(torn.bytes, s.bytes, end_of_record(&s, chunk)) == 0)
            break;
        ASSERT_OK(read_bytes(torn.bytes, s.size, &result));
        ck_assert_int_eq(result.steps, expected.steps);
    }
}

TEST(a_changed_byte_of_a_whole_file_is_noticed) {
    static sample s;
    make_sample(&s);
    for (size_t at = 0; at < s.size - FSB_MAGIC_SIZE; at += 37 * (size_t)stride(5)) {
        fsmbot_replay_result result;
        s.bytes[at] ^= 0x10;
        REQUIRE(read_bytes(s.bytes, s.size, &result) == FSMBOT_E_INPUT, "byte %zu", at);
        s.bytes[at] ^= 0x10;
    }
}

#ifdef HAS_ZSTD
static void assert_damaged(const sample *s, const char *words) {
    fsmbot_recording *recording = must_open(write_scratch("changed.mcap", s->bytes, s->size));
    fsmbot_replay_result result = FSMBOT_INIT(fsmbot_replay_result);
    fsmbot_diagnostic error;
    ck_assert_int_eq(fsmbot_recording_replay(recording, NULL, &result, &error), FSMBOT_E_INPUT);
    ASSERT_HAS(error.text, words);
    fsmbot_recording_free(recording);
}

TEST(a_compressed_chunk_must_have_the_size_that_it_claims_and_a_modest_one) {
    static sample s;
    make_sample(&s);
    uint8_t *body = NULL;
    for (size_t i = 0; i < s.chunk_count; i++)
        if (memcmp(s.bytes + s.chunks[i] + FSB_RECORD_HEAD + 32, "zstd", 4) == 0)
            body = s.bytes + s.chunks[i] + FSB_RECORD_HEAD;
    ck_assert_ptr_nonnull(body);
    const uint64_t size = number_at(body + 16, 8);
    const uint64_t claims[] = {0, size - 1, size + 1, (4 << 20) + 1, UINT64_MAX};
    for (size_t i = 0; i < COUNT(claims); i++) {
        fsb_pack_fixed(&(fsb_byte_writer){.bytes = body + 16, .capacity = 8}, claims[i], 8);
        assert_damaged(&s, i < 3 ? "cannot be decompressed" : "claims to be too large");
    }
    body[32] = 'l';
    assert_damaged(&s, "a kind of compression that fsmbot never uses");
}
#else
TEST(a_compressed_recording_is_refused_whether_whole_or_cut_short) {
    static sample s;
    FILE *file = fopen(example_path("../tests/compatibility/lidar-version-2.mcap"), "rb");
    ck_assert_ptr_nonnull(file);
    s.size = fread(s.bytes, 1, sizeof s.bytes, file);
    fclose(file);
    for (size_t cut = 0; cut < 2; cut++) {
        fsmbot_recording *recording;
        fsmbot_diagnostic error;
        ck_assert_int_eq(fsmbot_recording_load(write_scratch("packed.mcap", s.bytes, s.size - cut),
                                               NULL, &recording, &error),
                         FSMBOT_E_INPUT);
        ck_assert_str_eq(error.code, "unsupported");
        ASSERT_HAS(error.text, "build it with libzstd");
    }
}

// A file may ask for a map or a heap as large as a configuration may.
static void *allocate_little(void *data, size_t bytes) {
    (void)data;
    return bytes <= 1 << 24 ? malloc(bytes) : NULL;
}

static void release_block(void *data, void *block) {
    (void)data;
    free(block);
}

TEST(nonsense_with_a_good_checksum_is_refused_or_replayed) {
    static sample s, changed;
    make_sample(&s);
    const fsmbot_env env = {
        .size = sizeof env, .allocate = allocate_little, .release = release_block};
    uint64_t random = 1;
    int refused = 0;
    for (int round = 0; round < 300 * seeds(2); round++) {
        changed = s;
        const size_t record = round % 3 ? s.chunks[(size_t)round % s.chunk_count] : s.manifest;
        const bool is_chunk = record != s.manifest;
        const size_t first = record + FSB_RECORD_HEAD + (is_chunk ? FSB_CHUNK_HEAD : 0);
        const size_t end = end_of_record(&s, record) - (is_chunk ? 0 : 4);
        const size_t last = is_chunk ? end_of_record(&s, first) : end;
        changed.bytes[(size_t)random_between(&random, (double)first, (double)last)] =
            (uint8_t)random_between(&random, 0, 256);
        fsb_byte_writer crc = {.bytes =
                                   changed.bytes + (is_chunk ? record + FSB_RECORD_HEAD + 24 : end),
                               .capacity = 4};
        fsb_pack_fixed(&crc, fsb_crc32(0, changed.bytes + first, end - first), 4);
        fsmbot_replay_result result;
        refused +=
            read_all(write_scratch("changed.mcap", changed.bytes, s.size - 1), &env, &result) < 0;
    }
    ck_assert_int_gt(refused, 0);
}
#endif
