#include "lidar/baud.h"

#if defined(__linux__) && !defined(__powerpc__)
#include <asm/termbits.h>
#include <sys/ioctl.h>

bool fsb_set_baud(int port, uint32_t baud) {
    struct termios2 settings = {0};
    if (ioctl(port, TCGETS2, &settings) != 0)
        return false;
    settings.c_cflag = (settings.c_cflag & ~(tcflag_t)(CBAUD | CIBAUD)) | BOTHER;
    settings.c_ispeed = settings.c_ospeed = baud;
    return ioctl(port, TCSETS2, &settings) == 0;
}
#else
#include <termios.h>

// On the BSDs a speed is its own number. Any other system refuses it.
bool fsb_set_baud(int port, uint32_t baud) {
    struct termios settings;
    return tcgetattr(port, &settings) == 0 && cfsetispeed(&settings, baud) == 0 &&
           cfsetospeed(&settings, baud) == 0 && tcsetattr(port, TCSANOW, &settings) == 0;
}
#endif
