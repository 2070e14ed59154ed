/* One connection: what sockets.c, which opens and closes it, shares with connections.c. */
#pragma once

#include "http/connections.h"

enum phase { PHASE_IDLE, PHASE_RECEIVING, PHASE_HANDLING, PHASE_REPLYING };

/* What one request and its reply need. */
struct exchange {
    enum phase phase;
    struct origin origin;
    struct share *share; /* of that origin, which behind a proxy is not the connection's */
    const struct http_route *route;
    const struct refusal *refusal;
    uint8_t *body;
    size_t body_size, body_capacity, body_limit, discarded_bytes;
    struct http_request *request;
    lludp_time_ms fallback_due_ms;
    bool suspended;
    enum http_status status;
    struct MHD_Response *response;
    size_t reply_bytes;
};

struct connection {
    struct waiter waiter; /* first, so that it leads to its connection */
    struct share *share;
    struct certificate *certificate;
    struct handshake handshake;
    struct MHD_Connection *source;
    int descriptor;
    bool evicted, must_linger;
    struct connection_list *list;
    TAILQ_ENTRY(connection) link;
    struct exchange exchange;
};

/* Each list is in order of fallback time, which outside `on_timer` is zero. Takes NULL. */
void connection_move_to(struct connections *connections, struct connection_list *list,
                        struct connection *connection);
/* From now on it may be closed to make room. */
void connection_await_client(struct connections *connections, struct connection *connection);
