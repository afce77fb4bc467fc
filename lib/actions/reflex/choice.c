// ChoosePlan runs one Plan after another. It picks by mood, comfort and chance, and learns what
// each plan does for comfort.
#include "actions/reflex/nodes.h"

#include "base/archive.h"
#include "base/maths.h"

enum { COMFORT, MOOD, COMFORT_WEIGHT, CHANCE, LEARNING_RATE };

static const fsmbot_port chooser_ports[] = {
    FSB_COMFORT_PORT,
    FSB_MOOD_PORT,
    FSB_QUANTITY("comfortWeight", "2", 0, 1e9),
    FSB_QUANTITY("chance", "0.25", 0, 1e9),
    FSB_QUANTITY("learningRate", "0.2", 0, 1),
};

enum {
    VALUE = FSB_PLAN_VALUE_PORT,
    RUNS = FSB_PLAN_RUNS_PORT,
    SCORE,
    WEIGHT,
    MOOD_AFFINITY,
    COOLDOWN
};

static const fsmbot_port plan_ports[] = {
    FSB_CHANGING("value", "0", -1, 1),
    FSB_CHANGING("runs", "0", 0, 1e15),
    FSB_OUTPUT("score", FSMBOT_NUMBER),
    FSB_CHANGING("weight", "0", -1e9, 1e9),
    FSB_QUANTITY("moodAffinity", "0", -1e9, 1e9),
    FSB_MILLISECONDS("cooldown_ms", "0"),
};

typedef struct chooser {
    uint64_t random; // Kept between entries.
    bool has_plan;
    uint32_t plan;
    double comfort_before;
} chooser;

// A Plan's state is the time at which it may next be chosen.
static int64_t *rested_ms(const fsmbot_context *context) {
    return fsb_node_state(context, context->node);
}

static bool is_available(fsmbot_context *context) {
    if (context->now_ms < *rested_ms(context)) {
        fsmbot_context_wake_at(context, *rested_ms(context));
        return false;
    }
    const uint32_t last = context->node->child_count - 1;
    return (last == 0 || fsb_child_holds(context, context->node, 0)) &&
           fsb_is_child_willing(context, context->node, last);
}

static void choose(fsmbot_context *context, chooser *c) {
    const fsb_node *self = context->node;
    const double mood = fsb_bounded(context, MOOD, -1, 1);
    const double need =
        fsmbot_context_number(context, COMFORT_WEIGHT) * (1 - fsb_bounded(context, COMFORT, 0, 1));
    const double chance = fsmbot_context_number(context, CHANCE);
    double highest = -HUGE_VAL;
    for (uint32_t child = 0; child < self->child_count; child++) {
        context->node = fsb_child(context, self, child);
        if (!is_available(context)) {
            fsmbot_context_set(context, SCORE, fsmbot_unset());
            continue;
        }
        const double score = fsmbot_context_number(context, WEIGHT) +
                             fsmbot_context_number(context, MOOD_AFFINITY) * mood +
                             fsmbot_context_number(context, VALUE) * need +
                             fsb_uniform(&c->random) * chance;
        fsmbot_context_set_number(context, SCORE, score);
        if (score > highest) {
            highest = score;
            c->plan = child;
            c->has_plan = true;
        }
    }
    context->node = self;
    c->comfort_before = fsb_bounded(context, COMFORT, 0, 1);
}

static void conclude(fsmbot_context *context, chooser *c, int32_t status) {
    const fsb_node *self = context->node;
    const double gain = fsb_bounded(context, COMFORT, 0, 1) - c->comfort_before;
    const double rate = fsmbot_context_number(context, LEARNING_RATE);
    fsb_reset_child(context, self, c->plan);
    c->has_plan = false;
    context->node = fsb_child(context, self, c->plan);
    *rested_ms(context) = context->now_ms + (int64_t)fsmbot_context_number(context, COOLDOWN);
    if (status != FSMBOT_SKIPPED) {
        const double value = fsmbot_context_number(context, VALUE);
        fsmbot_context_set_number(context, VALUE, fsb_clamp(value + rate * (gain - value), -1, 1));
        fsmbot_context_set_number(
            context, RUNS, fsb_min(fsmbot_context_number(context, RUNS) + 1, plan_ports[RUNS].max));
    }
    context->node = self;
}

static int32_t step_chooser(fsmbot_context *context, void *state) {
    chooser *c = state;
    if (!c->has_plan) {
        choose(context, c);
        return c->has_plan ? fsb_yield(context) : FSMBOT_RUNNING;
    }
    const int32_t status = fsb_tick_child(context, context->node, c->plan);
    if (status == FSMBOT_RUNNING)
        return status;
    conclude(context, c, status);
    return fsb_yield(context);
}

static void init_chooser(fsmbot_context *context, void *state) {
    ((chooser *)state)->random = fsb_first_random(context);
}

static void persist_chooser(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    chooser *c = state;
    fsb_archive_word(archive, "random", &c->random);
    fsmbot_archive_flag(archive, "hasPlan", &c->has_plan);
    FSB_ARCHIVE_INTEGER(archive, "plan", c->plan, 0, (int64_t)context->node->child_count - 1);
    fsb_archive_measure(archive, "comfortBefore", &c->comfort_before);
}

static void check_chooser(fsmbot_builder *builder) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_node *self = fsb_open_node(builder);
    for (uint32_t child = 0; child < self->child_count; child++) {
        const fsb_node *node =
            &behaviour->nodes.items[behaviour->links.items[self->detail + child]];
        if (node->action != FSB_PLAN && node->action != &fsb_unknown_action)
            FSB_ERROR(&builder->reporter, node->location, "bad-children",
                      "each child of ChoosePlan must be a Plan; put this %s inside one",
                      node->action->name);
    }
    fsb_preset_feeling(builder, COMFORT, FSB_FIRST_COMFORT, 0);
    fsb_preset_feeling(builder, MOOD, 0, -1);
}

static int32_t step_plan(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_tick_child(context, context->node, context->node->child_count - 1);
}

static void persist_plan(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    fsmbot_archive_time(archive, "restedMs", state);
}

static void check_plan(fsmbot_builder *builder) {
    fsb_require_parent(builder, FSB_CHOOSE_PLAN);
    for (size_t port = VALUE; port <= WEIGHT; port++)
        fsb_publish_port(builder, port);
    fsb_preset_port(builder, VALUE, fsmbot_number(0));
    fsb_preset_port(builder, RUNS, fsmbot_number(0));
}

const fsb_node_type fsb_choice_nodes[] = {
    {.action = {FSB_NODE("ChoosePlan", FSMBOT_KIND_CONTROL, 0, step_chooser),
                FSB_PORTS(chooser_ports), .state_size = sizeof(chooser),
                .kept_size = sizeof(uint64_t), .init = init_chooser, .persist = persist_chooser},
     .check = check_chooser},
    {.action = {FSB_NODE("Plan", FSMBOT_KIND_CONTROL, 0, step_plan), FSB_PORTS(plan_ports),
                FSB_KEPT(int64_t), .persist = persist_plan},
     .max_children = 2,
     .check = check_plan},
    FSB_LAST_NODE};
