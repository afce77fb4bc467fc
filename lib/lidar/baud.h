// Sets a serial port's speed, also to one that termios has no name for, such as an RPLIDAR's
// 256,000. Linux's way to do that has a header which cannot stand beside <termios.h>.
#ifndef FSB_BAUD_H
#define FSB_BAUD_H

#include <stdbool.h>
#include <stdint.h>

// False with the cause in errno.
bool fsb_set_baud(int port, uint32_t baud);

#endif
