// The tables of the simulator's settings and of its home, and those of the items of their lists.
//
// Robot files give the keys of the group "simulation". The other groups are mappings of a scenario
// file, and what they give replaces the robot file's.
#ifndef FSB_SIM_SETTINGS_H
#define FSB_SIM_SETTINGS_H

#include "base/fields.h"

#include <fsmbot/sim.h>

// A host whose clock leaps does not wait while all the time between is simulated.
enum { FSB_MAX_STEPS_A_POLL = 100000 };

// Of people, and of doors. Every beam of a lidar is tried on each.
enum { FSB_MAX_MOVERS = 100 };

extern const fsb_field_table fsb_sim_fields, fsb_home_fields, fsb_person_fields;

#define FSB_MAX_WHEEL_ERROR 0.5

#endif
