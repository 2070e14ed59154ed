/* The open connections and their requests: all that libmicrohttpd calls back. HTTP thread only. */
#pragma once

#include "http/handshakes.h"
#include "http/linger.h"
#include "http/outbox.h"
#include "http/server.h"
#include "http/shares.h"

enum { HTTP_MAX_ROUTES = 32 };

TAILQ_HEAD(connection_list, connection);

struct connections {
    struct http_route routes[HTTP_MAX_ROUTES];
    size_t route_count;
    struct outbox *outbox;
    struct linger_list linger;
    struct handshakes handshakes;
    struct proxies proxies;
    const char *required_url;
    struct certificate *certificate; /* for new TLS connections */
    size_t count;
    _Atomic size_t limit;
    struct http_figures totals;
    struct shares shares;              /* with those that are waiting for their client */
    struct connection_list on_handler; /* waiting for a reply, with no fallback */
    struct connection_list on_timer;   /* the same with one, the soonest first */
    bool one_closed;                   /* set here, cleared by the server */
    bool stopping;
};

/* False, with errno set, if the system refuses. */
bool connections_init(struct connections *connections, const struct http_config *config);
/* After the daemon has stopped. */
void connections_free(struct connections *connections);

/* Passes on the replies that have come and the fallbacks that are due. Once `stopping` is set,
 * refuses every request that still waits. Run the daemon afterwards. */
void connections_deliver(struct connections *connections, lludp_time_ms now_ms);
lludp_time_ms connections_next_deadline(const struct connections *connections);

/* The daemon's callbacks. Their first argument is the `struct connections`. */
void connections_on_socket(void *context, struct MHD_Connection *source, void **socket_context,
                           enum MHD_ConnectionNotificationCode code);
enum MHD_Result connections_on_request(void *context, struct MHD_Connection *source,
                                       const char *path, const char *method, const char *version,
                                       const char *upload, size_t *upload_size,
                                       void **request_context);
void connections_on_request_end(void *context, struct MHD_Connection *source,
                                void **request_context, enum MHD_RequestTerminationCode code);
