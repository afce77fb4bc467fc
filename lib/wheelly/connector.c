#include "wheelly/connector.h"

#include "base/assert.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// A peer that accepts and closes at once is not called faster than this.
enum { MIN_REDIAL_MS = 500 };

enum { HANG_UP_WAITS = 10, HANG_UP_WAIT_MS = 30 };

static void discard(fsb_call *call) {
    call->discard(call);
    free(call);
}

// Each byte that comes asks for an attempt, and the byte sent back says whether it worked.
static void *dial_on_request(void *data) {
    fsb_call *call = data;
    const int socket = call->socket;
    for (char byte; recv(socket, &byte, 1, 0) == 1;) {
        call->failure[0] = '\0';
        byte = (char)call->dial(call);
        send(socket, &byte, 1, MSG_NOSIGNAL);
    }
    // The end of a stream orders no memory; this read does, after the owner's last use of the call.
    (void)atomic_load(&call->is_abandoned);
    discard(call);
    close(socket);
    return NULL;
}

bool fsb_connector_start(fsb_connector *connector, fsb_call *call, int64_t retry_ms) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        discard(call);
        return false;
    }
    *connector = (fsb_connector){.socket = pair[0], .retry_ms = retry_ms};
    call->socket = pair[1];
    // Signals are for the host's threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_thread = pthread_create(&connector->thread, NULL, dial_on_request, call) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_thread) {
        connector->call = call;
    } else {
        close(pair[0]);
        close(pair[1]);
        discard(call);
    }
    return has_thread;
}

fsmbot_status fsb_connector_poll(fsb_connector *connector, int64_t now_ms) {
    FSB_ASSERT(connector->call);
    char byte = 0;
    if (!connector->is_dialling) {
        connector->is_dialling =
            now_ms >= connector->next_ms &&
            send(connector->socket, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
        return FSMBOT_PENDING;
    }
    if (recv(connector->socket, &byte, 1, MSG_DONTWAIT) != 1)
        return FSMBOT_PENDING;
    connector->is_dialling = false;
    connector->next_ms = now_ms + (byte ? MIN_REDIAL_MS : connector->retry_ms);
    return byte ? FSMBOT_OK : FSMBOT_E_ROBOT;
}

void fsb_connector_stop(fsb_connector *connector) {
    if (!connector->call)
        return;
    const bool uses_tls = connector->call->uses_tls;
    connector->call->is_abandoned = true;
    connector->call = NULL;
    // At exit OpenSSL frees what a thread inside it still uses, so such a one gets time to leave.
    if (uses_tls && shutdown(connector->socket, SHUT_WR) == 0)
        poll(&(struct pollfd){connector->socket, POLLIN, 0}, 1, FSB_DIAL_SECONDS * 1000);
    // A name server may keep the thread for long; it then cleans up alone.
    if (fsb_hang_up(connector->socket) || !connector->is_dialling)
        pthread_join(connector->thread, NULL);
    else
        pthread_detach(connector->thread);
}

bool fsb_call_fail(fsb_call *call, int error) {
    if (strerror_r(error, call->failure, sizeof call->failure) != 0)
        snprintf(call->failure, sizeof call->failure, "error %d", error);
    return false;
}

bool fsb_hang_up(int socket) {
    bool has_closed = shutdown(socket, SHUT_WR) != 0;
    for (int wait = 0; wait < HANG_UP_WAITS && !has_closed; wait++) {
        char unread[4096];
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, HANG_UP_WAIT_MS) > 0)
            has_closed = recv(socket, unread, sizeof unread, MSG_DONTWAIT) <= 0;
    }
    close(socket);
    return has_closed;
}
