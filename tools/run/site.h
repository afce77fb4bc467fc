// A site is a robot's settings and its surroundings, as the options give them: the executor's files
// or a scenario, and the map that the robot starts with. Loading one touches no hardware. It begins
// zeroed, and whatever stage it has reached, it can be closed.
#ifndef SITE_H
#define SITE_H

#include "common/map_files.h"
#include "run/robot_options.h"

#include <fsmbot/scenario.h>

typedef struct site {
    fsmbot_setup *setup; // The trial's, if there is one.
    fsmbot_scenario *cases;
    const fsmbot_scenario *scenario; // The one that was chosen.
    fsmbot_trial *trial;
    fsmbot_radar_map *starting_map;
    fsmbot_grid unwidened;    // Its file's grid, if --extend-map has given it a margin.
    fsmbot_radar_map *places; // Holds only those of --places.
    map_source map_source;    // Of the starting map.
} site;

// Each says why if it fails.

// It adds the scenario's map and places to the options. PROCEED, or the status to exit with.
int site_load(site *s, robot_options *options, const fsmbot_load_options *load);
// Completes the run's settings, once the hardware is open.
bool site_configure(const site *s, const robot_options *options);
// For the map of a run or an executive that has been made from those settings.
bool site_give_map(const site *s, fsmbot_radar_map *map);
// A part of that. The files' places replace a checkpoint's, so that a zone which is new binds.
bool site_give_places(const site *s, fsmbot_radar_map *map);
// After each step. `run` may be NULL.
bool site_note_step(const site *s, fsmbot_run *run, int64_t now_ms);

// NULL, or why a scenario's robot can do no more.
const char *site_power_failure(const site *s);

// After the run has been freed.
void site_close(site *s);

#endif
