// Lays surfels on a surfel map.
//
// The fine way is point-to-line ICP: each surfel is paired with the nearest on the map, and
// Gauss-Newton steps shorten their distances along the normals. Pairs that lie far apart lose their
// weight, the sooner the further the match has come. It finds the answer from about 0.3 m away. The
// coarse way, for anything further, is to draw the map as scores for localization/search.h.
#ifndef FSB_MATCHING_H
#define FSB_MATCHING_H

#include "localization/matrix.h"
#include "localization/slam/surfels.h"

typedef struct fsb_match {
    fsmbot_pose pose;
    // The inverse of its covariance, from the surfels alone, along the map's axes. It is about 0
    // in a direction in which the walls allow a slide, as along a bare corridor.
    fsb_matrix information;
    double fit;    // The share of the surfels that lie on the map.
    double weight; // Of those.
    int64_t work;
} fsb_match;

// `trust` is the information of the guess. Of more than FSB_MAX_SCAN_SURFELS it uses a sample.
fsb_match fsb_match_surfels(const fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                            fsmbot_pose guess, fsb_matrix trust);

// The share of the surfels that fit, among those that face the direction in which fewest do. Any
// stretch of a corridor fits another by its side walls, but not by its door frames.
double fsb_worst_fit(const fsb_surfel_map *map, const fsb_surfel *surfels, uint32_t count,
                     fsmbot_pose pose);

// The weight of the surfels that hold a match against being moved that way.
double fsb_support(const fsb_match *match, fsmbot_pose way);

#define FSB_SCORE_CELL 0.1

// Draws the surfels, which are given in the frame of `pose`, on the lowest level of a pyramid.
void fsb_draw_scores(fsb_pyramid *pyramid, const fsb_surfel *surfels, uint32_t count,
                     fsmbot_pose pose);

// Picks at most `most` surfels within `reach`, evenly, as probes for a search.
uint32_t fsb_sample_surfels(const fsb_surfel *surfels, uint32_t count, double reach,
                            fsb_vector *probes, uint32_t most);

#endif
