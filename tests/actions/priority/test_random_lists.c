// Random lists under random signals: one leaf runs at a time, and none that the checker calls
// shadowed ever does.
#include "stage.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { STEPS = 150 };

static uint64_t generator;
static char text[1 << 16];
static size_t length;
static int leaves;

static int draw(int count) {
    return (int)random_between(&generator, 0, count);
}

__attribute__((format(printf, 1, 2))) static void put(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    length += (size_t)vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
}

static void put_condition(int depth) {
    const int kind = depth == 0 ? 3 + draw(4) : draw(7);
    put("{%s", draw(6) == 0 ? draw(2) ? "holdTime_ms: 100, " : "holdTime_ms: 200, " : "");
    if (kind < 3) {
        put("conditionType: %s, conditions: [", (const char *[]){"Not", "And", "Or"}[kind]);
        for (int i = 0; i <= (kind > 0); i++) {
            put_condition(depth - 1);
            put(",");
        }
        put("]");
    } else {
        put("conditionType: Signal, signal: %c", draw(4) ? 'a' : 'b');
        if (kind < 6)
            put(", %s: %d", (const char *[]){"above", "below", "equals"}[kind - 3], draw(4));
        if (kind < 5 && draw(3) == 0)
            put(", hysteresis: %d", 1 + draw(2));
    }
    put("}");
}

static void put_behaviour(int depth, bool is_top) {
    static const char *const classes[] = {"DispatcherStrictPriority", "DispatcherQueue",
                                          "DispatcherRandom", "Sequence"};
    put("{");
    for (int i = 0; i < 2 && !is_top; i++)
        if (i == 0 ? draw(10) > 0 : draw(4) == 0) {
            put(i == 0 ? "wantsToBeActivatedCondition: " : "cancelCondition: ");
            put_condition(2);
            put(", ");
        }
    put("%s", !is_top && draw(8) == 0 ? "cooldown_ms: 300, " : "");
    if (depth == 0 || (!is_top && draw(2))) {
        put("behaviorID: L%02d, behaviorClass: Act, steps: %d}", leaves++, 1 + draw(4));
        return;
    }
    put("behaviorClass: %s, behaviors: [", classes[is_top ? 0 : draw(4)]);
    for (int i = 2 + draw(2); i > 0; i--) {
        put_behaviour(depth - 1, false);
        put(",");
    }
    put("]}");
}

static void follow(const char *events, char running[4], const char *warnings) {
    for (const char *name = events; (name = strchr(name, 'L')) != NULL; name++) {
        const bool starts = name > events && name[-1] == '+';
        char claim[32];
        snprintf(claim, sizeof claim, "'%.3s' can never start", name);
        REQUIRE(starts ? !running[0] : strncmp(running, name, 3) == 0, "%s in %s", events, text);
        REQUIRE(!strstr(warnings, claim), "%s, but did in %s", claim, text);
        snprintf(running, 4, "%.3s", starts ? name : "");
    }
}

static double any_level(void) {
    return draw(12) == 0 ? NAN : (draw(13) - 3) / 2.0;
}

TEST(random_lists_run_one_leaf_at_a_time_and_never_a_shadowed_one) {
    const int lists = 120 * seeds(5);
    int warned = 0;
    for (int list = 0; list < lists; list++) {
        char running[4] = "";
        spy checker;
        fsmbot_behaviour *checked;
        generator = (uint64_t)list;
        length = 0;
        leaves = 0;
        put_behaviour(2, true);
        spy_init(&checker);
        const fsmbot_load_options options = {.size = sizeof options,
                                             .env = &checker.env,
                                             .actions =
                                                 (const fsmbot_action *[]){&act_action, NULL}};
        ASSERT_OK(fsmbot_behaviour_load_text(text, length, "", &options, &checked, NULL));
        fsmbot_behaviour_free(checked);
        warned += strstr(checker.log, "shadowed") != NULL;
        stage_start(text);
        const long allocations = on_stage.bench.spy.allocations;
        for (int step = 0; step < STEPS; step++) {
            on_stage.a = draw(2) ? on_stage.a : any_level();
            on_stage.b = draw(2) ? on_stage.b : any_level();
            follow(stage_step(), running, checker.log);
        }
        REQUIRE(on_stage.bench.spy.allocations == allocations, "a step allocated");
        stage_free();
    }
    ck_assert_int_gt(warned, lists / 5);
    ck_assert_int_lt(warned, lists * 4 / 5);
}
