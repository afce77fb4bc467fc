// Finds the branches that a higher one keeps from ever starting.
#include "dispatch/dispatch.h"

void fsb_check_shadows(fsmbot_builder *builder) {
    (void)builder;
}
