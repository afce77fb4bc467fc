// A plugin with one leaf, Creep, which drives straight ahead. Each tick does a little and returns.
//
//     cc -shared -fPIC creep_plugin.c $(pkg-config --cflags --libs fsmbot) -lm -o creep.so
//     fsmbot objective --plugin creep.so --library library "Creep Forward" --set distance=0.4
#include <fsmbot/plugin.h>
#include <math.h>

enum { DISTANCE, SPEED, PORT_COUNT };

static const fsmbot_port ports[] = {
    [DISTANCE] = {"distance", FSMBOT_NUMBER, FSMBOT_PORT_IN | FSMBOT_PORT_REQUIRED, NULL, 0, 100},
    [SPEED] = {"speed", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.1", 0.001, 1}};

static void enter(fsmbot_context *context, void *state) {
    *(fsmbot_pose *)state = fsmbot_context_senses(context)->pose;
}

static int32_t step(fsmbot_context *context, void *state) {
    const fsmbot_pose *start = state;
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    if (senses->contacts & FSMBOT_FRONT_BLOCKED)
        return FSMBOT_FAILURE;
    if (hypot(senses->pose.x - start->x, senses->pose.y - start->y) >=
        fsmbot_context_number(context, DISTANCE))
        return FSMBOT_SUCCESS;
    fsmbot_context_drive(context, start->yaw, fsmbot_context_number(context, SPEED));
    return FSMBOT_RUNNING;
}

// With this, `fsmbot run --checkpoint` can save the leaf halfway.
static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsmbot_archive_pose(archive, "start", state);
}

static const fsmbot_action creep = {.size = sizeof creep,
                                    .name = "Creep",
                                    .kind = FSMBOT_KIND_LEAF,
                                    .ports = ports,
                                    .port_count = PORT_COUNT,
                                    .state_size = sizeof(fsmbot_pose),
                                    .persist = persist,
                                    .needs = FSMBOT_NEEDS_ROBOT,
                                    .enter = enter,
                                    .step = step};

static const fsmbot_action *const actions[] = {&creep, NULL};

const fsmbot_plugin fsmbot_plugin_entry = {
    .size = sizeof(fsmbot_plugin), .version = FSMBOT_PLUGIN_VERSION, .actions = actions};
