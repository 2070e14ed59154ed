/* Connections opening and closing, whom each is waiting for, and who makes room at the limit. */
#include "base/clock.h"
#include "http/certificate.h"
#include "http/connection.h"

#include <stdlib.h>
#include <sys/socket.h>

bool connections_init(struct connections *connections, const struct http_config *config)
{
    *connections = (struct connections){.proxies = config->proxies,
                                        .required_url = config->required_url,
                                        .certificate = certificate_share(config->certificate),
                                        .limit = config->max_connections,
                                        .outbox = outbox_create()};
    shares_init(&connections->shares);
    TAILQ_INIT(&connections->on_handler);
    TAILQ_INIT(&connections->on_timer);
    return handshakes_init(&connections->handshakes) && connections->outbox;
}

void connections_free(struct connections *connections)
{
    linger_update(&connections->linger, LLUDP_NEVER);
    handshakes_free(&connections->handshakes);
    certificate_release(connections->certificate);
    if (connections->outbox)
        outbox_release(connections->outbox);
}

void connection_move_to(struct connections *connections, struct connection_list *list,
                        struct connection *connection)
{
    shares_remove_waiter(&connections->shares, &connection->waiter);
    if (connection->list)
        TAILQ_REMOVE(connection->list, connection, link);
    connection->list = connection->evicted ? NULL : list;
    if (!connection->list)
        return;
    struct connection *before = TAILQ_LAST(list, connection_list);
    while (before && before->exchange.fallback_due_ms > connection->exchange.fallback_due_ms)
        before = TAILQ_PREV(before, connection_list, link);
    if (before)
        TAILQ_INSERT_AFTER(list, before, connection, link);
    else
        TAILQ_INSERT_HEAD(list, connection, link);
}

void connection_await_client(struct connections *connections, struct connection *connection)
{
    connection_move_to(connections, NULL, connection);
    if (!connection->evicted)
        shares_add_waiter(&connections->shares, connection->share, &connection->waiter);
}

/* At the limit, the address that keeps the most connections waiting makes room, so that one which
 * opens many and dawdles cannot keep others out. It may be the newcomer's own. */
static void evict_one(struct connections *connections)
{
    struct connection *victim = (struct connection *)shares_greediest_waiter(&connections->shares);
    victim->evicted = true;
    connections->count--;
    connections->totals.evicted++;
    connection_move_to(connections, NULL, victim);
    shutdown(victim->descriptor, SHUT_RDWR);
}

/* NULL without memory. */
static struct connection *open_connection(struct connections *connections,
                                          struct MHD_Connection *source)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (connection)
        connection->share = shares_take(&connections->shares, origin_socket_peer(source).ip);
    if (!connection || !connection->share) {
        free(connection);
        return NULL;
    }
    connection->source = source;
    connection->descriptor =
        MHD_get_connection_info(source, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (connections->certificate && certificate_present(connections->certificate, source)) {
        connection->certificate = connections->certificate;
        handshakes_add(&connections->handshakes, &connection->handshake, source,
                       connection->descriptor);
    }
    connections->totals.accepted++;
    connection_await_client(connections, connection);
    if (++connections->count > connections->limit)
        evict_one(connections);
    return connection;
}

static void close_connection(struct connections *connections, struct connection *connection)
{
    if (connection->must_linger)
        linger_add(&connections->linger, connection->descriptor, clock_now_ms());
    connections->count -= !connection->evicted;
    connections->one_closed = true;
    connection_move_to(connections, NULL, connection);
    shares_give_back(&connections->shares, connection->share);
    handshakes_remove(&connections->handshakes, &connection->handshake);
    certificate_release(connection->certificate);
    free(connection);
}

void connections_on_socket(void *context, struct MHD_Connection *source, void **socket_context,
                           enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *socket_context = open_connection(context, source);
    else if (*socket_context)
        close_connection(context, *socket_context);
}
