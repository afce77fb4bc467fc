// The localizer's method for sonars.
#ifndef FSB_SONAR_METHOD_H
#define FSB_SONAR_METHOD_H

#include "localization/localizer/setup.h"

extern const fsb_localizer_method fsb_sonar_method;

#endif
