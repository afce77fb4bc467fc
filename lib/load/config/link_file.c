// The keys of a robot file that say how a real Wheelly is reached and configured.
#include "actions/wheelly/wheelly.h"
#include "load/config/firmware_limits.h"
#include "load/config/setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The firmware keeps this much of a line.
enum { MAX_COMMAND_LENGTH = 255 };

// Gives `block`, which may be NULL for want of memory, the setup's lifetime.
static void *keep(fsb_setup *setup, void *block) {
    void **slot = block ? FSB_PUSH(&setup->env, setup->link_blocks) : NULL;
    if (slot)
        *slot = block;
    else
        fsb_release(&setup->env, block);
    return fsb_check_alloc(&setup->loader->reporter, slot ? block : NULL);
}

static const char *keep_text(fsb_setup *setup, const char *text) {
    return keep(setup, fsb_copy_text(&setup->env, text, strlen(text)));
}

static const char **keep_list(fsb_setup *setup, size_t count) {
    return keep(setup, fsb_allocate(&setup->env, count + 1, sizeof(char *)));
}

static const fsb_doc_node *take_given(fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take_text(section, key);
    if (node && !node->text[0])
        FSB_ERROR(section->reporter, node->location, "bad-value", "'%s' is empty", key);
    return node && node->text[0] ? node : NULL;
}

static const char *take_text(fsb_setup *setup, fsb_section *section, const char *key) {
    const fsb_doc_node *node = take_given(section, key);
    return node ? keep_text(setup, node->text) : NULL;
}

// Empty text is a way to write that the broker asks for none.
static const char *take_credential(fsb_setup *setup, fsb_section *section, const char *key) {
    const fsb_doc_node *node = fsb_take_text(section, key);
    return node && node->text[0] ? keep_text(setup, node->text) : NULL;
}

static const char *take_path(fsb_setup *setup, fsb_section *section, const char *key) {
    char path[FSB_PATH_SIZE];
    return fsb_setup_find(setup, take_given(section, key), path) ? keep_text(setup, path) : NULL;
}

static const char *take_device(fsb_setup *setup, fsb_section *section, const char *key) {
    const fsb_doc_node *node = take_given(section, key);
    if (node && (strpbrk(node->text, "+# ") || strlen(node->text) > 128))
        FSB_ERROR(section->reporter, node->location, "bad-value",
                  "'%s' must be like wheelly/e05a1b66f89c/v0, with no +, # or space", key);
    return node ? keep_text(setup, node->text) : NULL;
}

static const char *const *take_commands(fsb_setup *setup, fsb_section *section, const char *key) {
    const fsb_doc_node *list = fsb_take_list(section, key);
    const char **commands = list ? keep_list(setup, list->count) : NULL;
    for (uint32_t i = 0; commands && i < list->count; i++) {
        const fsb_doc_node *item = fsb_item(list, i);
        const size_t name = strspn(item->text, "abcdefghijklmnopqrstuvwxyz");
        if (name == 0 || !strchr(", ", item->text[name]) || strpbrk(item->text, "\r\n") ||
            strlen(item->text) > MAX_COMMAND_LENGTH)
            FSB_ERROR(section->reporter, item->location, "bad-value",
                      "each of '%s' is one line of at most %d characters, such as \"ci,500,500\"",
                      key, MAX_COMMAND_LENGTH);
        commands[i] = keep_text(setup, item->text);
    }
    return commands;
}

static void read_robot_commands(fsb_setup *setup, fsb_section *section) {
    setup->wheelly.commands = take_commands(setup, section, "configCommands");
    const fsb_doc_node *list = fsb_lookup(section->mapping, "configCommands");
    for (uint32_t i = 0; setup->wheelly.commands && i < list->count; i++)
        fsb_check_firmware_command(section->reporter, fsb_item(list, i));
}

static void read_common_keys(fsb_setup *setup, fsb_section *section, const char *retry_key) {
    fsmbot_wheelly_config *link = &setup->wheelly;
    fsb_take_time(section, retry_key, 1, &link->retry_ms);
    fsb_take_time(section, "configureTimeout", 1, &link->reply_ms);
    fsb_take_time(section, "watchDogTimeout", 1, &link->silence_ms);
}

void fsb_read_tcp_link(fsb_setup *setup, fsb_section *section) {
    fsmbot_wheelly_config *link = &setup->wheelly;
    int64_t unused; // The watchdog looks at every step.
    read_common_keys(setup, section, "connectionRetryInterval");
    link->host = take_text(setup, section, "robotHost");
    // The file still describes a body, which is all that the emulator needs.
    if (!link->host)
        FSB_WARN(section->reporter, section->location, "missing-key",
                 "the robot cannot be reached without 'robotHost'");
    link->camera_host = take_text(setup, section, "cameraHost");
    read_robot_commands(setup, section);
    fsb_take_count(section, "robotPort", 1, UINT16_MAX, &link->port);
    fsb_take_count(section, "cameraPort", 1, UINT16_MAX, &link->camera_port);
    if (!fsb_lookup(section->mapping, "cameraHost"))
        fsb_refuse_idle_key(section, "cameraPort", "without 'cameraHost'");
    fsb_take_time(section, "readTimeout", 1, &link->read_timeout_ms);
    fsb_take_time(section, "watchDogInterval", 0, &unused);
}

static bool parse_broker_url(fsb_setup *setup, const char *url) {
    static const char *const schemes[] = {"tcp://", "mqtt://", "ssl://", "tls://", "mqtts://"};
    enum { FIRST_WITH_TLS = 2 };
    fsmbot_wheelly_config *link = &setup->wheelly;
    size_t scheme = 0;
    while (strncmp(url, schemes[scheme], strlen(schemes[scheme])) != 0)
        if (++scheme == FSB_COUNT(schemes))
            return false;
    link->use_tls = scheme >= FIRST_WITH_TLS;
    const char *host = url + strlen(schemes[scheme]);
    const bool is_bracketed = *host == '[';
    host += is_bracketed;
    const size_t length = strcspn(host, is_bracketed ? "]" : ":/ ");
    if (length == 0 || strchr(url, '@') || (is_bracketed && host[length] != ']'))
        return false;
    link->host = keep(setup, fsb_copy_text(&setup->env, host, length));
    const char *rest = host + length + is_bracketed;
    if (*rest == ':') {
        char *end;
        const long port = strtol(rest + 1, &end, 10);
        if (port < 1 || port > UINT16_MAX)
            return false;
        link->port = (int32_t)port;
        rest = end;
    }
    return rest[*rest == '/'] == '\0';
}

static void read_broker(fsb_setup *setup, fsb_section *section) {
    fsmbot_wheelly_config *link = &setup->wheelly;
    const fsb_doc_node *url = take_given(section, "brokerUrl");
    link->host = "localhost";
    // The value is not quoted, since it may hold a password.
    if (url && !parse_broker_url(setup, url->text))
        FSB_ERROR(section->reporter, url->location, "bad-value",
                  "'brokerUrl' must be tcp://HOST[:PORT] or ssl://HOST[:PORT]; the user and the "
                  "password have keys of their own");
    link->client_id = take_credential(setup, section, "clientId");
    link->user = take_credential(setup, section, "user");
    link->password = take_credential(setup, section, "password");
    if (link->password && !link->user)
        fsb_refuse_idle_key(section, "password", "without 'user'");
    link->ca_file = take_path(setup, section, "caFile");
    link->cert_file = take_path(setup, section, "certFile");
    link->key_file = take_path(setup, section, "keyFile");
    if (!link->use_tls && (link->ca_file || link->cert_file))
        FSB_ERROR(section->reporter, url ? url->location : section->location, "bad-value",
                  "a certificate is given, so 'brokerUrl' must begin with ssl://");
    if (link->cert_file || link->key_file)
        fsb_require(section, (const char *const[]){"certFile", "keyFile", NULL});
}

// One entry of `config` as a `cf` command.
static const char *settings_command(fsb_setup *setup, const fsb_doc_node *entry) {
    fsb_reporter *reporter = &setup->loader->reporter;
    fsb_section settings = fsb_section_open(reporter, entry, "config");
    char command[2 * MAX_COMMAND_LENGTH] = "cf,{";
    size_t length = strlen(command);
    for (uint32_t i = 0; settings.mapping && i < entry->count && length < MAX_COMMAND_LENGTH; i++) {
        const fsb_doc_node *key = fsb_key(entry, i);
        const int32_t value = fsb_take_firmware_setting(&settings, key);
        if (strpbrk(key->text, "\"\\\r\n") || strlen(key->text) > 64)
            FSB_ERROR(reporter, key->location, "bad-value", "'%.60s' cannot name a setting",
                      key->text);
        length += (size_t)snprintf(command + length, sizeof command - length, "%s\"%.64s\":%d",
                                   i ? "," : "", key->text, (int)value);
    }
    if (length >= MAX_COMMAND_LENGTH)
        FSB_ERROR(reporter, entry->location, "limit",
                  "this entry of 'config' is too long for one message; split it in two");
    command[length] = '}';
    return keep_text(setup, command);
}

// The robot's own reader has reported any value that is wrong.
static double number_or(const fsb_section *section, const char *key, double fallback) {
    fsb_reporter quiet = {0};
    fsb_section again = fsb_section_open(&quiet, section->mapping, "");
    fsb_take_number(&again, key, 0, 1e9, &fallback);
    return fallback;
}

static void read_v1_settings(fsb_setup *setup, fsb_section *section) {
    fsmbot_wheelly_config *link = &setup->wheelly;
    const fsb_doc_node *entries = fsb_take_list(section, "config");
    const char **commands = keep_list(setup, 2 + (size_t)(entries ? entries->count : 0));
    if (!commands)
        return;
    const double tolerance = number_or(section, "directionRange", FSB_USUAL_DIRECTION_RANGE);
    const double head = setup->robot.head_limit / FSB_DEGREE;
    link->heading_tolerance = fsb_max(tolerance * FSB_DEGREE, FSMBOT_ZERO);
    link->halt_distance = fsb_max(number_or(section, "targetRange", 0.1), FSMBOT_ZERO);
    link->slowing_distance = fsb_max(number_or(section, "decelerateDistance", 0.4), FSMBOT_ZERO);
    char command[2 * MAX_COMMAND_LENGTH];
    snprintf(
        command, sizeof command,
        "cf,{\"minRotRange\":%.0f,\"maxRotRange\":%.0f,\"maxRotPps\":%.0f,\"maxSpeed\":%.0f,"
        "\"haltDistance\":%.0f,\"decelerateDistance\":%.0f}",
        tolerance, number_or(section, "maxRotRange", FSB_USUAL_ROTATION_RANGE),
        number_or(section, "maxRotPps", number_or(section, "maxAngularSpeed", FSB_MAX_TURN_PPS)),
        setup->robot.max_speed / FSB_PULSE, link->halt_distance / FSB_PULSE,
        link->slowing_distance / FSB_PULSE);
    commands[0] = keep_text(setup, command);
    snprintf(command, sizeof command,
             "cf,{\"minHeadDir\":%d,\"maxHeadDir\":%d,\"sendInterval\":%.0f,\"scanInterval\":%.0f}",
             -(int)(head + 0.5), (int)(head + 0.5), (double)setup->sim.odometry_interval_ms,
             (double)setup->sim.range_interval_ms);
    commands[1] = keep_text(setup, command);
    for (uint32_t i = 0; entries && i < entries->count; i++)
        commands[2 + i] = settings_command(setup, fsb_item(entries, i));
    link->commands = commands;
}

void fsb_read_mqtt_link(fsb_setup *setup, fsb_section *section) {
    fsmbot_wheelly_config *link = &setup->wheelly;
    fsb_require(section, (const char *const[]){"robotId", NULL});
    read_common_keys(setup, section, "retryInterval");
    read_broker(setup, section);
    link->robot_id = take_device(setup, section, "robotId");
    link->qr_id = take_device(setup, section, "qrDeviceId");
    link->camera_id = take_device(setup, section, "cameraId");
    link->camera_commands = take_commands(setup, section, "cameraConfigCommands");
    if (!fsb_lookup(section->mapping, "cameraId"))
        fsb_refuse_idle_key(section, "cameraConfigCommands", "without 'cameraId'");
    fsb_take_time(section, "cameraInterval", 1, &link->camera_ms);
    fsb_take_time(section, "cameraTimeout", 1, &link->camera_timeout_ms);

    const char *slash = link->robot_id ? strrchr(link->robot_id, '/') : NULL;
    const char *version = slash ? slash + 1 : link->robot_id;
    if (version && strcmp(version, "v0") == 0) {
        read_robot_commands(setup, section);
        fsb_refuse_keys(section, (const char *const[]){"config", NULL},
                        "v0 firmware takes 'configCommands'");
    } else if (version && strcmp(version, "v1") == 0) {
        read_v1_settings(setup, section);
        fsb_refuse_keys(section, (const char *const[]){"configCommands", NULL},
                        "v1 firmware takes 'config'");
    } else {
        fsb_accept(section, (const char *const[]){"configCommands", "config", NULL});
        if (version)
            FSB_ERROR(section->reporter, fsb_lookup(section->mapping, "robotId")->location,
                      "unknown-protocol",
                      "unknown protocol version '%.60s'; 'robotId' must end in /v0 or /v1",
                      version);
    }
}
