/* The address by which a client can reach this server.
 *
 * There are only two answers: the local address that the client connected to, and the public host.
 * A request's headers may choose between them, but are never copied into one. */
#pragma once

#include "base/error.h"
#include "grid/presence.h"

#include <stdatomic.h>

enum { PUBLIC_HOST_SIZE = 254 }; /* the longest name in DNS, and a NUL */

struct public_host {
    char name[PUBLIC_HOST_SIZE]; /* empty if there is none */
    _Atomic uint32_t ip;
    _Atomic lludp_time_ms resolved_ms;
};

/* How a request came. */
struct approach {
    lludp_address peer, local;
    const char *host_header; /* or NULL */
    bool is_proxied;
};

struct reach {
    bool is_public;
    uint32_t ip;
    char base_url[SESSION_URL_SIZE];
};

/* Takes NULL for no public host. Blocks while the name is resolved. */
bool public_host_init(struct public_host *host, const char *name, struct error *error);

/* Its address, looked up again now and then, since a home connection's changes. May block. */
uint32_t public_host_refresh(struct public_host *host, lludp_time_ms now_ms);

struct reach reach_choose(const struct public_host *host, const struct approach *approach);
