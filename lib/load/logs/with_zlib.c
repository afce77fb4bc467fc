// Streams through zlib, which reads a plain file as well as a gzipped one.
#include "load/logs/stream.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

fsb_stream *fsb_stream_open(const char *path) {
    errno = ENOMEM;
    return (fsb_stream *)gzopen(path, "rbe");
}

void fsb_stream_close(fsb_stream *stream) {
    if (stream)
        gzclose_r((gzFile)stream);
}

static fsb_stream_fault fault_of(int code) {
    switch (code) {
    case Z_OK: return (fsb_stream_fault){0};
    case Z_ERRNO: return (fsb_stream_fault){"file", strerror(errno)};
    case Z_MEM_ERROR: return (fsb_stream_fault){"out-of-memory", "out of memory"};
    case Z_BUF_ERROR: return (fsb_stream_fault){"truncated", "the gzip stream is cut short"};
    default: return (fsb_stream_fault){"syntax", "the gzip stream is damaged, here or earlier"};
    }
}

size_t fsb_stream_read(fsb_stream *stream, char *bytes, size_t room, fsb_stream_fault *fault) {
    const int count = gzread((gzFile)stream, bytes, (unsigned)room);
    int code;
    gzerror((gzFile)stream, &code);
    *fault = fault_of(code);
    return count > 0 ? (size_t)count : 0;
}
