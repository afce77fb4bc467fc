// A scenario's conditions, and judging them against a run.
//
// A condition holds at a moment if each of its terms does. Judging changes neither the run nor the
// simulator, and allocates nothing.
#ifndef FSB_CONDITION_H
#define FSB_CONDITION_H

#include "scenario/trial.h"

// A run after a step.
typedef struct fsb_moment {
    const fsmbot_behaviour *behaviour;
    fsmbot_run *run;
    fsmbot_sim *sim;
    const fsb_trial *trial;
    const fsb_term *terms;
    const uint32_t *namesakes; // For each node, the next with its name, or 0.
    bool *is_cued;             // For each term: its cue was played in this step.
    double *counted;      // For each term: the part of its count that earlier periods have had.
    double map_shares[2]; // FSB_OF_MAPPED and FSB_OF_TRUE_WALLS, which take long to measure.
    char last_cue[64];
} fsb_moment;

bool fsb_holds(const fsb_moment *moment, fsb_condition condition);

// Whether a variable is of a type that could never equal what the file has for it.
bool fsb_has_clash(const fsb_moment *moment, fsb_condition condition);

// Brings those of `map_shares` that the condition uses up to date.
void fsb_measure_map(fsb_moment *moment, fsb_condition condition);

// Makes the condition's counts start from 0 again.
void fsb_restart_counts(fsb_moment *moment, fsb_condition condition);

// What each term's subject is now.
void fsb_append_seen(fsb_line line, const fsb_moment *moment, fsb_condition condition);

#endif
