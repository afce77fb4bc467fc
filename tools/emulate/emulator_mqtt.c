// The robot, its camera and the QR service as one client of a broker.
#include "emulate/emulator.h"

#include <string.h>

enum { RETRY_MS = 3000 };

static void greet(emulator *e) {
    emulator_post(e, REPORT, "hi", "hi");
}

static void on_connected(void *data) {
    emulator *e = data;
    e->has_warned = false;
    fsb_broker_subscribe(&e->broker, "cmd", e->address.robot_id, "+");
    fsb_broker_subscribe(&e->broker, "cmd", e->address.camera_id, "+");
    fsb_broker_publish(&e->broker, "sens", e->address.camera_id, "hi", "hi");
    greet(e);
    emulator_note(e, "robot %s is on the broker at %s:%d", e->address.robot_id, e->address.host,
                  (int)e->address.port);
}

static void on_failed(void *data, const char *why) {
    emulator *e = data;
    if (!e->has_warned)
        emulator_note(e, "waiting for the broker at %s:%d: %s", e->address.host,
                      (int)e->address.port, why);
    e->has_warned = true;
}

static void on_received(void *data, const char *topic, const char *payload) {
    emulator *e = data;
    const char *to_robot = fsb_topic_rest(topic, "cmd", e->address.robot_id);
    const char *to_camera = fsb_topic_rest(topic, "cmd", e->address.camera_id);
    if (payload && (to_robot || to_camera))
        emulator_post(e, to_robot ? COMMAND : CAMERA_COMMAND, to_robot ? to_robot : to_camera,
                      payload);
}

static bool open_link(emulator *e) {
    static const fsb_broker_events events = {on_connected, on_failed, on_received};
    // With the host's id, each would throw the other off the broker.
    e->address.client_id = NULL;
    e->address.retry_ms = RETRY_MS;
    const bool is_open = fsb_broker_open(&e->broker, &e->address, false, &events, e);
    if (!is_open)
        input_error("out of memory, threads or descriptors");
    return is_open;
}

static void poll_link(emulator *e) {
    fsb_broker_poll(&e->broker, e->firmware.now_ms);
}

static firmware_answer hear_camera_command(emulator *e, const parcel *p) {
    enum { BRIGHTEST = 255, MAX_FRAME_SIZE = 12 };
    const char *fault = "";
    double values[2];
    if (strcmp(p->name, "ca") == 0)
        firmware_say_picture(&e->firmware);
    else if (strcmp(p->name, "cf") != 0)
        fault = "Wrong command ";
    else if (!parse_numbers(p->text, values, 2) || values[0] < 0 || values[0] > BRIGHTEST ||
             values[1] < 0 || values[1] > MAX_FRAME_SIZE)
        fault = "Wrong args ";
    firmware_answer answer = {.is_refusal = fault[0]};
    snprintf(answer.text, sizeof answer.text, "%s%.600s", fault, p->text);
    return answer;
}

static void post_answer(emulator *e, parcel_kind kind, const char *name, firmware_answer answer) {
    char rest[sizeof e->parcels[0].name];
    snprintf(rest, sizeof rest, "%.32s/%s", name, answer.is_refusal ? "err" : "res");
    emulator_post(e, kind, rest, answer.text);
}

static void deliver(emulator *e, const parcel *p) {
    const fsmbot_wheelly_config *ids = &e->address;
    switch (p->kind) {
    case COMMAND:
        post_answer(e, ANSWER, p->name, firmware_hear_topic(&e->firmware, p->name, p->text));
        break;
    case CAMERA_COMMAND: post_answer(e, CAMERA_ANSWER, p->name, hear_camera_command(e, p)); break;
    case REPORT:
        fsb_broker_publish(&e->broker, "sens",
                           strcmp(p->name, "qr") == 0 ? ids->qr_id : ids->robot_id, p->name,
                           p->text);
        break;
    default:
        fsb_broker_publish(&e->broker, "cmd", p->kind == ANSWER ? ids->robot_id : ids->camera_id,
                           p->name, p->text);
    }
}

static void close_link(emulator *e) {
    fsb_broker_close(&e->broker);
}

const emulator_link mqtt_client = {open_link, poll_link, deliver, greet, close_link};
