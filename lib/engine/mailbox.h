// Where other threads leave the signals of actions: a word for each node, and no lock.
#ifndef FSB_MAILBOX_H
#define FSB_MAILBOX_H

#include <fsmbot/action.h>

struct fsmbot_mailbox *fsb_mailbox_new(uint32_t node_count, const fsmbot_env *env);

// Whether the node has a ticket that is awaited or has been posted.
bool fsb_mailbox_is_open(struct fsmbot_mailbox *mailbox, uint32_t node);

// The node's ticket, if it has one, is no longer wanted.
void fsb_mailbox_cancel(struct fsmbot_mailbox *mailbox, uint32_t node);

// Gives up one hold on it: the context's, or a ticket's. It accepts NULL.
void fsb_mailbox_release(struct fsmbot_mailbox *mailbox);

#endif
