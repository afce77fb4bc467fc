// The localizer's method for a lidar.
#ifndef FSB_TRACKING_METHOD_H
#define FSB_TRACKING_METHOD_H

#include "localization/localizer/setup.h"

extern const fsb_localizer_method fsb_lidar_method;

#endif
