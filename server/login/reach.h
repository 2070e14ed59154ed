/* The address by which a client can reach this server.
 *
 * There are only two answers: the local address that the client connected to, and the public host.
 * A request's headers may choose between them, but are never copied into one. */
#pragma once

#include "base/error.h"
#include "grid/presence.h"

#include <stdatomic.h>

enum { PUBLIC_HOST_SIZE = 254 }; /* the longest name in DNS, and a NUL */

/* What this server's URLs depend on, besides its addresses. */
struct url_rules {
    const char *public_url; /* a proxy's, for all who are given the public host; or NULL */
    uint16_t https_port;    /* 0 for none */
    bool requires_https;    /* of those who are given the public host */
};

struct public_host {
    char name[PUBLIC_HOST_SIZE]; /* empty if there is none */
    _Atomic uint32_t ip;
    _Atomic lludp_time_ms resolved_ms;
    struct url_rules urls; /* all zeros at first */
};

/* How a request came. The local port is that of plain HTTP, whichever it came by. */
struct approach {
    lludp_address peer, local;
    const char *host_header; /* or NULL */
    bool is_proxied, is_secure;
    bool is_local; /* surely from this machine */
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

/* For a client that is known to be far or near. It keeps to HTTPS if it came so and this server has
 * it. */
struct reach reach_by(const struct public_host *host, bool is_public, bool is_secure,
                      lludp_address local);

/* The address from which this machine would send to a client that has not connected to it. False
 * if there is no route. */
bool reach_find_local_ip(uint32_t peer_ip, uint32_t *local_ip);

struct reach reach_choose(const struct public_host *host, const struct approach *approach);
