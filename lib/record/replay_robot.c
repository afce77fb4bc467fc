// A robot that gives what the recorded one gave in the same step.
#include "record/replay.h"

#define NUMBER(index) fsb_number_of(item->words[index])

static fsmbot_status status_of(void *replay, fsb_item_kind kind) {
    const fsb_item *item = fsb_use_item(replay, kind, NULL, NULL);
    return item ? (fsmbot_status)item->words[0] : FSMBOT_OK;
}

static int64_t time_of(const fsb_replay *replay, const fsb_item *item) {
    return (int64_t)((uint64_t)replay->now_ms - item->words[0]);
}

static fsmbot_status poll(void *replay, int64_t now_ms) {
    (void)now_ms;
    return status_of(replay, FSB_ITEM_POLL);
}

static fsmbot_status drive(void *replay, double first, double second) {
    (void)first;
    (void)second;
    return status_of(replay, FSB_ITEM_DRIVE);
}

static fsmbot_status stop(void *replay) {
    return status_of(replay, FSB_ITEM_BRAKE);
}

static fsmbot_status aim_head(void *replay, double angle) {
    (void)angle;
    return status_of(replay, FSB_ITEM_AIM);
}

static fsmbot_status power_off(void *replay) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_POWER_OFF, NULL, NULL);
    if (!item)
        fsb_differ(replay, NULL, "cuts the power");
    return item ? (fsmbot_status)item->words[0] : FSMBOT_OK;
}

static bool has_text(const fsb_replay *replay, const fsb_item *item, const void *text) {
    (void)replay;
    return strcmp(fsb_item_text(item), text) == 0;
}

static fsmbot_status cue(void *replay, const char *name) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_CUE, has_text, name);
    if (!item)
        fsb_differ(replay, fsb_use_item(replay, FSB_ITEM_CUE, NULL, NULL), "plays the cue '%s'",
                   name);
    return item ? (fsmbot_status)item->words[0] : FSMBOT_OK;
}

static fsmbot_status read_odometry(void *replay, fsmbot_odometry *odometry) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_ODOMETRY, NULL, NULL);
    if (!item)
        return FSMBOT_PENDING;
    *odometry = (fsmbot_odometry){.time_ms = time_of(replay, item),
                                  .pose = {NUMBER(1), NUMBER(2), NUMBER(3)},
                                  .speed = NUMBER(4),
                                  .left = NUMBER(5),
                                  .right = NUMBER(6),
                                  .epoch = (uint32_t)item->words[7]};
    return (fsmbot_status)item->words[8];
}

static fsmbot_status read_range(void *replay, fsmbot_range_reading *reading) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_RANGE, NULL, NULL);
    if (!item)
        return FSMBOT_PENDING;
    *reading = (fsmbot_range_reading){.time_ms = time_of(replay, item),
                                      .pose = {NUMBER(1), NUMBER(2), NUMBER(3)},
                                      .distance = NUMBER(4),
                                      .sensor = (uint32_t)item->words[5],
                                      .head_angle = NUMBER(6),
                                      .has_pose = item->words[7] != 0};
    return (fsmbot_status)item->words[8];
}

static fsmbot_status read_contacts(void *replay, uint32_t *contacts) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_CONTACTS, NULL, NULL);
    if (!item)
        return FSMBOT_PENDING;
    *contacts = (uint32_t)item->words[0];
    return (fsmbot_status)item->words[1];
}

static fsmbot_status read_label(void *replay, fsmbot_sighting *sighting) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_SIGHTING, NULL, NULL);
    if (!item)
        return FSMBOT_PENDING;
    *sighting = (fsmbot_sighting){
        .time_ms = time_of(replay, item), .bearing = NUMBER(1), .distance = NUMBER(2)};
    memcpy(sighting->name, fsb_item_text(item),
           strnlen(fsb_item_text(item), sizeof sighting->name));
    return (fsmbot_status)item->words[3];
}

static fsmbot_status read_line(void *replay, double *reflectance) {
    const fsb_item *item = fsb_use_item(replay, FSB_ITEM_LINE, NULL, NULL);
    if (!item)
        return FSMBOT_PENDING;
    *reflectance = NUMBER(0);
    return (fsmbot_status)item->words[1];
}

// An edited behaviour may ask more often than the recorded one did, and gets the last answer again.
static fsmbot_status read_signal(void *host, const char *name, double *value) {
    fsb_replay *replay = host;
    const fsb_item *item = NULL;
    for (uint32_t i = 0; i < replay->items.count; i++) {
        fsb_step_item *each = &replay->items.items[i];
        if (each->item.kind < FSB_ITEM_SIGNAL ||
            strncmp(each->signal, name, sizeof each->signal - 1) != 0)
            continue;
        item = &each->item;
        if (!each->is_used) {
            each->is_used = true;
            break;
        }
    }
    if (!item) {
        // Where the run itself looks for a cliff, the command that follows shows any difference.
        if (replay->hooks.run->context.node)
            fsb_differ(replay, NULL, "reads the robot's signal '%s'", name);
        return FSMBOT_NOT_FOUND;
    }
    if (item->words[1] == FSMBOT_OK)
        *value = NUMBER(0);
    return (fsmbot_status)item->words[1];
}

const fsmbot_hal fsb_replaying_hal = {.size = sizeof(fsmbot_hal),
                                      .poll = poll,
                                      .drive_wheels = drive,
                                      .drive_heading = drive,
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
