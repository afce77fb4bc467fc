// A connector makes a connection, again and again, on a thread of its own: looking a name up,
// connecting and a TLS handshake all block. Its owner asks for an attempt by sending a byte over a
// pair of sockets, and the thread answers with one. Between those two bytes the call belongs to the
// thread, and at all other times to the owner, so there is no lock.
#ifndef FSB_CONNECTOR_H
#define FSB_CONNECTOR_H

#include <fsmbot/base.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

enum { FSB_FAILURE_SIZE = 160, FSB_DIAL_SECONDS = 5 };

// The first member of a block from malloc(), which the thread may outlive its owner with.
typedef struct fsb_call fsb_call;
struct fsb_call {
    // Leaves a connection in the block, or fills `failure` and returns false.
    bool (*dial)(fsb_call *call);
    // Releases what the block holds, with a connection that nobody took.
    void (*discard)(fsb_call *call);
    char failure[FSB_FAILURE_SIZE];
    bool uses_tls;
    atomic_bool is_abandoned;
    int socket; // The thread's end of the pair.
};

typedef struct fsb_connector {
    fsb_call *call; // NULL unless the thread runs.
    pthread_t thread;
    int socket;
    bool is_dialling;
    int64_t retry_ms, next_ms;
} fsb_connector;

// Takes over `call`, also when it fails.
bool fsb_connector_start(fsb_connector *connector, fsb_call *call, int64_t retry_ms);

// Call it while there is no connection. FSMBOT_OK: take one from the call. FSMBOT_E_ROBOT: an
// attempt has failed, and the call says why. Else FSMBOT_PENDING.
fsmbot_status fsb_connector_poll(fsb_connector *connector, int64_t now_ms);

void fsb_connector_stop(fsb_connector *connector);

// Says why with the words for an errno, and returns false.
bool fsb_call_fail(fsb_call *call, int error);

// Closes a socket once the peer has, or after a moment: closing at once may reset the connection
// and lose what was sent last. False if the peer did not close.
bool fsb_hang_up(int socket);

#endif
