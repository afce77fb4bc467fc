// Passes each call on to the robot, and notes what it gave.
#include "record/recorder.h"

#include <stdio.h>

#define BITS fsb_bits_of

static uint64_t ago(const fsmbot_recorder *recorder, int64_t time_ms) {
    return (uint64_t)recorder->asked_ms - (uint64_t)time_ms;
}

static fsmbot_status note_status(void *recorder, fsb_item_kind kind, fsmbot_status status) {
    if (status != FSMBOT_OK)
        fsb_capture(recorder, &(fsb_item){.kind = kind, .words = {(uint64_t)status}}, NULL);
    return status;
}

static fsmbot_status poll(void *host, int64_t now_ms) {
    const fsmbot_recorder *recorder = host;
    return note_status(host, FSB_ITEM_POLL, recorder->hal.poll(recorder->host, now_ms));
}

static fsmbot_status drive_wheels(void *host, double left, double right) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.drive_wheels(recorder->host, left, right);
    return note_status(host, FSB_ITEM_DRIVE, status);
}

static fsmbot_status drive_heading(void *host, double heading, double speed) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.drive_heading(recorder->host, heading, speed);
    return note_status(host, FSB_ITEM_DRIVE, status);
}

static fsmbot_status stop(void *host) {
    const fsmbot_recorder *recorder = host;
    return note_status(host, FSB_ITEM_BRAKE, recorder->hal.stop(recorder->host));
}

static fsmbot_status aim_head(void *host, double angle) {
    const fsmbot_recorder *recorder = host;
    return note_status(host, FSB_ITEM_AIM, recorder->hal.aim_head(recorder->host, angle));
}

static fsmbot_status power_off(void *host) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.power_off(recorder->host);
    fsb_capture(host, &(fsb_item){.kind = FSB_ITEM_POWER_OFF, .words = {(uint64_t)status}}, NULL);
    return status;
}

static fsmbot_status cue(void *host, const char *name) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.cue(recorder->host, name);
    fsb_capture(host, &(fsb_item){.kind = FSB_ITEM_CUE, .words = {(uint64_t)status}}, name);
    return status;
}

static fsmbot_status note_reading(void *recorder, fsmbot_status status, const fsb_item *item,
                                  const char *text) {
    if (status != FSMBOT_PENDING)
        fsb_capture(recorder, item, text);
    return status;
}

static fsmbot_status read_odometry(void *host, fsmbot_odometry *o) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_hal *hal = &recorder->hal;
    const fsmbot_status status =
        (hal->read_pose ? hal->read_pose : hal->read_wheels)(recorder->host, o);
    const fsb_item item = {.kind = FSB_ITEM_ODOMETRY,
                           .words = {ago(recorder, o->time_ms), BITS(o->pose.x), BITS(o->pose.y),
                                     BITS(o->pose.yaw), BITS(o->speed), BITS(o->left),
                                     BITS(o->right), o->epoch, (uint64_t)status}};
    return note_reading(host, status, &item, NULL);
}

static fsmbot_status read_range(void *host, fsmbot_range_reading *r) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.read_range(recorder->host, r);
    // The run does not use a pose that is not marked, but for refusing one that cannot be true.
    const fsmbot_pose pose = r->has_pose || !fsb_is_sane_pose(r->pose) ? r->pose : (fsmbot_pose){0};
    const fsb_item item = {.kind = FSB_ITEM_RANGE,
                           .words = {ago(recorder, r->time_ms), BITS(pose.x), BITS(pose.y),
                                     BITS(pose.yaw), BITS(r->distance), r->sensor,
                                     BITS(r->head_angle), r->has_pose, (uint64_t)status}};
    return note_reading(host, status, &item, NULL);
}

static fsmbot_status read_contacts(void *host, uint32_t *contacts) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.read_contacts(recorder->host, contacts);
    const fsb_item item = {.kind = FSB_ITEM_CONTACTS, .words = {*contacts, (uint64_t)status}};
    return note_reading(host, status, &item, NULL);
}

static fsmbot_status read_label(void *host, fsmbot_sighting *s) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.read_label(recorder->host, s);
    // The host may have left out the terminator.
    char name[sizeof s->name + 1] = "";
    memcpy(name, s->name, sizeof s->name);
    const fsb_item item = {.kind = FSB_ITEM_SIGHTING,
                           .words = {ago(recorder, s->time_ms), BITS(s->bearing), BITS(s->distance),
                                     (uint64_t)status}};
    return note_reading(host, status, &item, name[0] ? name : NULL);
}

static fsmbot_status read_line(void *host, double *reflectance) {
    const fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.read_line(recorder->host, reflectance);
    const fsb_item item = {.kind = FSB_ITEM_LINE, .words = {BITS(*reflectance), (uint64_t)status}};
    return note_reading(host, status, &item, NULL);
}

static fsmbot_status read_signal(void *host, const char *name, double *value) {
    fsmbot_recorder *recorder = host;
    const fsmbot_status status = recorder->hal.read_signal(recorder->host, name, value);
    char(*names)[FSB_SIGNAL_NAME_SIZE] = recorder->memory.signals;
    const uint32_t count = FSB_COUNT(recorder->memory.signals);
    uint32_t index = 0;
    while (index < count && strncmp(names[index], name, sizeof *names - 1) != 0)
        index++;
    const bool is_new = index == count;
    if (is_new) {
        index = recorder->next_signal++ % count;
        snprintf(names[index], sizeof *names, "%s", name);
    }
    const fsb_item item = {.kind = FSB_ITEM_SIGNAL + index,
                           .words = {status == FSMBOT_OK ? BITS(*value) : 0, (uint64_t)status}};
    fsb_capture(recorder, &item, is_new ? names[index] : NULL);
    return status;
}

const fsmbot_hal fsb_capturing_hal = {.size = sizeof(fsmbot_hal),
                                      .poll = poll,
                                      .drive_wheels = drive_wheels,
                                      .drive_heading = drive_heading,
                                      .stop = stop,
                                      .aim_head = aim_head,
                                      .read_pose = read_odometry,
                                      .read_wheels = read_odometry,
                                      .read_range = read_range,
                                      .read_contacts = read_contacts,
                                      .read_label = read_label,
                                      .read_line = read_line,
                                      .read_signal = read_signal,
                                      .cue = cue,
                                      .power_off = power_off};
