// Streams through zlib, which reads a plain file as well as a gzipped one.
#include "load/logs/log_file.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

fsb_log_file *fsb_log_file_open(const char *path) {
    errno = ENOMEM;
    return (fsb_log_file *)gzopen(path, "rbe");
}

void fsb_log_file_close(fsb_log_file *file) {
    if (file)
        gzclose_r((gzFile)file);
}

static fsb_log_file_fault fault_of(int code) {
    switch (code) {
    case Z_OK: return (fsb_log_file_fault){0};
    case Z_ERRNO: return (fsb_log_file_fault){"file", strerror(errno)};
    case Z_MEM_ERROR: return (fsb_log_file_fault){"out-of-memory", "out of memory"};
    case Z_BUF_ERROR: return (fsb_log_file_fault){"truncated", "the gzip stream is cut short"};
    default: return (fsb_log_file_fault){"syntax", "the gzip stream is damaged, here or earlier"};
    }
}

size_t fsb_log_file_read(fsb_log_file *file, char *bytes, size_t room, fsb_log_file_fault *fault) {
    const int count = gzread((gzFile)file, bytes, (unsigned)room);
    int code;
    gzerror((gzFile)file, &code);
    *fault = fault_of(code);
    return count > 0 ? (size_t)count : 0;
}
