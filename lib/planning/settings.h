// The tables of a planner's settings and of a query. No file gives them: the actions that plan take
// them from their ports.
#ifndef FSB_PLANNING_SETTINGS_H
#define FSB_PLANNING_SETTINGS_H

#include "base/fields.h"

#include <fsmbot/planner.h>

extern const fsb_field_table fsb_planner_fields, fsb_query_fields;

#endif
