// `fsmbot replay` executes a recording again, and says whether each step comes out the same. The
// library does the replay; this command puts its result into words or JSON.
#include "common/json.h"
#include "common/options.h"

#include <fsmbot/record.h>
#include <inttypes.h>
#include <string.h>

typedef struct replay_options {
    const char *path, *agent;
    fsmbot_load_options load;
    bool wants_json;
} replay_options;

static int read_arguments(int argc, char **argv, replay_options *options) {
    fsmbot_load_options *load = &options->load;
    // clang-format off
    const option_row rows[] = {
        HELP_TEXT("usage: fsmbot replay FILE [OPTION]...\n"
                  "Executes a recording of 'fsmbot run -d FILE' again, and confirms each step. It "
                  "needs no robot,\n"
                  "plugin or other file. Exits with 1 at the first step that differs.\n\n"),
        {"--agent FILE", "run this behaviour on the recorded inputs", .text = &options->agent},
        TREE_OPTIONS(load),
        {"--json", "print the result as JSON", .flag = &options->wants_json},
    };
    // clang-format on
    const int status = parse_options(argc, argv, rows, COUNT(rows));
    if (status != PROCEED)
        return status;
    if (argc - optind != 1)
        return usage_error("give one recording");
    if ((load->libraries || load->tree || load->stub_unknown) && !options->agent)
        return usage_error("--library, --tree and --stub-unknown need --agent");
    options->path = argv[optind];
    return PROCEED;
}

static void note(const char *path, const char *code, const char *text) {
    fsmbot_diagnostic diagnostic = {.severity = FSMBOT_SEVERITY_NOTE, .code = code};
    snprintf(diagnostic.file, sizeof diagnostic.file, "%s", path);
    snprintf(diagnostic.text, sizeof diagnostic.text, "%s", text);
    print_diagnostic(&diagnostic);
}

static void note_limits(const char *path, const fsmbot_overview *overview) {
    char text[320];
    snprintf(text, sizeof text,
             "fsmbot %s made this recording, and this is fsmbot %s; the replay may not be exact, "
             "and a difference may be the engine's",
             overview->engine, fsmbot_version());
    if (strcmp(overview->engine, fsmbot_version()) != 0)
        note(path, "other-engine", text);
    if (!overview->is_closed)
        note(
            path, "truncated",
            "it was cut short, or is still being written; the replay goes to its last whole chunk");
}

// A file's names may hold anything, and a terminal obeys some of it.
static void print_side(const char *label, const char *text) {
    printf("  %s  ", label);
    for (; *text; text++)
        putchar((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text);
    putchar('\n');
}

static void print_text(const fsmbot_replay_result *result, const char *failure) {
    char time[48];
    if (result->differs) {
        printf("Step %" PRId64 ", at %" PRId64 " ms, is the first that differs:\n", result->steps,
               result->time_ms);
        print_side("recorded", result->recorded);
        print_side("replayed", result->replayed);
        return;
    }
    printf("Every step is as recorded, up to step %" PRId64 " at %s.\n", result->steps,
           format_duration((double)result->time_ms / 1000, time));
    if (failure) {
        puts("The run fails there, as it did:");
        print_side("recorded", failure);
    }
    printf("Trace hash   %016" PRIx64 "\n", result->trace_hash);
}

static void print_as_json(const fsmbot_replay_result *result, const fsmbot_overview *overview,
                          const char *failure) {
    json_t *all =
        json_pack("{sbsIsososbso}", "matches", !result->differs, "steps", (json_int_t)result->steps,
                  "robot_time_s", number_json((double)result->time_ms / 1000), "trace_hash",
                  json_sprintf("%016" PRIx64, result->trace_hash), "is_closed", overview->is_closed,
                  "engine", text_json(overview->engine));
    if (result->differs)
        json_object_set_new(all, "difference",
                            json_pack("{sIsIsoso}", "step", (json_int_t)result->steps, "t_ms",
                                      (json_int_t)result->time_ms, "recorded",
                                      text_json(result->recorded), "replayed",
                                      text_json(result->replayed)));
    else if (failure)
        json_object_set_new(all, "error", text_json(failure));
    print_json(all);
}

// The loader of --agent prints its own diagnostics.
static void print_and_note(void *has_printed_error, const fsmbot_diagnostic *diagnostic) {
    print_diagnostic(diagnostic);
    if (diagnostic->severity == FSMBOT_SEVERITY_ERROR)
        *(bool *)has_printed_error = true;
}

static int replay(fsmbot_recording *recording, const replay_options *options) {
    const fsmbot_overview *overview = fsmbot_recording_overview(recording);
    note_limits(options->path, overview);
    bool has_printed_error = false;
    const fsmbot_env env = {
        .size = sizeof env, .log = print_and_note, .log_data = &has_printed_error};
    fsmbot_load_options load = options->load;
    load.env = &env;
    const fsmbot_replay_config config = {
        .size = sizeof config, .agent = options->agent, .load = &load};
    fsmbot_replay_result result = FSMBOT_INIT(fsmbot_replay_result);
    fsmbot_diagnostic error;
    if (fsmbot_recording_replay(recording, &config, &result, &error) != FSMBOT_OK) {
        if (!has_printed_error)
            print_diagnostic(&error);
        if (result.steps > 0 && !result.differs)
            fprintf(stderr,
                    "fsmbot: up to step %" PRId64 ", at %" PRId64 " ms, all is as recorded\n",
                    result.steps, result.time_ms);
        return EXIT_BAD_INPUT;
    }
    const fsmbot_frame *last;
    const char *failure =
        fsmbot_recording_seek(recording, INT64_MAX, &last, NULL) == FSMBOT_OK ? last->error : NULL;
    if (options->wants_json)
        print_as_json(&result, overview, failure);
    else
        print_text(&result, failure);
    return result.differs ? EXIT_BAD_INPUT : EXIT_DONE;
}

static int execute(int argc, char **argv) {
    replay_options options = {.load = FSMBOT_INIT(fsmbot_load_options)};
    int status = read_arguments(argc, argv, &options);
    fsmbot_recording *recording = NULL;
    fsmbot_diagnostic error;
    if (status == PROCEED &&
        fsmbot_recording_load(options.path, NULL, &recording, &error) != FSMBOT_OK) {
        print_diagnostic(&error);
        status = EXIT_BAD_INPUT;
    }
    if (status == PROCEED)
        status = replay(recording, &options);
    fsmbot_recording_free(recording);
    release_load_options(&options.load);
    return status;
}

const command replay_command = {"replay", execute, "execute a recording again"};
