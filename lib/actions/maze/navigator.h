// The navigator drives from cell to cell along the left edge of the lines. It finds the lines that
// leave a cell by turning on the spot, which draws the sensor across each of them.
//
// Every sighting of a line corrects the locator, a Kalman filter, and the robot steers by that
// filter and not by the reading. The navigator makes one manoeuvre at a time, and takes an order
// only while it stands.
#ifndef FSB_NAVIGATOR_H
#define FSB_NAVIGATOR_H

#include "actions/maze/line_robot.h"
#include "actions/maze/maze_graph.h"
#include "localization/line_locator.h"

typedef enum fsb_manoeuvre {
    FSB_STANDING,
    FSB_SCANNING,      // A full turn.
    FSB_SQUARING,      // After a scan too far from the centre: faces along the line...
    FSB_CENTRING,      // ...and moves there, to scan again.
    FSB_TURNING_ASIDE, // After losing the line: turns aside, to seek it.
    FSB_SEEKING,       // Turns until the sensor has crossed the line to take.
    FSB_FACING,        // Puts the sensor on that line's edge.
    FSB_DRIVING
} fsb_manoeuvre;

// The sensor's passage across lines while the robot turns.
typedef struct fsb_crossing {
    double angle_left;
    bool has_seen_floor;
    bool is_on_line;
    fsmbot_point first, last; // Where it has been on this one.
} fsb_crossing;

typedef struct fsb_navigator {
    fsb_locator locator;
    fsb_manoeuvre manoeuvre;
    fsmbot_point centre; // Of the cell that it is at, or is driving to.
    fsb_way way;         // By which it comes there.
    fsb_leg next;        // Has no cells once it is begun.
    fsb_crossing sweep;
    double blind_travel;
    uint32_t retries;

    bool has_scanned;
    uint8_t exits; // By the scan: a bit for each way.
    bool has_seen_goal;
} fsb_navigator;

void fsb_navigator_begin(fsb_navigator *navigator);

// Each order is for a navigator that stands.
void fsb_navigator_scan(fsb_navigator *navigator, fsb_line_robot *robot);
void fsb_navigator_drive(fsb_navigator *navigator, fsb_line_robot *robot, fsb_leg leg);

// FSB_THERE while it stands.
fsb_line_progress fsb_navigator_step(fsb_navigator *navigator, fsb_line_robot *robot);

void fsb_persist_navigator(fsmbot_archive *archive, const char *name, fsb_navigator *navigator);

#endif
