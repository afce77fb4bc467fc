// This reports the end of a run: as text for a person, as JSON for a script, and as a picture of
// the robot's map with the true world and the track over it.
#ifndef SUMMARY_H
#define SUMMARY_H

#include "run/statistics.h"

void print_summary(const statistics *stats, double wall_time);
void print_json_summary(const statistics *stats);
void plot_run(const statistics *stats, const char *agent, FILE *file);

#endif
