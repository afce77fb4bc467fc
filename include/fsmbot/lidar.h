/** @file
 *  Hobby lidars: a parser for the bytes that they send, and a driver for one on a serial port. A
 * host calls either from its `read_scan`. doc/robot/lidar.md has an example. Since 0.2.
 */
#ifndef FSMBOT_LIDAR_H
#define FSMBOT_LIDAR_H

#include <fsmbot/scan.h>

FSMBOT_BEGIN_DECLS

enum {
    FSMBOT_LIDAR_LDROBOT = 1, /**< The LD06 and the LD19. */
    FSMBOT_LIDAR_RPLIDAR = 2  /**< SLAMTEC's RPLIDAR, in its standard scan. */
};

typedef struct fsmbot_lidar_config {
    size_t size;
    int32_t protocol;    /**< FSMBOT_LIDAR_LDROBOT or FSMBOT_LIDAR_RPLIDAR. Required. */
    uint32_t baud;       /**< Default: 230,400 for LDROBOT, and 115,200 for RPLIDAR. */
    uint32_t scanner;    /**< Its index in the robot's list of scanners. */
    bool is_upside_down; /**< It hangs with its axis pointing as before, and so turns the other way.
                          */
} fsmbot_lidar_config;

/** @name The parser
 *  It needs no files and no clock, and is part of the core for microcontrollers.
 *  @{ */

typedef struct fsmbot_lidar_parser fsmbot_lidar_parser;

/** It takes about 6 KiB. @p env may be NULL. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_lidar_parser_new(const fsmbot_lidar_config *config,
                                                                  const fsmbot_env *env,
                                                                  fsmbot_lidar_parser **out,
                                                                  fsmbot_diagnostic *error);

/** The points of its latest scan go with it. */
FSMBOT_API void fsmbot_lidar_parser_free(fsmbot_lidar_parser *parser);

/** Takes bytes until it has a turn or a part of one, and moves @p bytes and @p count past them.
 *
 *  Give it all that has arrived, even if that is nothing, with the present time in `scan->time_ms`,
 *  as `read_scan` gets it. Give it what it has left before anything newer. It works out from these
 *  times when each point was measured. The points last until the next call.
 *  @retval FSMBOT_PENDING it has taken every byte, and has left @p scan alone. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_lidar_parse(fsmbot_lidar_parser *parser,
                                                             const uint8_t **bytes, size_t *count,
                                                             fsmbot_scan *scan);

/** @}
 *  @name The driver
 *  It needs POSIX, so the core and builds for Windows lack it.
 *  @{ */

typedef struct fsmbot_lidar fsmbot_lidar;

/** Opens and locks a serial port, such as "/dev/ttyUSB0". It does not wait for the lidar. The log
 * of
 *  @p env, which may be NULL, is told why a read fails, and of bytes that make no sense. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_lidar_new(const char *device,
                                                           const fsmbot_lidar_config *config,
                                                           const fsmbot_env *env,
                                                           fsmbot_lidar **out,
                                                           fsmbot_diagnostic *error);

/** Stops an RPLIDAR's motor, which takes a few milliseconds, and closes the port. */
FSMBOT_API void fsmbot_lidar_free(fsmbot_lidar *lidar);

/** The body of a `read_scan`. It never blocks. It starts an RPLIDAR, and starts it again if it
 * falls silent. The points last until the next call.
 *  @retval FSMBOT_PENDING nothing is new, however long the lidar has been silent.
 *  @retval FSMBOT_E_ROBOT the port has gone, as when it is unplugged. It does not come back. */
FSMBOT_API FSMBOT_NODISCARD fsmbot_status fsmbot_lidar_read(fsmbot_lidar *lidar, fsmbot_scan *scan);

/** @} */

FSMBOT_END_DECLS
#endif
