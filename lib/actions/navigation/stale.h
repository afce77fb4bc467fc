// Which obstacles to doubt when the map shows no way. People walk on and doors open, but the map
// learns of that only where the robot looks, and it does not look where it sees no way.
#ifndef FSB_STALE_H
#define FSB_STALE_H

#include "actions/common/driving.h"

// Points of a track that are farther apart than this were not joined by a drive.
#define FSB_LONGEST_STRIDE 1.5

// Forgets the obstacles that readings have put where there is known to be floor: on the floor of a
// given map, and across the track that SLAM has kept.
void fsb_forget_movable_obstacles(fsmbot_context *context);

// Forgets what lies across a way which the robot has driven, or means to try.
void fsb_forget_obstacles_across(fsmbot_context *context, fsmbot_point from, fsmbot_point to);

// Puts back what the lidars see at this moment.
void fsb_recall_seen_obstacles(fsmbot_context *context);

// Forgets all that readings have put within `reach` of the robot, which will soon see that again.
void fsb_forget_near_obstacles(fsmbot_context *context, double reach);

#endif
