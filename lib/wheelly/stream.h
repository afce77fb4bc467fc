// A stream carries lines of text on a TCP socket, without ever waiting. Both its buffers have a
// fixed size. A line that is too long is handed over as damaged, and a peer that stops reading is
// hung up on.
#ifndef FSB_STREAM_H
#define FSB_STREAM_H

#include <fsmbot/base.h>
#include <poll.h>

enum { FSB_MAX_LINE_LENGTH = 255 };

typedef struct fsb_stream {
    bool is_open;
    int socket;
    char line[FSB_MAX_LINE_LENGTH + 2]; // With room for a carriage return.
    size_t line_length;
    bool is_damaged;
    char unsent[4096];
    size_t unsent_length;
} fsb_stream;

// `is_whole` is false for a line that was cut to length or held a zero byte.
typedef void fsb_line_reader(void *data, char *line, bool is_whole);

// Takes over a connected socket.
void fsb_stream_open(fsb_stream *stream, int socket);

// Sends what is left to send, and hands over each line that has come, but for empty ones. If the
// connection has ended, the stream is closed and a line without an end is lost.
void fsb_stream_poll(fsb_stream *stream, fsb_line_reader *read, void *data);

// Adds the line's end. A peer that has long stopped reading gets the stream closed.
void fsb_stream_send(fsb_stream *stream, const char *line);

struct pollfd fsb_stream_fd(const fsb_stream *stream);

void fsb_stream_close(fsb_stream *stream);

#endif
