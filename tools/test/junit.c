// Results as JUnit XML: a test case for each scenario.
#include "test/sweep.h"

#include <inttypes.h>
#include <string.h>

// The bytes of the UTF-8 character at `text`, or 0 if it is broken, as at the end of a cut message.
static size_t character_length(const unsigned char *text) {
    const size_t length = *text < 0x80   ? 1
                          : *text < 0xc2 ? 0
                          : *text < 0xe0 ? 2
                          : *text < 0xf0 ? 3
                                         : 4;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return *text > 0xf4 ? 0 : length;
}

static void write_text(FILE *file, const char *text) {
    while (*text) {
        const size_t length = character_length((const unsigned char *)text);
        if (length == 0 || (unsigned char)*text < ' ')
            fputc('?', file);
        else if (strchr("<>&\"", *text))
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, length, file);
        text += length ? length : 1;
    }
}

static void write_failures(FILE *file, const sweep *s) {
    for (size_t i = 0; i < s->failure_count; i++) {
        const fsmbot_verdict *verdict = &s->failures[i].verdict;
        fprintf(file, "seed %" PRIu64 " at %.15gs\n  expected ", s->failures[i].seed,
                (double)verdict->time_ms / 1000);
        write_text(file, verdict->expected);
        fputs("\n  seen ", file);
        write_text(file, verdict->seen);
        fputc('\n', file);
    }
}

static void write_case(FILE *file, const sweep *s) {
    fputs("    <testcase classname=\"", file);
    write_text(file, s->path);
    fputs("\" name=\"", file);
    write_text(file, s->name[0] ? s->name : s->path);
    fprintf(file, "\" time=\"%.3f\">", s->seconds);
    if (s->error[0]) {
        fputs("<error message=\"", file);
        write_text(file, s->error);
        fputs("\"/>", file);
    } else if (!sweep_has_passed(s)) {
        fprintf(file,
                "<failure message=\"%" PRIu64 " of %" PRIu64 " seeds passed, %" PRIu64 " needed\">",
                s->passes, s->seeds, s->needed);
        write_failures(file, s);
        fputs("</failure>", file);
    }
    fputs("</testcase>\n", file);
}

void write_junit(FILE *file, const sweeps *all) {
    size_t errors = 0, failures = 0;
    double seconds = 0;
    for (size_t i = 0; i < all->count; i++) {
        const sweep *s = &all->items[i];
        errors += s->error[0] != '\0';
        failures += !s->error[0] && !sweep_has_passed(s);
        seconds += s->seconds;
    }
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"fsmbot\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "time=\"%.3f\">\n",
            all->count, failures, errors, seconds);
    for (size_t i = 0; i < all->count; i++)
        write_case(file, &all->items[i]);
    fputs("  </testsuite>\n</testsuites>\n", file);
}
