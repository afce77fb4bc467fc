// The picture of a maze and of the runs through it.
#ifndef PLOT_MAZE_H
#define PLOT_MAZE_H

#include "maze/trial.h"

// `failure` is NULL if the maze was solved.
void plot_maze(const contest *c, const trial *first, const trial *second, const char *failure,
               FILE *file);

#endif
