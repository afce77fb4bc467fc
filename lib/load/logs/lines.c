#include "load/logs/lines.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>

// zlib drops what it has unpacked in a call that fails, so small reads place a fault closely.
enum { BUFFER_SIZE = 1 << 20, READ_SIZE = 1 << 14 };

static void fill(fsb_lines *lines) {
    lines->count -= lines->at;
    memmove(lines->buffer, lines->buffer + lines->at, lines->count);
    lines->at = 0;
    while (!lines->has_all && lines->count < BUFFER_SIZE) {
        const size_t left = BUFFER_SIZE - lines->count, room = left < READ_SIZE ? left : READ_SIZE;
        const size_t got =
            fsb_log_file_read(lines->file, lines->buffer + lines->count, room, &lines->fault);
        lines->count += got;
        lines->has_all = got < room;
    }
    lines->buffer[lines->count] = '\0';
}

static bool starts_with(const fsb_lines *lines, const char *mark) {
    return strncmp(lines->buffer, mark, strlen(mark)) == 0;
}

bool fsb_lines_open(fsb_lines *lines, fsb_reporter *reporter) {
    *lines = (fsb_lines){.reporter = reporter};
    lines->buffer = fsb_check_alloc(reporter, fsb_reserve(&reporter->env, BUFFER_SIZE + 1, 1));
    if (!lines->buffer)
        return false;
    lines->file = fsb_log_file_open(reporter->file);
    if (!lines->file) {
        if (errno == ENOMEM)
            return fsb_check_alloc(reporter, NULL);
        FSB_ERROR(reporter, FSB_NOWHERE, "file", "cannot open it: %s", strerror(errno));
        return false;
    }
    fill(lines);
    if (starts_with(lines, "\xef\xbb\xbf"))
        lines->at = 3;
    else if (starts_with(lines, "\x1f\x8b"))
        FSB_ERROR(
            reporter, FSB_NOWHERE, "unsupported",
            "it is gzipped, which takes a build with zlib and -Dzlib=enabled; unpack it first");
    else if (starts_with(lines, "\xff\xfe") || starts_with(lines, "\xfe\xff"))
        FSB_ERROR(reporter, FSB_NOWHERE, "encoding", "it is UTF-16 or UTF-32; save it as UTF-8");
    return reporter->status == FSMBOT_OK;
}

void fsb_lines_close(fsb_lines *lines) {
    fsb_log_file_close(lines->file);
    if (lines->buffer)
        fsb_release(&lines->reporter->env, lines->buffer);
}

bool fsb_next_buffered_line(fsb_lines *lines, fsb_line *line) {
    const char *start = lines->buffer + lines->at, *limit = lines->buffer + lines->count;
    const char *end = start + strcspn(start, "\r\n");
    // A CR at the buffer's end may be half of a CRLF.
    const bool is_whole = end == limit
                              ? lines->has_all && !lines->fault.code && end > start
                              : *end == '\n' || (*end && (end + 1 < limit || lines->has_all));
    if (!is_whole || lines->number == INT32_MAX - 1)
        return false;
    *line = (fsb_line){start, end, ++lines->number, end == limit};
    lines->at = (size_t)(end - lines->buffer) + (end < limit) + (end[0] == '\r' && end[1] == '\n');
    return true;
}

static void report_no_line(fsb_lines *lines) {
    fsb_reporter *reporter = lines->reporter;
    const size_t length = strlen(lines->buffer + lines->at);
    const fsb_location place = {lines->number + 1, (int32_t)length + 1};
    const char *code = lines->fault.code;
    if (place.line == INT32_MAX)
        FSB_ERROR(reporter, place, "limit", "the file has more than %d lines", (int)lines->number);
    else if (lines->at + length < lines->count)
        FSB_ERROR(reporter, place, "encoding",
                  "here is a NUL byte, so the file is damaged, or is not UTF-8 text");
    else if (!lines->has_all)
        FSB_ERROR(reporter, (fsb_location){place.line, 1}, "limit", "this line has %d MiB or more",
                  BUFFER_SIZE >> 20);
    else if (code && strcmp(code, "out-of-memory") == 0)
        fsb_check_alloc(reporter, NULL);
    else if (code && strcmp(code, "file") == 0)
        FSB_ERROR(reporter, FSB_NOWHERE, code, "cannot read it: %s", lines->fault.text);
    else if (code)
        FSB_ERROR(reporter, place, code, "%s", lines->fault.text);
}

bool fsb_next_line(fsb_lines *lines, fsb_line *line) {
    if (fsb_next_buffered_line(lines, line))
        return true;
    fill(lines);
    if (fsb_next_buffered_line(lines, line))
        return true;
    report_no_line(lines);
    return false;
}

void fsb_unread_line(fsb_lines *lines, const fsb_line *line) {
    lines->at = (size_t)(line->start - lines->buffer);
    lines->number--;
    fill(lines);
}
