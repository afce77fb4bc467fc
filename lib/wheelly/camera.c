// This asks the camera for pictures, and reads the labels that the QR service finds in them. A
// camera that fails is tried again, and never holds the robot. A label that was seen while the head
// was swinging is dropped, since its bearing would be wrong.
#include "wheelly/driver.h"

#include "base/utf8.h"

#include <string.h>

static const char *const take_picture[] = {"ca", NULL};

void fsb_camera_restart(fsmbot_wheelly *wheelly) {
    wheelly->camera.dialogue = fsb_dialogue_of(wheelly->config.camera_commands, wheelly->now_ms);
    wheelly->camera.is_configured = false;
}

// A robot can still be driven without its camera, so it is not held.
static void warn_once(fsmbot_wheelly *wheelly, const char *fault, const char *detail) {
    if (!wheelly->camera.has_failed)
        fsb_wheelly_log(wheelly, FSMBOT_SEVERITY_WARNING, "camera", "camera %s %s '%.80s'%s%.80s",
                        wheelly->config.camera_id, fault, *wheelly->camera.dialogue.next,
                        detail[0] ? ": " : "", detail);
    wheelly->camera.has_failed = true;
}

void fsb_camera_step(fsmbot_wheelly *wheelly) {
    const fsmbot_wheelly_config *config = &wheelly->config;
    fsb_camera *camera = &wheelly->camera;
    if (!config->robot_id || !config->camera_id)
        return;
    if (!*camera->dialogue.next) {
        camera->dialogue = fsb_dialogue_of(
            take_picture, wheelly->now_ms + (camera->is_configured ? config->camera_ms : 0));
        camera->is_configured = true;
    }
    if (!fsb_dialogue_step(wheelly, &camera->dialogue, FSB_CAMERA, config->camera_timeout_ms)) {
        warn_once(wheelly, "does not answer", "");
        fsb_camera_restart(wheelly);
    }
}

void fsb_camera_hear(fsmbot_wheelly *wheelly, const fsb_message *message) {
    fsb_camera *camera = &wheelly->camera;
    if (message->kind == FSB_DATA && strcmp(message->name, "hi") == 0)
        fsb_camera_restart(wheelly);
    if (!fsb_dialogue_is_answered(&camera->dialogue, message))
        return;
    if (message->kind == FSB_REFUSAL)
        warn_once(wheelly, "refuses", message->text);
    else if (camera->is_configured)
        camera->has_failed = false;
    fsb_dialogue_advance(&camera->dialogue);
}

// A label is not escaped, so its end is found by counting the numbers from the right.
static const char *label_end(const char *label, char separator, int numbers) {
    for (const char *c = label + strlen(label); c > label;)
        if (*--c == separator && --numbers == 0)
            return c;
    return NULL;
}

// Cuts a long label between two characters.
static void copy_label(char name[FSMBOT_LABEL_SIZE], const char *label, size_t length) {
    if (length >= FSMBOT_LABEL_SIZE)
        for (length = FSMBOT_LABEL_SIZE - 1; length > 0 && fsb_is_continuation(label[length]);)
            length--;
    memcpy(name, label, length);
}

bool fsb_read_qr(fsmbot_wheelly *wheelly, const char *text) {
    enum { WIDTH, FIRST_X = 2, NUMBERS = 10 };
    const char separator = wheelly->transport->separator;
    const char *before = strchr(text, separator);
    const char *end = before ? label_end(before + 1, separator, NUMBERS) : NULL;
    double fields[NUMBERS];
    if (!end || !fsb_parse_fields(end + 1, separator, "++nnnnnnnn", fields))
        return false;
    // The message's time is on the service's own clock.
    fsmbot_sighting sighting = {.time_ms = wheelly->now_ms - wheelly->clock.latency_ms};
    copy_label(sighting.name, before + 1, (size_t)(end - before - 1));
    if (strcmp(sighting.name, "?") == 0) {
        sighting.name[0] = '\0';
    } else if (fields[WIDTH] >= 1) {
        double x = 0;
        for (int corner = FIRST_X; corner < NUMBERS; corner += 2)
            x += fields[corner] / 4;
        sighting.bearing =
            atan((1 - 2 * x / fields[WIDTH]) * tan(wheelly->robot.camera_half_angle));
    } else {
        return false;
    }
    // The run takes the head to be where it was told to be.
    const bool is_swinging = sighting.time_ms > wheelly->steering.swing_from_ms &&
                             sighting.time_ms < wheelly->steering.swing_until_ms;
    fsb_reports *reports = &wheelly->reports;
    if (wheelly->session.is_ready && !is_swinging)
        reports->sightings[fsb_ring_push(&reports->sighting_ring, FSB_QUEUED_SIGHTINGS)] = sighting;
    return true;
}
