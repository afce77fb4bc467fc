// Results as JUnit XML: a test case for each scenario.
#include "base/xml_escape.h"
#include "test/sweep.h"

#include <inttypes.h>

static void write_text(FILE *file, const char *text) {
    fsb_xml_piece piece;
    while (*text)
        fputs(fsb_escape_xml(&text, piece), file);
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
