// SLAM believes the start that it is given on a saved map. If that is wrong it draws a second
// building across the first. This keeps a sample of the scans, and tests them against the saved map
// before the result may replace a file.
#ifndef MAP_FIT_H
#define MAP_FIT_H

#include "common/options.h"

typedef struct map_fit {
    const fsmbot_scanner *scanners; // The owner sets this, and leaves the rest zero.
    struct scan_sample *samples;
    size_t count;
    int64_t turns;
    int halvings;    // Every 2^halvings turns give one sample.
    bool is_waiting; // samples[count] lacks only its place.
} map_fit;

// Call the first with each scan, and the second once SLAM has taken it.
void sample_scan(map_fit *fit, const fsmbot_scan *scan);
void place_sample(map_fit *fit, const fsmbot_slam *slam);

// False, after a warning that names `path`, if too many of the beams contradict `saved`.
bool fits_map(const map_fit *fit, const fsmbot_slam *slam, const fsmbot_radar_map *saved,
              const char *path);
// For a map that does not fit: false, after saying so, if it would replace a file.
bool may_save_misfit(const char *path, bool may_overwrite);

void close_map_fit(map_fit *fit);

#endif
