/* The reliable datagrams that have a sequence number but no acknowledgement yet. */
#pragma once

#include "circuit/outgoing.h"

struct unacked {
    struct outgoing **chains;
    uint32_t chain_count; /* a power of two; numbers are consecutive, so chains stay short */
    uint32_t count;
};

/* False without memory. */
bool unacked_add(struct unacked *unacked, struct outgoing *outgoing);

/* Removes and returns that datagram, or NULL. */
struct outgoing *unacked_take(struct unacked *unacked, uint32_t sequence);

bool unacked_contains(const struct unacked *unacked, uint32_t sequence);

/* The oldest sequence number, or `next_sequence` if there is none. */
uint32_t unacked_oldest(const struct unacked *unacked, uint32_t next_sequence);

/* The records belong to their lists, and are not freed. */
void unacked_free(struct unacked *unacked);
