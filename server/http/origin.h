/* Who really sent a request. A reverse proxy's word is taken only if the operator has listed it. */
#pragma once

#include "base/address.h"

struct MHD_Connection;

struct proxies {
    struct network_list trusted;
    bool may_exist; /* even if none is trusted, so that no connection proves its client local */
};

struct origin {
    lludp_address peer;
    bool is_secure, is_proxied, is_local;
};

lludp_address origin_socket_peer(struct MHD_Connection *source);

/* Once the request's head has been read. `version` is as in its first line. */
struct origin origin_of(struct MHD_Connection *source, const char *version,
                        const struct proxies *proxies);
