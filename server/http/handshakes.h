/* TLS handshakes that are waiting for their client. HTTP thread only.
 *
 * libmicrohttpd 0.9.75 takes such a socket to be ready for ever, and would spin on it. So between
 * runs of the daemon each is suspended, and watched here until there is something to do. */
#pragma once

#include <lludp/types.h>
#include <sys/queue.h>

struct MHD_Connection;

enum { HANDSHAKE_LIMIT_MS = 15000 };

/* All zeros is one that is over. */
struct handshake {
    enum { HANDSHAKE_OVER, HANDSHAKE_AWAKE, HANDSHAKE_PARKED } state;
    struct MHD_Connection *source;
    int descriptor;
    lludp_time_ms deadline_ms;
    TAILQ_ENTRY(handshake) by_age, among_awake;
};

struct handshakes {
    int epoll; /* readable when one can go on */
    TAILQ_HEAD(, handshake) all, awake;
};

/* False, with errno set, if the system refuses. Free it even so. */
bool handshakes_init(struct handshakes *handshakes);
void handshakes_free(struct handshakes *handshakes);

void handshakes_add(struct handshakes *handshakes, struct handshake *handshake,
                    struct MHD_Connection *source, int descriptor);
/* Does nothing if it is over. */
void handshakes_remove(struct handshakes *handshakes, struct handshake *handshake);

/* Before a run of the daemon: resumes those that can go on, and cuts off those whose time is up,
 * which with LLUDP_NEVER is all. */
void handshakes_wake(struct handshakes *handshakes, lludp_time_ms now_ms);
/* After it. */
void handshakes_park(struct handshakes *handshakes);

lludp_time_ms handshakes_next_deadline(const struct handshakes *handshakes);
