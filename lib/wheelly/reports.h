// Reports are what the robot sends unasked. This checks each one whole, turns its units into ours,
// and keeps it until the run reads it. The robot's times are its uptime, and become the host's by
// an offset that is measured with `ck` exchanges. No report is ever given a time later than the
// present.
#ifndef FSB_WHEELLY_REPORTS_H
#define FSB_WHEELLY_REPORTS_H

#include "wheelly/driver.h"

typedef enum fsb_report_result {
    FSB_REPORT_READ,
    FSB_REPORT_MALFORMED,
    FSB_REPORT_OF_RESTART // It shows that the robot has started anew, and has lost its settings.
} fsb_report_result;

fsb_report_result fsb_read_report(fsmbot_wheelly *wheelly, const fsb_message *message);

void fsb_clock_ask(fsmbot_wheelly *wheelly);
// Takes the answer. False if it is malformed.
bool fsb_clock_hear(fsmbot_wheelly *wheelly, const char *text);

#endif
