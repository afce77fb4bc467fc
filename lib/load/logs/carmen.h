// The messages of a CARMEN log, of which each line holds one.
//
// A message is its name, its fields, and then a time, a host's name and the logger's time. Every
// field of a scan is checked, so a line that has lost or gained one is never read askew. The fields
// of other messages are not looked at, but for a few parameters.
#ifndef FSB_CARMEN_H
#define FSB_CARMEN_H

#include "load/logs/lines.h"

#include <fsmbot/scan.h>

enum { FSB_MAX_LOGGED_BEAMS = 1 << 16 };

// The scans come first, in the order in which they are preferred: the front laser before the rear
// one, and a message that states its angles before the older one that does not.
typedef enum fsb_carmen_kind {
    FSB_ROBOTLASER0,
    FSB_ROBOTLASER1,
    FSB_FLASER,
    FSB_ROBOTLASER2,
    FSB_RLASER,
    FSB_CARMEN_SCAN_KINDS,
    FSB_CARMEN_PARAM = FSB_CARMEN_SCAN_KINDS,
    FSB_CARMEN_OTHER, // Also a comment, or a blank line.
    FSB_CARMEN_DAMAGED
} fsb_carmen_kind;

extern const char *const fsb_carmen_names[FSB_CARMEN_PARAM + 1];

static inline bool fsb_carmen_is_rear(fsb_carmen_kind kind) {
    return kind >= FSB_ROBOTLASER2;
}

// What PARAM lines have said of one laser, or 0.
typedef struct fsb_carmen_laser {
    double max_range, step_degrees, offset;
} fsb_carmen_laser;

typedef struct fsb_carmen_scan {
    fsmbot_scan_point *points; // The caller's room, for FSB_MAX_LOGGED_BEAMS.
    uint32_t count;
    double first_angle, step, reach;
    fsmbot_pose laser, robot;
    double time_s;
} fsb_carmen_scan;

// Reports a line that is FSB_CARMEN_DAMAGED.
fsb_carmen_kind fsb_carmen_kind_of(fsb_reporter *reporter, const fsb_line *line);

// `lasers` are the front one and the rear one.
void fsb_carmen_read_param(const fsb_line *line, fsb_carmen_laser lasers[2]);

// False after a report.
bool fsb_carmen_read_scan(fsb_reporter *reporter, const fsb_line *line, fsb_carmen_kind kind,
                          const fsb_carmen_laser *laser, fsb_carmen_scan *scan);

#endif
