// How a recorder or a replay hears of what happens in a run.
#ifndef FSB_OBSERVER_H
#define FSB_OBSERVER_H

#include "base/report.h"

// Recordings hold these numbers, so a new kind goes at the end of its group.
typedef enum fsb_event_kind {
    // Calls that change the map. The time, or a cell's state, is in `whole`.
    FSB_ADD_BEAM = 1,
    FSB_ADD_CONTACT,
    FSB_ADD_FOOTPRINT,
    FSB_ADD_LABEL,
    FSB_MISS_LABELS,
    FSB_AGE_MAP,
    FSB_CLEAR_MAP,
    FSB_SET_CELL,

    // An action's calls of its context.
    FSB_DRIVE = 32,
    FSB_DRIVE_WHEELS,
    FSB_STOP,
    FSB_AIM,
    FSB_LIMIT_SPEED,
    FSB_CORRECT_POSE,
    FSB_POWER_OFF,
    FSB_PLAN_SLICE, // `whole`: the search goes on. One number: its radius.
    FSB_TICK_CHILD,
    FSB_RESET_CHILD,

    // The engine's own.
    FSB_CHILD_RETURNS = 64, // With its status.
    FSB_TAKE_ROUTE,         // With its index.
    FSB_NODE_ENDS,          // In a tree. With its signal; one number: the node.
    FSB_STEP_BEGINS,        // With the time.
    FSB_STEP_ENDS,          // With the status.
    FSB_STOP_BEGINS,        // Of fsmbot_run_stop().
    FSB_STOP_ENDS,
    FSB_RUN_ENDS
} fsb_event_kind;

enum { FSB_EVENT_NUMBERS = 6 };

typedef struct fsb_event {
    fsb_event_kind kind;
    int64_t whole;
    double numbers[FSB_EVENT_NUMBERS]; // The call's other arguments, in order.
    const char *text;
} fsb_event;

typedef struct fsb_observer {
    void (*notice)(struct fsb_observer *observer, const fsb_event *event);
} fsb_observer;

// `observer` may be NULL. A build without recordings has no such calls at all.
#ifdef FSB_OBSERVED
#define FSB_NOTIFY(observer, ...)                                                                  \
    (FSB_RARELY(observer) ? (observer)->notice(observer, &(fsb_event){.kind = __VA_ARGS__})        \
                          : (void)0)
#else
#define FSB_NOTIFY(observer, ...) ((void)0)
#endif

#endif
