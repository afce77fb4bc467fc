// The lines of a file of any length, through a buffer of a fixed size.
//
// A line is given where it lies in the buffer. A reader may look ahead as far as the buffer goes
// and then come back, so even a pipe can be surveyed before it is read. A fault of the file is
// reported only when the lines before it have been taken, which gives the fault a place.
#ifndef FSB_LINES_H
#define FSB_LINES_H

#include "base/report.h"
#include "load/logs/log_file.h"

// It lasts until the next is taken. At `end` is a line ending, or a NUL.
typedef struct fsb_line {
    const char *start, *end;
    int32_t number;
    bool is_unended; // The file stops without a line ending.
} fsb_line;

typedef struct fsb_lines {
    fsb_reporter *reporter;
    fsb_log_file *file;
    char *buffer;
    size_t at, count; // Where the next line starts, and how much of the buffer is filled.
    int32_t number;   // Of the latest line.
    bool has_all;     // The file has ended.
    fsb_log_file_fault fault;
} fsb_lines;

// Opens the reporter's file, or reports why not. The caller closes it either way.
bool fsb_lines_open(fsb_lines *lines, fsb_reporter *reporter);
void fsb_lines_close(fsb_lines *lines);

// False at the end, or after a report.
bool fsb_next_line(fsb_lines *lines, fsb_line *line);

// Takes back `line`, which is the latest, and fills the buffer from there on.
void fsb_unread_line(fsb_lines *lines, const fsb_line *line);

// Takes a line only if it is in the buffer. Call it on a copy of `lines` to look ahead.
bool fsb_next_buffered_line(fsb_lines *lines, fsb_line *line);

#endif
