// The terms that a scenario's conditions are made of. A term compares one subject, such as the true
// position or a variable, with what the file wants.
#ifndef FSB_TERMS_H
#define FSB_TERMS_H

#include "scenario/values.h"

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
    FSB_OF_KEEP_OUT_GAP,
    FSB_OF_ERRANDS, // From here to the overlap, a trial's.
    FSB_OF_ARRIVED,
    FSB_OF_FALSE_SUCCESSES,
    FSB_OF_MAPPED,
    FSB_OF_TRUE_WALLS,
    FSB_OF_SWEPT,
    FSB_OF_OVERLAP,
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

#endif
