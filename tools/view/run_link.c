#include "view/run_link.h"

#include <poll.h>
#include <sys/socket.h>

bool send_controls(int link, const run_controls *controls) {
    return send(link, controls, sizeof *controls, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof *controls;
}

link_news receive_controls(int link, int wait_ms, run_controls *controls) {
    if (poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, wait_ms) <= 0)
        return LINK_QUIET;
    return recv(link, controls, sizeof *controls, 0) == sizeof *controls ? LINK_MESSAGE
                                                                         : LINK_CLOSED;
}
