/* The HTTP server: one thread that reads whole requests and hands them to routes.
 *
 * Create it, add routes, start it. To shut down, stop it, then destroy what the routes point to,
 * then destroy it. Replies that come after the stop are dropped. */
#pragma once

#include "base/error.h"
#include "http/origin.h"
#include "http/request.h"

struct certificate;
struct http_server;

struct http_config {
    lludp_address address; /* ip 0 is every interface; port 0 is any free port */
    unsigned max_connections;
    unsigned idle_timeout_s; /* 0 for the default. A request awaiting its reply is not idle. */
    struct proxies proxies;
    /* If there is one, HTTPS is served too, on a second port of that address. It is shared. */
    struct certificate *certificate;
    uint16_t https_port;
    /* If set, plain HTTP is only for this machine and for routes that allow it, and the rest is
     * sent here. It has no final slash, and must outlive the server. */
    const char *required_url;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): routes are written in this order
struct http_route {
    /* Matched whole, or as a prefix if it ends in '*'. It must outlive the server. */
    const char *path;
    unsigned methods; /* of enum http_method; HEAD is served as GET */
    size_t max_body_bytes;
    /* Optional, and then used instead: the limit for a request whose body is yet to be read. */
    size_t (*body_limit)(const struct http_request *request, void *context);
    /* Runs on the HTTP thread, so it must not block. It owes the request one reply. */
    void (*handle)(struct http_request *request, void *context);
    void *context;
    bool allows_plain; /* even where HTTPS is required */
};

enum { HTTP_STATUS_CLASSES = 6 };

struct http_figures {
    uint64_t connections, max_connections;
    uint64_t body_bytes, reply_bytes; /* held now */
    uint64_t accepted, evicted;
    uint64_t replies[HTTP_STATUS_CLASSES]; /* by the status's first digit */
    uint64_t replied_bytes;
    int64_t certificate_expiry_unix_s; /* 0 if there is none */
};

/* A value for `max_connections`. The process needs as many descriptors, and a few more. */
unsigned http_connections_for_agents(unsigned max_agents);

/* Binds the port. Connections wait until the start. */
struct http_server *http_server_create(const struct http_config *config, struct error *error);
/* Before the start only. The first route that matches is used. */
bool http_server_add_route(struct http_server *server, const struct http_route *route,
                           struct error *error);
bool http_server_start(struct http_server *server, struct error *error);
/* From any thread: a new limit, which is at most the `max_connections` that it was created with. */
void http_server_limit_connections(struct http_server *server, unsigned max_connections);
uint16_t http_server_port(const struct http_server *server);

/* From any thread, for a server that began with a certificate. It is shared, and presented from the
 * next connection on. */
void http_server_renew_certificate(struct http_server *server, struct certificate *certificate);

/* In a handler. */
struct http_figures http_server_figures(const struct http_server *server);

/* Once this returns, no handler runs. Requests still awaiting a reply get a 503. */
void http_server_stop(struct http_server *server);
/* Stops it first if need be. Accepts NULL. */
void http_server_destroy(struct http_server *server);
