// Requests to a server of this program's own, on a free loopback port. An input is the bytes sent.
// One that begins with `{` is the body of a well-formed POST /do_objective.
#include "fuzz.h"
#include "objective/objective_server.h"
#include "serve/routes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define TOKEN "0123456789abcdef"

static const char objectives[] =
    "=== go.xml\n<root BTCPP_format='4' main_tree_to_execute='Go'><BehaviorTree ID='Go'><Sequence>"
    "<Script code='b := a'/><SubTree ID='Part' name='part' _autoremap='true'/>"
    "<Repeat num_cycles='{n}'><Sleep msec='{ms}'/></Repeat></Sequence></BehaviorTree>"
    "<BehaviorTree ID='Part'><Fallback><MoveTo target='{goal}'/><MovePath path='{path}'/>"
    "</Fallback></BehaviorTree></root>";

static objective_server location;
static http_server *server;
static struct sockaddr_in address;

// The server tells its port only by printing it, and its listener is the first socket it opens.
static void open_server(void) {
    static http_options options = {.port = "0"};
    static bundle library;
    bundle_parse(&library, objectives, strlen(objectives));
    const fsmbot_load_options load = bundle_options(&library, NULL);
    location.load = load;
    PROMISE(load_objective_server(&location) == PROCEED);
    location.load = load;
    // The station would take the signals that stop libFuzzer.
    struct sigaction stop;
    sigaction(SIGTERM, NULL, &stop);
    PROMISE(open_objective_server(&location) == PROCEED);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    options.token_file = as_file(TOKEN, strlen(TOKEN));
    const int listener = dup(STDIN_FILENO);
    close(listener);
    server = http_open(&options, objective_routes, NULL, &location);
    PROMISE(server &&
            getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
            address.sin_addr.s_addr == htonl(INADDR_LOOPBACK));
}

static void exchange(const char *head, const char *data, size_t size) {
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    // A reset leaves no port waiting.
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    PROMISE(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    send(client, head, strlen(head), MSG_NOSIGNAL | MSG_DONTWAIT);
    send(client, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(client, SHUT_WR);
    for (int round = 0; round < 8; round++) {
        char reply[8192];
        http_serve(server, 0);
        const ssize_t got = recv(client, reply, sizeof reply, MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN))
            break;
    }
    close(client);
    http_serve(server, 0);
}

static bool holds_token(const char *data, size_t size) {
    for (const char *part = data; part < data + size; part += strlen(part) + 1)
        if (strstr(part, TOKEN))
            return true;
    return false;
}

void fuzz_http(const char *data, size_t size) {
    char head[160] = "";
    if (!server)
        open_server();
    if (data[0] == '{')
        snprintf(head, sizeof head,
                 "POST /do_objective HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " TOKEN
                 "\r\nContent-Length: %zu\r\n\r\n",
                 size);
    const fsmbot_objective *objective = fsmbot_executive_objective(location.executive);
    const int64_t id = objective->id;
    exchange(head, data, size);
    if (objective->id == id)
        return;
    PROMISE(head[0] || holds_token(data, size));
    step_objective_server(&location, 0);
    json_decref(status_json(&location));
    fsmbot_executive_cancel(location.executive);
}
