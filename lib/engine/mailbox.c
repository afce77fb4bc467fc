#include "engine/mailbox.h"

#include "base/memory.h"

#include <stdatomic.h>

// A node's word is the serial number of its ticket, above a byte that says what became of it.
enum { NOT_WANTED = 0, AWAITED = 1, FIRST_SIGNAL = 2, LAST_BYTE = 0xff, SERIAL_STEP = 0x100 };

struct fsmbot_mailbox {
    fsmbot_env env;
    atomic_uint_least32_t holders; // The context and each ticket not yet posted.
    atomic_uint_least32_t words[];
};

struct fsmbot_mailbox *fsb_mailbox_new(uint32_t node_count, const fsmbot_env *env) {
    struct fsmbot_mailbox *mailbox =
        fsb_reserve(env, 1, sizeof *mailbox + node_count * sizeof *mailbox->words);
    if (!mailbox)
        return NULL;
    mailbox->env = *env;
    atomic_init(&mailbox->holders, 1);
    for (uint32_t node = 0; node < node_count; node++)
        atomic_init(&mailbox->words[node], NOT_WANTED);
    return mailbox;
}

bool fsb_mailbox_is_open(struct fsmbot_mailbox *mailbox, uint32_t node) {
    return atomic_load(&mailbox->words[node]) & LAST_BYTE;
}

void fsb_mailbox_cancel(struct fsmbot_mailbox *mailbox, uint32_t node) {
    if (fsb_mailbox_is_open(mailbox, node))
        atomic_fetch_and(&mailbox->words[node], ~(uint32_t)LAST_BYTE);
}

void fsb_mailbox_release(struct fsmbot_mailbox *mailbox) {
    if (mailbox && atomic_fetch_sub(&mailbox->holders, 1) == 1) {
        const fsmbot_env env = mailbox->env;
        fsb_release(&env, mailbox);
    }
}

fsmbot_ticket fsb_mailbox_issue(struct fsmbot_mailbox *mailbox, uint32_t node) {
    atomic_uint_least32_t *word = &mailbox->words[node];
    const uint32_t serial = (atomic_load(word) & ~(uint32_t)LAST_BYTE) + SERIAL_STEP;
    atomic_fetch_add(&mailbox->holders, 1);
    atomic_store(word, serial | AWAITED);
    return (fsmbot_ticket){mailbox, node, serial};
}

int32_t fsb_mailbox_collect(struct fsmbot_mailbox *mailbox, uint32_t node) {
    const uint32_t byte = atomic_load(&mailbox->words[node]) & LAST_BYTE;
    return byte >= FIRST_SIGNAL ? (int32_t)byte - FIRST_SIGNAL : FSMBOT_RUNNING;
}

bool fsmbot_ticket_is_wanted(fsmbot_ticket ticket) {
    return ticket.mailbox &&
           atomic_load(&ticket.mailbox->words[ticket.node]) == (ticket.serial | AWAITED);
}

fsmbot_status fsmbot_ticket_post(fsmbot_ticket ticket, int32_t signal) {
    if (!ticket.mailbox)
        return FSMBOT_E_ARGUMENT;
    // A number that cannot be a signal arrives as one that no action has, and so fails the run.
    const uint32_t byte = signal >= 0 && signal < LAST_BYTE - FIRST_SIGNAL
                              ? (uint32_t)signal + FIRST_SIGNAL
                              : LAST_BYTE;
    uint_least32_t awaited = ticket.serial | AWAITED;
    const bool is_wanted = atomic_compare_exchange_strong(&ticket.mailbox->words[ticket.node],
                                                          &awaited, ticket.serial | byte);
    fsb_mailbox_release(ticket.mailbox);
    return byte == LAST_BYTE ? FSMBOT_E_ARGUMENT : is_wanted ? FSMBOT_OK : FSMBOT_NOT_FOUND;
}
