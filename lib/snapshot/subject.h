// A host's fsmbot_snapshot_subject.
#ifndef FSB_SUBJECT_H
#define FSB_SUBJECT_H

#include <fsmbot/snapshot.h>

#define FSB_BAD_SUBJECT                                                                            \
    "a required argument is NULL, or the subject lacks its size or exactly one of run, fsm and "   \
    "tree"

// Copies it into `own`, and returns the context of its handle. NULL if it is malformed.
fsmbot_context *fsb_copy_subject(fsmbot_snapshot_subject *own,
                                 const fsmbot_snapshot_subject *subject);

#endif
