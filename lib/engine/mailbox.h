// The mailbox is where other threads leave the signals of actions whose work they do.
//
// Each node has one atomic word, which holds the serial number of its ticket and what became of it,
// so posting takes no lock and a stale ticket changes nothing. The context and each unposted ticket
// hold the mailbox, and the last of them frees it. A ticket may therefore outlive its run.
#ifndef FSB_MAILBOX_H
#define FSB_MAILBOX_H

#include <fsmbot/action.h>

struct fsmbot_mailbox *fsb_mailbox_new(uint32_t node_count, const fsmbot_env *env);

// A ticket in place of the node's last.
fsmbot_ticket fsb_mailbox_issue(struct fsmbot_mailbox *mailbox, uint32_t node);

// The signal that was posted for the node's ticket, or FSMBOT_RUNNING.
int32_t fsb_mailbox_collect(struct fsmbot_mailbox *mailbox, uint32_t node);

// Whether the node has a ticket that is awaited or has been posted.
bool fsb_mailbox_is_open(struct fsmbot_mailbox *mailbox, uint32_t node);

// The node's ticket, if it has one, is no longer wanted.
void fsb_mailbox_cancel(struct fsmbot_mailbox *mailbox, uint32_t node);

// Gives up one hold on it: the context's, or a ticket's. It accepts NULL.
void fsb_mailbox_release(struct fsmbot_mailbox *mailbox);

#endif
