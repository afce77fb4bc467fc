// A priority list on a robot whose signals a to d the test sets, with a log of what its leaves do.
#ifndef STAGE_H
#define STAGE_H

#include "bench_robot.h"

typedef struct stage {
    bench_robot bench;
    double a, b, c, d; // NAN: it has no value yet.
    char events[256];
} stage;

extern stage on_stage;

// `Act`, with the ports `steps` (it ends in that one; by default never) and `fails`. It logs
// "+name" as it is entered, "-name" as it is halted and "name." as it ends.
extern const fsmbot_action act_action;

void stage_start(const char *list);
// Takes a step 100 ms after the last, and returns what was logged in it. A cue is logged as
// "!name".
const char *stage_step(void);
void stage_free(void);

#define ASSERT_STEP(expected)                                                                      \
    do {                                                                                           \
        const char *logged = stage_step();                                                         \
        ck_assert_str_eq(logged, expected);                                                        \
    } while (0)

#define SIGNAL(name, more) "{conditionType: Signal, signal: " #name ", " more "}"
#define WHEN(condition) "wantsToBeActivatedCondition: " condition
#define UNTIL(condition) "cancelCondition: " condition
#define ACT(name, more) "{behaviorID: " #name ", behaviorClass: Act, " more "}"
#define LIST(class, more, children)                                                                \
    "{behaviorClass: Dispatcher" #class ", behaviors: [" children "], " more "}"

#endif
