// The bytes of a file, a part at a time. A build with zlib unpacks a file that is gzipped.
#ifndef FSB_STREAM_H
#define FSB_STREAM_H

#include <fsmbot/base.h>

typedef struct fsb_stream fsb_stream;

// Why a stream has ended, as a diagnostic has it. `code` is NULL at the file's proper end.
typedef struct fsb_stream_fault {
    const char *code, *text;
} fsb_stream_fault;

// NULL, with errno set, if it cannot be opened.
fsb_stream *fsb_stream_open(const char *path);
void fsb_stream_close(fsb_stream *stream);

// Gives fewer bytes than `room` only at the end, and then sets `fault`.
size_t fsb_stream_read(fsb_stream *stream, char *bytes, size_t room, fsb_stream_fault *fault);

#endif
