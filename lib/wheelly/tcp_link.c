// This is the line protocol, with one connection to the robot and one to the QR service. A
// message's name is the first word of its line. A connection that stays silent is closed and made
// again.
#include "wheelly/driver.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

typedef struct tcp_call {
    fsb_call call;
    int socket; // -1 unless a connection waits to be taken.
    char port[12];
    char host[];
} tcp_call;

static bool connect_to(tcp_call *call, const struct addrinfo *address) {
    const struct timeval patience = {.tv_sec = FSB_DIAL_SECONDS};
    const int fresh = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fresh < 0)
        return fsb_call_fail(&call->call, errno);
    setsockopt(fresh, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(fresh, address->ai_addr, address->ai_addrlen) == 0) {
        call->socket = fresh;
        return true;
    }
    fsb_call_fail(&call->call, errno == EINPROGRESS ? ETIMEDOUT : errno);
    close(fresh);
    return false;
}

static bool dial(fsb_call *base) {
    tcp_call *call = (tcp_call *)base;
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    const int error = getaddrinfo(call->host, call->port, &wanted, &addresses);
    if (error) {
        snprintf(base->failure, sizeof base->failure, "%s", gai_strerror(error));
        return false;
    }
    const struct addrinfo *address = addresses;
    while (address && !base->is_abandoned && !connect_to(call, address))
        address = address->ai_next;
    freeaddrinfo(addresses);
    return call->socket >= 0;
}

static void discard(fsb_call *base) {
    const tcp_call *call = (tcp_call *)base;
    if (call->socket >= 0)
        close(call->socket);
}

static bool open_peer(fsmbot_wheelly *wheelly, fsb_device device, const char *host, int32_t port) {
    fsb_tcp_peer *peer = &wheelly->peers[device != FSB_ROBOT];
    const size_t host_size = strlen(host) + 1;
    tcp_call *call = calloc(1, sizeof *call + host_size);
    if (!call)
        return false;
    call->call.dial = dial;
    call->call.discard = discard;
    call->socket = -1;
    snprintf(call->port, sizeof call->port, "%d", (int)port);
    memcpy(call->host, host, host_size);
    peer->wheelly = wheelly;
    peer->device = device;
    return fsb_connector_start(&peer->connector, &call->call, wheelly->config.retry_ms);
}

static bool open_link(fsmbot_wheelly *wheelly) {
    const fsmbot_wheelly_config *config = &wheelly->config;
    return open_peer(wheelly, FSB_ROBOT, config->host, config->port) &&
           (!config->camera_host ||
            open_peer(wheelly, FSB_QR_SERVICE, config->camera_host, config->camera_port));
}

// Ends the first word of `line`, and returns what follows it.
static char *split_name(char *line) {
    char *rest = line + strcspn(line, " ");
    if (*rest)
        *rest++ = '\0';
    return rest;
}

static void read_line(void *data, char *line, bool is_whole) {
    fsb_tcp_peer *peer = data;
    char refused[FSB_MAX_LINE_LENGTH + 1];
    fsb_message message = {.device = peer->device, .name = line};
    peer->heard_ms = peer->wheelly->now_ms;
    if (!is_whole) {
        fsb_drop_message(peer->wheelly, line, "...");
        return;
    }
    if (strncmp(line, "!! ", 3) == 0) {
        // The refused line comes last, after a colon.
        const char *colon = strrchr(line, ':');
        snprintf(refused, sizeof refused, "%s", colon && colon[1] ? colon + 2 : "");
        split_name(refused);
        message = (fsb_message){peer->device, FSB_REFUSAL, refused, line + 3};
    } else if (strncmp(line, "// ", 3) == 0) {
        message = (fsb_message){peer->device, FSB_REPLY, line + 3, split_name(line + 3)};
    } else {
        message.text = split_name(line);
        message.kind = strcmp(line, "ck") == 0 ? FSB_REPLY : FSB_DATA;
    }
    fsb_session_hear(peer->wheelly, &message);
}

static void announce_failure(fsb_tcp_peer *peer, const char *why) {
    fsmbot_wheelly *wheelly = peer->wheelly;
    if (peer->device == FSB_ROBOT)
        fsb_session_link_down(wheelly, why);
    else if (!peer->has_failed)
        fsb_wheelly_log(wheelly, FSMBOT_SEVERITY_WARNING, "camera",
                        "no labels come from the QR service at %s:%d: %s",
                        wheelly->config.camera_host, (int)wheelly->config.camera_port, why);
    peer->is_up = false;
    peer->has_failed = true;
}

static void await_connection(fsb_tcp_peer *peer) {
    tcp_call *call = (tcp_call *)peer->connector.call;
    const fsmbot_status status = fsb_connector_poll(&peer->connector, peer->wheelly->now_ms);
    if (status < 0)
        announce_failure(peer, call->call.failure);
    if (status != FSMBOT_OK)
        return;
    fsb_stream_open(&peer->stream, call->socket);
    call->socket = -1;
    peer->is_up = true;
    peer->has_failed = false;
    peer->heard_ms = peer->wheelly->now_ms;
    if (peer->device == FSB_ROBOT)
        fsb_session_link_up(peer->wheelly);
}

static void poll_peer(fsb_tcp_peer *peer) {
    fsmbot_wheelly *wheelly = peer->wheelly;
    if (!peer->is_up) {
        await_connection(peer);
        return;
    }
    fsb_stream_poll(&peer->stream, read_line, peer);
    if (!peer->stream.is_open) {
        announce_failure(peer, "the connection was closed");
    } else if (wheelly->now_ms - peer->heard_ms > wheelly->config.read_timeout_ms) {
        if (peer->device == FSB_ROBOT)
            fsb_send_halt(wheelly);
        fsb_stream_close(&peer->stream);
        announce_failure(peer, "the connection was silent");
    }
}

static size_t peer_count(const fsmbot_wheelly *wheelly) {
    return wheelly->config.camera_host ? 2 : 1;
}

static void poll_link(fsmbot_wheelly *wheelly) {
    for (size_t i = 0; i < peer_count(wheelly); i++)
        poll_peer(&wheelly->peers[i]);
}

static void send_command(fsmbot_wheelly *wheelly, fsb_device device, const char *command) {
    char line[FSB_MAX_LINE_LENGTH + 1];
    (void)device; // The QR service takes no commands.
    snprintf(line, sizeof line, "%s", command);
    for (char *comma = line; (comma = strchr(comma, ',')) != NULL;)
        *comma = ' ';
    fsb_stream_send(&wheelly->peers[0].stream, line);
}

static size_t list_fds(const fsmbot_wheelly *wheelly, struct pollfd *fds) {
    for (size_t i = 0; i < peer_count(wheelly); i++) {
        const fsb_tcp_peer *peer = &wheelly->peers[i];
        fds[i] = peer->stream.is_open ? fsb_stream_fd(&peer->stream)
                                      : (struct pollfd){peer->connector.socket, POLLIN, 0};
    }
    return peer_count(wheelly);
}

static void close_link(fsmbot_wheelly *wheelly) {
    if (wheelly->peers[0].stream.is_open)
        fsb_hang_up(wheelly->peers[0].stream.socket);
    fsb_stream_close(&wheelly->peers[1].stream);
    for (size_t i = 0; i < peer_count(wheelly); i++)
        fsb_connector_stop(&wheelly->peers[i].connector);
}

const fsb_transport fsb_tcp_transport = {' ',          open_link, poll_link,
                                         send_command, list_fds,  close_link};
