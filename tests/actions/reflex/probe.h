// Leaves that write down what happens to them, on a robot on the bench.
#ifndef PROBE_H
#define PROBE_H

#include "bench_robot.h"

extern bench_robot bench;

// Runs `body`, the XML of a tree, in which two more leaves are known. <Pulse name='x'/> holds in a
// step that names it. A <Probe> ends in its step number `steps`, and commands only as it is
// entered.
void start_tree(const char *body);
fsmbot_behaviour *load_tree(const char *body);
// The first error of `body`, as "text [code]".
const char *error_of(const char *body);

// Takes a step with the pulses so named, and returns its events: "+a" for an entry, "a" for a
// step, "<a" for a suspension, ">a" for a resumption and "!a" for a halt.
const char *events_with(const char *pulses);
#define ASSERT_STEP(pulses, expected) ck_assert_str_eq(events_with(pulses), expected)

void take_steps(int count);
void set_variable(const char *name, fsmbot_value value);
double number_of(const char *name);
bool is_active(const char *name);

#endif
