// These are the MQTT protocols, on one connection to a broker. A message's device and name are in
// its topic, and its fields are the payload. The subscriptions are made again with each connection.
#include "wheelly/driver.h"

#include <stdio.h>
#include <string.h>

static const char *id_of(const fsmbot_wheelly *wheelly, fsb_device device) {
    const char *const ids[] = {[FSB_ROBOT] = wheelly->config.robot_id,
                               [FSB_CAMERA] = wheelly->config.camera_id,
                               [FSB_QR_SERVICE] = wheelly->config.qr_id};
    return ids[device];
}

static void on_connected(void *data) {
    fsmbot_wheelly *wheelly = data;
    const fsmbot_wheelly_config *config = &wheelly->config;
    fsb_broker_subscribe(&wheelly->broker, "sens", config->robot_id, "+");
    fsb_broker_subscribe(&wheelly->broker, "cmd", config->robot_id, "+/+");
    // The camera's pictures are for the QR service alone.
    fsb_broker_subscribe(&wheelly->broker, "sens", config->camera_id, "hi");
    fsb_broker_subscribe(&wheelly->broker, "cmd", config->camera_id, "+/+");
    fsb_broker_subscribe(&wheelly->broker, "sens", config->qr_id, "qr");
    fsb_session_link_up(wheelly);
}

static void on_failed(void *data, const char *why) {
    fsb_session_link_down(data, why);
}

static void on_received(void *data, const char *topic, const char *payload) {
    fsmbot_wheelly *wheelly = data;
    if (!payload) {
        fsb_drop_message(wheelly, topic, "(too long, or no text)");
        return;
    }
    for (fsb_device device = FSB_ROBOT; device <= FSB_QR_SERVICE; device++) {
        const char *name = fsb_topic_rest(topic, "sens", id_of(wheelly, device));
        const char *answer = fsb_topic_rest(topic, "cmd", id_of(wheelly, device));
        const char *outcome = answer ? strchr(answer, '/') : NULL;
        if (name)
            fsb_session_hear(wheelly, &(fsb_message){device, FSB_DATA, name, payload});
        if (!outcome || (strcmp(outcome, "/res") != 0 && strcmp(outcome, "/err") != 0))
            continue;
        char command[FSB_MAX_LINE_LENGTH + 1];
        snprintf(command, sizeof command, "%.*s", (int)(outcome - answer), answer);
        const fsb_message_kind kind = strcmp(outcome, "/res") == 0 ? FSB_REPLY : FSB_REFUSAL;
        fsb_session_hear(wheelly, &(fsb_message){device, kind, command, payload});
    }
}

static bool open_link(fsmbot_wheelly *wheelly) {
    static const fsb_broker_events events = {on_connected, on_failed, on_received};
    return fsb_broker_open(&wheelly->broker, &wheelly->config, true, &events, wheelly);
}

static void poll_link(fsmbot_wheelly *wheelly) {
    fsb_broker_poll(&wheelly->broker, wheelly->now_ms);
}

static void send_command(fsmbot_wheelly *wheelly, fsb_device device, const char *command) {
    char name[FSB_MAX_LINE_LENGTH + 1];
    snprintf(name, sizeof name, "%s", command);
    char *payload = name + strcspn(name, ", ");
    if (*payload)
        *payload++ = '\0';
    for (char *space = payload; *payload != '{' && (space = strchr(space, ' ')) != NULL;)
        *space = ',';
    // Wheelly's own host gives a halt its name for a payload.
    fsb_broker_publish(&wheelly->broker, "cmd", id_of(wheelly, device), name,
                       strcmp(name, "ha") == 0 ? name : payload);
}

static size_t list_fds(const fsmbot_wheelly *wheelly, struct pollfd *fds) {
    fds[0] = fsb_broker_fd(&wheelly->broker);
    return 1;
}

static void close_link(fsmbot_wheelly *wheelly) {
    fsb_broker_close(&wheelly->broker);
}

const fsb_transport fsb_mqtt_transport = {',',          open_link, poll_link,
                                          send_command, list_fds,  close_link};
