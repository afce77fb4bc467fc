// Keeping to the wall clock until a signal asks the program to end.
#ifndef PACE_H
#define PACE_H

#include <stdbool.h>

void catch_interrupts(void);
// Ctrl-Z and Ctrl-\ become interrupts too, since they would leave a real robot's wheels turning.
void refuse_to_be_suspended(void);
bool is_interrupted(void);

// Returns early if interrupted. The time is that of wall_seconds().
void sleep_until(double wall_time);

#endif
