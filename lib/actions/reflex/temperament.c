// Temperament: while its child runs, comfort fades to a resting level, and mood follows comfort
// slowly, with whims of its own.
#include "actions/reflex/nodes.h"

#include "base/archive.h"
#include "base/maths.h"

enum { COMFORT, MOOD, RESTING_COMFORT, COMFORT_TIME, MOOD_TIME, WHIM };

static const fsmbot_port ports[] = {
    FSB_COMFORT_PORT,
    FSB_MOOD_PORT,
    FSB_QUANTITY("restingComfort", "0.5", 0, 1),
    FSB_QUANTITY("comfortTime_ms", "300000", 1, 1e15),
    FSB_QUANTITY("moodTime_ms", "300000", 1, 1e15),
    FSB_QUANTITY("whim", "0.3", 0, 1),
};

// Feelings move at this pace, so that the host's rate of steps does not decide them.
enum { BEAT_MS = 1000 };

typedef struct temperament {
    uint64_t random; // Kept between entries.
    int64_t updated_ms;
} temperament;

static void init(fsmbot_context *context, void *state) {
    ((temperament *)state)->random = fsb_first_random(context);
}

static void enter(fsmbot_context *context, void *state) {
    ((temperament *)state)->updated_ms = context->now_ms;
}

// Mood is an Ornstein-Uhlenbeck process, whose standard deviation is `whim`.
static void drift(fsmbot_context *context, temperament *t, double elapsed_ms) {
    const double comfort = fsb_bounded(context, COMFORT, 0, 1),
                 resting = fsmbot_context_number(context, RESTING_COMFORT);
    const double comfort_kept = fsb_exp(-elapsed_ms / fsmbot_context_number(context, COMFORT_TIME)),
                 mood_kept = fsb_exp(-elapsed_ms / fsmbot_context_number(context, MOOD_TIME));
    const double aim = 2 * comfort - 1;
    const double whim = fsmbot_context_number(context, WHIM) *
                        sqrt(fsb_max(1 - mood_kept * mood_kept, 0)) * fsb_gaussian(&t->random);
    const double mood = aim + (fsb_bounded(context, MOOD, -1, 1) - aim) * mood_kept + whim;
    fsmbot_context_set_number(context, COMFORT, resting + (comfort - resting) * comfort_kept);
    fsmbot_context_set_number(context, MOOD, fsb_clamp(mood, -1, 1));
}

static int32_t step(fsmbot_context *context, void *state) {
    temperament *t = state;
    const int64_t elapsed_ms = (context->now_ms - t->updated_ms) / BEAT_MS * BEAT_MS;
    if (elapsed_ms > 0) {
        t->updated_ms += elapsed_ms;
        drift(context, t, (double)elapsed_ms);
    }
    return fsb_tick_only_child(context);
}

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    temperament *t = state;
    fsb_archive_word(archive, "random", &t->random);
    fsmbot_archive_time(archive, "updatedMs", &t->updated_ms);
}

static void check(fsmbot_builder *builder) {
    fsb_preset_feeling(builder, COMFORT, FSB_FIRST_COMFORT, 0);
    fsb_preset_feeling(builder, MOOD, 0, -1);
}

const fsb_node_type fsb_temperament_nodes[] = {
    {.action = {FSB_NODE("Temperament", FSMBOT_KIND_DECORATOR, 0, step), FSB_PORTS(ports),
                .state_size = sizeof(temperament), .kept_size = sizeof(uint64_t), .init = init,
                .enter = enter, .persist = persist},
     .check = check},
    FSB_LAST_NODE};
