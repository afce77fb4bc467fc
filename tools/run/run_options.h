// This is the command line of `fsmbot run`. Options that exclude each other are refused here. Those
// that depend on the kind of robot are refused by hardware.c, once the robot's file has been read.
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include "common/extensions.h"
#include "common/overrides.h"
#include "run/live_view.h"

enum { MAX_DRIVER_OPTIONS = 64 };

typedef struct run_options {
    fsmbot_setup_files files;
    fsmbot_load_options load;
    extensions *extensions;
    override_list overrides;
    const char *map, *save_map, *trace, *plot, *learning;
    const char *resume, *checkpoint, *recording;
    view_options view;
    const char *driver;
    const char *driver_options[MAX_DRIVER_OPTIONS + 1]; // Ended by NULL.
    double seconds;
    double speed; // 0 is flat out, or real time on a real robot.
    uint64_t seed;
    fsmbot_pose start;
    bool has_seed, has_start;
    bool is_silent, wants_json, may_overwrite, revises_map;
    bool extends_map, is_lost, times_steps;
} run_options;

// PROCEED, or the status to exit with. Release the options either way, after the run.
int parse_run_options(int argc, char **argv, run_options *options);
void release_run_options(run_options *options);

#endif
