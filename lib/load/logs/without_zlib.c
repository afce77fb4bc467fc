// Streams in a build without zlib, which gives a file's bytes as they are.
#include "load/logs/log_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

fsb_log_file *fsb_log_file_open(const char *path) {
    return (fsb_log_file *)fopen(path, "rb");
}

void fsb_log_file_close(fsb_log_file *file) {
    if (file)
        fclose((FILE *)file);
}

size_t fsb_log_file_read(fsb_log_file *file, char *bytes, size_t room, fsb_log_file_fault *fault) {
    const size_t count = fread(bytes, 1, room, (FILE *)file);
    *fault = ferror((FILE *)file) ? (fsb_log_file_fault){"file", strerror(errno)}
                                  : (fsb_log_file_fault){0};
    return count;
}
