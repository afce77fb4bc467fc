// NOLINTNEXTLINE(bugprone-reserved-identifier): for posix_openpt().
#define _XOPEN_SOURCE 700
#include "cable.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

cable plug_in(void) {
    cable c = {.lidar_end = posix_openpt(O_RDWR | O_NOCTTY)};
    if (c.lidar_end < 0 || grantpt(c.lidar_end) != 0 || unlockpt(c.lidar_end) != 0 ||
        fcntl(c.lidar_end, F_SETFL, O_NONBLOCK) != 0) {
        perror("a pseudo-terminal");
        abort();
    }
    snprintf(c.device, sizeof c.device, "%s", ptsname(c.lidar_end));
    return c;
}
