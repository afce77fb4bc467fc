// A frame says which turn of each lidar was the latest, in which steps it was read, and where the
// robot was. The points themselves are among the items. This finds them in the chunks of those
// steps, and places each on the map by where the robot was when it was measured.
#ifndef FSB_TURN_FINDER_H
#define FSB_TURN_FINDER_H

#include "record/frames.h"
#include "record/mcap_reader.h"

// Fills in the `scan_points` of the frame that `decoder` shows.
fsmbot_status fsb_show_turns(fsb_frame_decoder *decoder, fsb_mcap_reader *reader,
                             fsmbot_diagnostic *error);

#endif
