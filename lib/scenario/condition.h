// A scenario's conditions, and judging them against a run.
//
// A condition holds at a moment if each of its terms does. A term compares one subject, such as the
// true position or a variable, with what the file wants. Judging changes neither the run nor the
// simulator, and allocates nothing.
#ifndef FSB_CONDITION_H
#define FSB_CONDITION_H

#include "scenario/values.h"

#include <fsmbot/run.h>

typedef enum fsb_subject {
    // Numbers that the simulator or the run knows.
    FSB_OF_X,
    FSB_OF_Y,
    FSB_OF_YAW,
    FSB_OF_SPEED,
    FSB_OF_DISTANCE, // From here to the dockings, counts.
    FSB_OF_CONTACTS,
    FSB_OF_DOCKINGS,
    FSB_OF_POSE_ERROR,
    FSB_OF_YAW_ERROR,
    FSB_OF_UNCERTAINTY,
    FSB_OF_FALL,
    FSB_OF_LOST,
    FSB_OF_POWER_OFF,
    FSB_OF_COMMANDED_SPEED,
    FSB_OF_FRONT_BUMPER,
    FSB_OF_REAR_BUMPER,
    FSB_OF_FRONT_BLOCKED,
    FSB_OF_REAR_BLOCKED,
    FSB_MEASURE_COUNT,

    FSB_OF_POSITION = FSB_MEASURE_COUNT,
    FSB_OF_STATE,
    FSB_OF_OUTCOME,
    FSB_OF_CUE,
    FSB_OF_SIGNAL,
    FSB_OF_VARIABLE
} fsb_subject;

// Their keys in a file.
extern const char *const fsb_measure_names[FSB_MEASURE_COUNT];

// By status, from FSMBOT_RUNNING up.
extern const char *const fsb_outcome_names[4];

typedef struct fsb_term {
    fsb_subject subject;
    const char *name;
    fsmbot_value wanted;
    double min, max; // Of a number; `max` also bounds the distance from a wanted point.
    uint32_t node;   // The first so named, of a state.
} fsb_term;

// A stretch of the scenario's terms.
typedef struct fsb_condition {
    uint32_t first, count;
} fsb_condition;

// A run after a step.
typedef struct fsb_moment {
    const fsmbot_behaviour *behaviour;
    fsmbot_run *run;
    fsmbot_sim *sim;
    const fsb_term *terms;
    const uint32_t *namesakes; // For each node, the next with its name, or 0.
    bool *is_cued;             // For each term: its cue was played in this step.
    double *counted; // For each term: the part of its count that earlier periods have had.
    char last_cue[64];
} fsb_moment;

bool fsb_holds(const fsb_moment *moment, fsb_condition condition);

// Whether a variable is of a type that could never equal what the file has for it.
bool fsb_has_clash(const fsb_moment *moment, fsb_condition condition);

// Makes the condition's counts start from 0 again.
void fsb_restart_counts(fsb_moment *moment, fsb_condition condition);

// What each term's subject is now.
void fsb_append_seen(fsb_line line, const fsb_moment *moment, fsb_condition condition);

#endif
