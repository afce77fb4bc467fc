// Streams in a build without zlib, which gives a file's bytes as they are.
#include "load/logs/stream.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

fsb_stream *fsb_stream_open(const char *path) {
    return (fsb_stream *)fopen(path, "rb");
}

void fsb_stream_close(fsb_stream *stream) {
    if (stream)
        fclose((FILE *)stream);
}

size_t fsb_stream_read(fsb_stream *stream, char *bytes, size_t room, fsb_stream_fault *fault) {
    const size_t count = fread(bytes, 1, room, (FILE *)stream);
    *fault = ferror((FILE *)stream) ? (fsb_stream_fault){"file", strerror(errno)}
                                    : (fsb_stream_fault){0};
    return count;
}
