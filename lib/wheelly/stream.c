#include "wheelly/stream.h"

#include "base/assert.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// A peer that floods the socket must not hold a step.
enum { MAX_READS_A_POLL = 16 };

void fsb_stream_open(fsb_stream *stream, int socket) {
    // A halt must not wait for the command before it to be acknowledged.
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    *stream = (fsb_stream){.is_open = true, .socket = socket};
}

void fsb_stream_close(fsb_stream *stream) {
    if (stream->is_open)
        close(stream->socket);
    stream->is_open = false;
}

static bool may_try_again(void) {
    return errno == EAGAIN || errno == EINTR;
}

static void flush(fsb_stream *stream) {
    if (!stream->is_open || stream->unsent_length == 0)
        return;
    const ssize_t sent =
        send(stream->socket, stream->unsent, stream->unsent_length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
        stream->unsent_length -= (size_t)sent;
        memmove(stream->unsent, stream->unsent + sent, stream->unsent_length);
    } else if (!may_try_again()) {
        fsb_stream_close(stream);
    }
}

void fsb_stream_send(fsb_stream *stream, const char *line) {
    const size_t length = strlen(line);
    FSB_ASSERT(stream->unsent_length <= sizeof stream->unsent);
    if (length + 2 > sizeof stream->unsent - stream->unsent_length)
        fsb_stream_close(stream);
    if (!stream->is_open)
        return;
    char *end = stream->unsent + stream->unsent_length;
    memcpy(end, line, length + 1);
    end[length] = '\r';
    end[length + 1] = '\n';
    stream->unsent_length += length + 2;
    flush(stream);
}

static void take_byte(fsb_stream *stream, char byte, fsb_line_reader *read, void *data) {
    if (byte != '\n') {
        if (byte != '\0' && stream->line_length <= FSB_MAX_LINE_LENGTH)
            stream->line[stream->line_length++] = byte;
        else
            stream->is_damaged = true;
        return;
    }
    size_t length = stream->line_length;
    length -= length > 0 && stream->line[length - 1] == '\r';
    const bool is_whole = !stream->is_damaged && length <= FSB_MAX_LINE_LENGTH;
    stream->line[length < FSB_MAX_LINE_LENGTH ? length : FSB_MAX_LINE_LENGTH] = '\0';
    stream->line_length = 0;
    stream->is_damaged = false;
    if (length > 0)
        read(data, stream->line, is_whole);
}

void fsb_stream_poll(fsb_stream *stream, fsb_line_reader *read, void *data) {
    flush(stream);
    for (int reads = 0; reads < MAX_READS_A_POLL && stream->is_open; reads++) {
        char bytes[2048];
        const ssize_t count = recv(stream->socket, bytes, sizeof bytes, MSG_DONTWAIT);
        if (count < 0 && may_try_again())
            return;
        if (count <= 0)
            fsb_stream_close(stream);
        for (ssize_t i = 0; i < count; i++)
            take_byte(stream, bytes[i], read, data);
    }
}

struct pollfd fsb_stream_fd(const fsb_stream *stream) {
    return (struct pollfd){stream->socket, stream->unsent_length ? POLLIN | POLLOUT : POLLIN, 0};
}
