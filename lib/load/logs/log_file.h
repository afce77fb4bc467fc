// The bytes of a file, a part at a time. A build with zlib unpacks a file that is gzipped.
#ifndef FSB_LOG_FILE_H
#define FSB_LOG_FILE_H

#include <fsmbot/base.h>

typedef struct fsb_log_file fsb_log_file;

// Why the reading has ended, as a diagnostic has it. `code` is NULL at the file's proper end.
typedef struct fsb_log_file_fault {
    const char *code, *text;
} fsb_log_file_fault;

// NULL, with errno set, if it cannot be opened.
fsb_log_file *fsb_log_file_open(const char *path);
void fsb_log_file_close(fsb_log_file *file);

// Gives fewer bytes than `room` only at the end, and then sets `fault`.
size_t fsb_log_file_read(fsb_log_file *file, char *bytes, size_t room, fsb_log_file_fault *fault);

#endif
