// The robot and the QR service as TCP servers, each for one client at a time.
#include "emulate/emulator.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int listen_at(const struct addrinfo *address, int32_t *port) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    const int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, address->ai_addr, address->ai_addrlen) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, &bound.any, &(socklen_t){sizeof bound}) != 0) {
        const int error = errno;
        close(listener);
        errno = error;
        return -1;
    }
    *port = ntohs(address->ai_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
    return listener;
}

static bool open_server(line_server *server, const char *host, int32_t *port) {
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *address;
    char service[12];
    snprintf(service, sizeof service, "%d", (int)*port);
    const int error = getaddrinfo(host, service, &wanted, &address);
    server->listener = error ? -1 : listen_at(address, port);
    if (server->listener < 0)
        input_error("cannot listen on %s:%s: %s", host, service,
                    error ? gai_strerror(error) : strerror(errno));
    if (!error)
        freeaddrinfo(address);
    return server->listener >= 0;
}

static bool open_link(emulator *e) {
    fsmbot_wheelly_config *address = &e->address;
    e->camera_server.listener = -1;
    if (!open_server(&e->robot_server, address->host, &address->port) ||
        !open_server(&e->camera_server, address->host, &address->camera_port))
        return false;
    emulator_note(e, "the robot listens on %s:%d, and its QR service on port %d", address->host,
                  (int)address->port, (int)address->camera_port);
    return true;
}

static bool accept_client(line_server *server) {
    const int client = server->client.is_open ? -1 : accept(server->listener, NULL, NULL);
    if (client >= 0)
        fsb_stream_open(&server->client, client);
    return client >= 0;
}

// The firmware acts on as much of a long line as it keeps.
static void post_command(void *data, char *line, bool is_whole) {
    (void)is_whole;
    if (data)
        emulator_post(data, COMMAND, "", line);
}

static void poll_link(emulator *e) {
    fsb_stream_poll(&e->robot_server.client, post_command, e);
    fsb_stream_poll(&e->camera_server.client, post_command, NULL);
    accept_client(&e->camera_server);
    if (accept_client(&e->robot_server)) {
        emulator_note(e, "a host has connected");
        firmware_say_status(&e->firmware);
    }
}

static void deliver(emulator *e, const parcel *p) {
    if (p->kind == COMMAND) {
        const firmware_answer answer = firmware_hear_line(&e->firmware, p->text);
        if (answer.text[0])
            emulator_post(e, ANSWER, "", answer.text);
    } else if (p->kind == ANSWER) {
        fsb_stream_send(&e->robot_server.client, p->text);
    } else {
        char line[sizeof p->name + sizeof p->text];
        snprintf(line, sizeof line, "%s %s", p->name, p->text);
        for (char *c = line; *c; c++)
            if (*c == ',')
                *c = ' ';
        fsb_stream_send(
            strcmp(p->name, "qr") == 0 ? &e->camera_server.client : &e->robot_server.client, line);
    }
}

static void reboot(emulator *e) {
    fsb_stream_close(&e->robot_server.client);
}

static void close_server(line_server *server) {
    fsb_stream_close(&server->client);
    if (server->listener >= 0)
        close(server->listener);
}

static void close_link(emulator *e) {
    close_server(&e->robot_server);
    close_server(&e->camera_server);
}

const emulator_link tcp_server = {open_link, poll_link, deliver, reboot, close_link};
