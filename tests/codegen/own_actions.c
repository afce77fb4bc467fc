// Actions of a host's: a plugin for `fsmbot compile`, and an object for the target.
#include <fsmbot/plugin.h>
#include <stdlib.h>
#include <string.h>

// The tests change these, as a host that has moved on would.
#ifndef TURN_PORT
#define TURN_PORT "by"
#endif
#ifndef STATE_SIZE
#define STATE_SIZE sizeof(int32_t)
#endif

static bool parse_angle(void *data, const char *text, void *item) {
    (void)data;
    char *end;
    const double turns = strtod(text, &end);
    memcpy(item, &turns, sizeof turns);
    return strcmp(end, " turns") == 0;
}

static const fsmbot_type angle = {.size = sizeof angle,
                                  .id = FSMBOT_FIRST_HOST_TYPE,
                                  .name = "an angle",
                                  .item_size = sizeof(double),
                                  .parse = parse_angle};

static int32_t step_turn(fsmbot_context *context, void *state) {
    const fsmbot_value by = fsmbot_context_get(context, 0);
    if (by.type != angle.id)
        return FSMBOT_FAILURE;
    fsmbot_context_drive(context, 6 * *(const double *)by.as.bytes, 0);
    return ++*(int32_t *)state < fsmbot_context_number(context, 1) ? FSMBOT_RUNNING
                                                                   : FSMBOT_SUCCESS;
}

static const fsmbot_port turn_ports[] = {
    {TURN_PORT, FSMBOT_FIRST_HOST_TYPE, FSMBOT_PORT_IN, NULL, 0, 0},
    {"steps", FSMBOT_NUMBER, FSMBOT_PORT_IN, "3", 0, 0}};

const fsmbot_action turn_briefly_action = {.size = sizeof(fsmbot_action),
                                           .name = "TurnBriefly",
                                           .kind = FSMBOT_KIND_LEAF,
                                           .needs = FSMBOT_NEEDS_ROBOT,
                                           .ports = turn_ports,
                                           .port_count = 2,
                                           .state_size = STATE_SIZE,
                                           .step = step_turn,
                                           .types = (const fsmbot_type *const[]){&angle, NULL},
                                           .enums = (const fsmbot_enum[]){{"LONG", 7}, {NULL, 0}}};

// Succeeds if each of its attributes is its own name.
static int32_t step_echo(fsmbot_context *context, void *state) {
    (void)state;
    size_t count = 0;
    for (const fsmbot_port *port; (port = fsmbot_context_port(context, count)); count++)
        if (strcmp(fsmbot_context_get(context, count).as.text, port->name) != 0)
            return FSMBOT_FAILURE;
    return count > 0 ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

const fsmbot_action my_echo = {.size = sizeof(fsmbot_action),
                               .name = "Echo",
                               .kind = FSMBOT_KIND_CONDITION,
                               .flags = FSMBOT_ACTION_ANY_PORTS,
                               .step = step_echo};

const fsmbot_plugin fsmbot_plugin_entry = {
    .size = sizeof(fsmbot_plugin),
    FSMBOT_PLUGIN_VERSION,
    (const fsmbot_action *const[]){&turn_briefly_action, &my_echo, NULL},
    NULL};
