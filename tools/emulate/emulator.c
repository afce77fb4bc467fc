#include "emulate/emulator.h"

#include "common/json.h"

#include <stdarg.h>
#include <string.h>

enum { PICTURE_EVERY_MS = 500 };

void emulator_note(const emulator *e, const char *format, ...) {
    fsmbot_diagnostic note = {.severity = FSMBOT_SEVERITY_NOTE, .code = "emulator"};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    if (e->env)
        e->env->log(e->env->data, &note);
}

void emulator_post(emulator *e, parcel_kind kind, const char *name, const char *text) {
    // A flooded link loses messages.
    if (e->parcel_count == MAX_PARCELS)
        return;
    parcel *p = &e->parcels[(e->first_parcel + e->parcel_count++) % MAX_PARCELS];
    p->kind = kind;
    p->due_ms = e->firmware.now_ms + e->delay_ms;
    snprintf(p->name, sizeof p->name, "%s", name);
    snprintf(p->text, sizeof p->text, "%s", text);
}

static void post_report(void *data, const char *name, const char *fields) {
    emulator_post(data, REPORT, name, fields);
}

static void write_trace(const emulator *e, const parcel *heard) {
    const fsmbot_truth *truth = fsmbot_sim_truth(e->firmware.sim);
    json_t *labels = json_array();
    for (size_t i = 0; i < truth->label_count; i++)
        json_array_append_new(
            labels, json_pack("[ff]", truth->obstacles[i].centre.x, truth->obstacles[i].centre.y));
    char line[sizeof heard->name + sizeof heard->text];
    snprintf(line, sizeof line, "%s%s%s", heard->name, heard->name[0] && heard->text[0] ? " " : "",
             heard->text);
    json_t *record =
        json_pack("{sIsosbsfsfsfso}", "t_ms", (json_int_t)e->firmware.now_ms, "command",
                  text_json(line), "halted", e->firmware.memory.order.kind == HALTED, "x",
                  truth->pose.x, "y", truth->pose.y, "yaw", truth->pose.yaw, "true_labels", labels);
    json_dumpf(record, e->trace, JSON_COMPACT | JSON_REAL_PRECISION(7));
    json_decref(record);
    fputc('\n', e->trace);
    fflush(e->trace);
}

static void deliver_due(emulator *e) {
    while (e->parcel_count > 0 && e->parcels[e->first_parcel].due_ms <= e->firmware.now_ms) {
        const parcel *p = &e->parcels[e->first_parcel];
        e->link->deliver(e, p);
        if (e->trace && p->kind == COMMAND)
            write_trace(e, p);
        e->first_parcel = (e->first_parcel + 1) % MAX_PARCELS;
        e->parcel_count--;
    }
}

void emulator_step(emulator *e, int64_t now_ms) {
    firmware *f = &e->firmware;
    e->link->poll(e);
    deliver_due(e);
    while (f->now_ms + f->tick_ms <= now_ms) {
        firmware_tick(f);
        // A camera that has an id waits to be asked.
        if (!e->address.camera_id && f->now_ms >= e->picture_due_ms) {
            e->picture_due_ms = f->now_ms + PICTURE_EVERY_MS;
            firmware_say_picture(f);
        }
        deliver_due(e);
    }
}

void emulator_reboot(emulator *e) {
    emulator_note(e, "the robot reboots");
    e->parcel_count = 0;
    firmware_reboot(&e->firmware);
    e->link->reboot(e);
}

bool emulator_open(emulator *e, const fsmbot_sim_config *world) {
    const char *id = e->address.robot_id;
    const firmware_kind kind = !id                    ? TCP_FIRMWARE
                               : has_suffix(id, "v1") ? V1_FIRMWARE
                                                      : V0_FIRMWARE;
    fsmbot_diagnostic error;
    if (firmware_open(&e->firmware, kind, world, post_report, e, &error) != FSMBOT_OK) {
        print_diagnostic(&error);
        return false;
    }
#ifdef FSB_HAS_MQTT
    e->link = id ? &mqtt_client : &tcp_server;
#else
    if (id) {
        input_error(FSB_NO_MQTT);
        return false;
    }
    e->link = &tcp_server;
#endif
    return e->link->open(e);
}

void emulator_close(emulator *e) {
    if (e->link)
        e->link->close(e);
    firmware_close(&e->firmware);
}
