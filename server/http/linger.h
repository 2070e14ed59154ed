/* Sockets that were refused while their client was still sending.
 *
 * Closing one with unread data resets it, and the client sees a broken pipe instead of the refusal.
 * So it is kept a moment longer, and what arrives is thrown away. */
#pragma once

#include <lludp/types.h>

#include <poll.h>

enum { LINGER_MAX_SOCKETS = 32, LINGER_MS = 2000 };

/* All zeros is empty. */
struct linger_list {
    size_t count;
    struct lingering_socket {
        int descriptor;
        lludp_time_ms deadline_ms;
    } sockets[LINGER_MAX_SOCKETS];
};

/* Keeps a duplicate of the descriptor, if there is room. */
void linger_add(struct linger_list *linger, int descriptor, lludp_time_ms now_ms);
/* Fills one entry for each socket, and returns the earliest deadline. */
lludp_time_ms linger_watch(const struct linger_list *linger, struct pollfd *entries);
/* Reads from every socket, and closes those that are finished. LLUDP_NEVER closes all. */
void linger_update(struct linger_list *linger, lludp_time_ms now_ms);
