// The name and the JSON Schema of each topic.
#include "record/topics.h"

// clang-format off
#define OBJECT(required, properties) \
    "{\"type\":\"object\",\"required\":[" required "],\"properties\":{" properties "}}"
#define LIST(item) "{\"type\":\"array\",\"items\":" item "}"
#define KEY(name) "\"" #name "\""
#define NUMBER(name) KEY(name) ":{\"type\":\"number\"}"
#define INTEGER(name) KEY(name) ":{\"type\":\"integer\"}"
#define TEXT(name) KEY(name) ":{\"type\":\"string\"}"

#define TIMESTAMP KEY(timestamp) ":" OBJECT(KEY(sec) "," KEY(nsec), INTEGER(sec) "," INTEGER(nsec))
#define XY KEY(x) "," KEY(y)
#define XY_NUMBERS NUMBER(x) "," NUMBER(y)
#define POSE OBJECT(KEY(position) "," KEY(orientation),                      \
    KEY(position) ":" OBJECT(XY "," KEY(z), XY_NUMBERS "," NUMBER(z)) ","    \
    KEY(orientation) ":" OBJECT(XY "," KEY(z) "," KEY(w), XY_NUMBERS "," NUMBER(z) "," NUMBER(w)))
#define IN_FRAME(required, properties)                       \
    OBJECT(KEY(timestamp) "," KEY(frame_id) "," required,    \
           TIMESTAMP "," TEXT(frame_id) "," properties)

const fsb_topic fsb_topics[FSB_CHANNEL_END] = {
    [FSB_STEPS_CHANNEL] = {"/fsmbot/steps", NULL, NULL},
    [FSB_POSE_CHANNEL] = {"/pose", "foxglove.PoseInFrame", IN_FRAME(KEY(pose), KEY(pose) ":" POSE)},
    [FSB_PATH_CHANNEL] = {"/path", "foxglove.PosesInFrame",
        IN_FRAME(KEY(poses), KEY(poses) ":" LIST(POSE))},
    [FSB_MAP_CHANNEL] = {"/map", "foxglove.Grid", IN_FRAME(
        KEY(pose) "," KEY(column_count) "," KEY(cell_size) "," KEY(row_stride) ","
            KEY(cell_stride) "," KEY(fields) "," KEY(data),
        KEY(pose) ":" POSE "," INTEGER(column_count) ","
            KEY(cell_size) ":" OBJECT(XY, XY_NUMBERS) ","
            INTEGER(row_stride) "," INTEGER(cell_stride) ","
            KEY(fields) ":" LIST(OBJECT(KEY(name) "," KEY(offset) "," KEY(type),
                                        TEXT(name) "," INTEGER(offset) "," INTEGER(type))) ","
            KEY(data) ":{\"type\":\"string\",\"contentEncoding\":\"base64\"}")},
    [FSB_COMMAND_CHANNEL] = {"/command", "fsmbot.Command", OBJECT(
        KEY(drive) "," KEY(head),
        TEXT(drive) "," NUMBER(heading) "," NUMBER(speed) "," NUMBER(left) "," NUMBER(right) ","
            NUMBER(head))},
    [FSB_TRANSITION_CHANNEL] = {"/transitions", "fsmbot.Transition", OBJECT(
        KEY(to), TEXT(from) "," TEXT(to) "," TEXT(signal) "," TEXT(pattern))},
    [FSB_LOG_CHANNEL] = {"/log", "foxglove.Log", OBJECT(
        KEY(timestamp) "," KEY(level) "," KEY(message) "," KEY(name) "," KEY(file) "," KEY(line),
        TIMESTAMP "," INTEGER(level) "," TEXT(message) "," TEXT(name) "," TEXT(file) ","
            INTEGER(line))}};
// clang-format on
