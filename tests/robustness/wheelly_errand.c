// The Wheelly driver meets a robot, or its broker, that is played on loopback by the same thread.
#include "errands.h"

#include <arpa/inet.h>
#include <fsmbot/wheelly.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_POLLS = 50000, MQTT_CONNACK = 0x20, MQTT_PUBLISH = 0x30 };

typedef struct peer {
    int listener, link;
    bool is_broker;
} peer;

static int32_t listen_on_loopback(peer *p) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    p->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    REQUIRE(bind(p->listener, (void *)&address, sizeof address) == 0 &&
                listen(p->listener, 4) == 0 &&
                getsockname(p->listener, (void *)&address, &(socklen_t){sizeof address}) == 0,
            "cannot listen");
    return ntohs(address.sin_port);
}

static void report(const peer *p, const char *name, const char *fields) {
    char message[128];
    const int length = p->is_broker
                           ? snprintf(message, sizeof message, "%c-%c%csens/r/v0/%s%s",
                                      MQTT_PUBLISH, 0, (int)strlen("sens/r/v0/mt"), name, fields)
                           : snprintf(message, sizeof message, "%s %s\n", name, fields);
    for (int i = 0; i < length && !p->is_broker; i++)
        message[i] = (char)(message[i] == ',' ? ' ' : message[i]);
    if (p->is_broker)
        message[1] = (char)(length - 2);
    send(p->link, message, (size_t)length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

// After a failed allocation the driver may call again.
static void play(peer *p) {
    const int link = accept(p->listener, NULL, NULL);
    if (link >= 0) {
        close(p->link);
        p->link = link;
        if (p->is_broker)
            send(link, (const char[]){MQTT_CONNACK, 2, 0, 0}, 4, MSG_NOSIGNAL);
    }
    report(p, "mt", "73210000,12.5,190.0,4,0,0,0,1,0,0,0,0,0,0");
    report(p, "ct", "73210000,1,1,1,1");
}

errand_result meet_wheelly(bool is_over_mqtt) {
    static const fsmbot_robot robot = {sizeof robot, 0.15, 0.136, .max_speed = 0.3};
    peer p = {.link = -1, .is_broker = is_over_mqtt};
    const fsmbot_wheelly_config config = {sizeof config, &robot, "127.0.0.1",
                                          listen_on_loopback(&p),
                                          .robot_id = is_over_mqtt ? "r/v0" : NULL};
    errand_result result = {0};
    fsmbot_wheelly *wheelly;
    result.status = fsmbot_wheelly_new(&config, NULL, &wheelly, &result.error);
    const fsmbot_hal *hal = fsmbot_wheelly_hal(wheelly);
    for (int64_t polls = 0; hal && hal->poll(wheelly, polls * 20) != FSMBOT_OK; polls++) {
        struct pollfd fds[FSMBOT_WHEELLY_MAX_FDS];
        REQUIRE(polls < MAX_POLLS, "it waits for %s", fsmbot_wheelly_waiting_for(wheelly));
        play(&p);
        poll(fds, fsmbot_wheelly_fds(wheelly, fds), 1);
    }
    fsmbot_odometry odometry;
    if (hal) {
        REQUIRE(hal->read_pose(wheelly, &odometry) == FSMBOT_OK, "there is no pose");
        result.digest = (uint64_t)(odometry.pose.y * 1e6);
    }
    close(p.link);
    close(p.listener);
    fsmbot_wheelly_free(wheelly);
    return result;
}
