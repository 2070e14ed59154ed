/* What each client address holds of the limits that all share, so that one which takes too much
 * hurts only itself. HTTP thread only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

enum share_kind { SHARE_BODIES, SHARE_REPLIES, SHARE_KIND_COUNT };

enum { SHARE_RANK_COUNT = 32 };

/* A connection that is waiting for its client. */
struct waiter {
    struct share *share; /* NULL while it is not waiting */
    TAILQ_ENTRY(waiter) link;
};

struct shares {
    void *by_ip; /* for tsearch() */
    /* Those with waiters, by the logarithm of how many. */
    TAILQ_HEAD(, share) ranks[SHARE_RANK_COUNT];
    size_t bytes[SHARE_KIND_COUNT];
};

void shares_init(struct shares *shares);

/* The share of that address, until it is given back. NULL without memory. */
struct share *shares_take(struct shares *shares, uint32_t ip);
/* Takes NULL. */
void shares_give_back(struct shares *shares, struct share *share);

void shares_add_waiter(struct shares *shares, struct share *share, struct waiter *waiter);
/* Does nothing if it is not waiting. */
void shares_remove_waiter(struct shares *shares, struct waiter *waiter);
/* The longest wait of an address that has about the most waiters. There must be one. */
struct waiter *shares_greediest_waiter(const struct shares *shares);

/* An address may hold half of what the others leave, so there is always room for a newcomer. */
bool shares_have_room(const struct shares *shares, const struct share *share, enum share_kind kind,
                      size_t further_bytes);
void shares_add_bytes(struct shares *shares, struct share *share, enum share_kind kind,
                      size_t bytes);
/* Takes NULL with no bytes. */
void shares_remove_bytes(struct shares *shares, struct share *share, enum share_kind kind,
                         size_t bytes);
