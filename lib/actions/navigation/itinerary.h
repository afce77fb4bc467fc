// A planned path as the robot drives it: how far it has come, and whether the map still agrees.
//
// Each leg notes the room that it had when it was planned. A leg that has lost some has met an
// obstacle which the plan did not know, and so the path is worth planning again.
#ifndef FSB_ITINERARY_H
#define FSB_ITINERARY_H

#include "actions/common/driving.h"

// Of a longer path it holds the beginning.
enum { FSB_ITINERARY_POINTS = 48 };

typedef struct fsb_itinerary {
    fsmbot_point points[FSB_ITINERARY_POINTS];
    uint8_t room[FSB_ITINERARY_POINTS]; // Of the leg that ends at each point, in steps.
    uint32_t count;                     // 0 if there is no path.
    uint32_t next;                      // The point that the robot is on its way to.
    double beyond;                      // The length of what did not fit.
    fsmbot_point end;                   // Of the whole path.
} fsb_itinerary;

// The query for a path that this robot can drive well: it keeps away from walls where it can, and
// passes a narrow gap where it must. Set `goal_tolerance` to accept a goal that is too near a wall.
fsmbot_query fsb_route_query(fsmbot_context *context, fsmbot_point start, fsmbot_point goal);

void fsb_itinerary_adopt(fsmbot_context *context, fsb_itinerary *route, const fsmbot_plan *plan);

// Notes how far the robot has come, and returns the length that is left.
double fsb_itinerary_advance(fsb_itinerary *route, fsmbot_point here);

bool fsb_itinerary_has_lost_room(fsmbot_context *context, const fsb_itinerary *route);

void fsb_persist_itinerary(fsmbot_archive *archive, fsb_itinerary *route);

#endif
