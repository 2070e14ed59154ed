/* The listening sockets and the HTTP thread.
 *
 * The thread drives libmicrohttpd's epoll itself, so every call into the daemon is made from one
 * thread, and replies from the others only ever touch the outbox. */
#include "http/server.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/memory.h"
#include "http/certificate.h"
#include "http/connections.h"

#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/abstract.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* A viewer holds one for its event poll, and a few dozen for a moment while a scene loads. */
    CONNECTIONS_PER_AGENT = 8,
    SPARE_CONNECTIONS = 256,
    /* Evicted connections take a turn of the loop to close. */
    CLOSING_CONNECTIONS = 16,
    DEFAULT_IDLE_TIMEOUT_S = 30,
    /* Holds a request's head: viewers send URLs of 4 kB with a hundred arguments. */
    CONNECTION_MEMORY_BYTES = 16 << 10,
    /* Enough turns of the loop to write a short reply. */
    FINAL_TURNS = 4,
    /* A megabyte's worth. */
    CROWD_CONNECTIONS = 64,
};

/* A daemon speaks only one of the two. They share the connections, and so every limit. */
enum { DAEMON_PLAIN, DAEMON_TLS, DAEMON_COUNT };

enum { WATCH_STOP = DAEMON_COUNT, WATCH_OUTBOX, WATCH_HANDSHAKES, WATCH_LINGERING };

static const char TLS_PRIORITIES[] = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";

struct http_server {
    struct MHD_Daemon *daemons[DAEMON_COUNT];
    struct certificate *_Atomic renewed; /* until the thread takes it */
    struct connections connections;
    size_t peak_connections;
    uint16_t port;
    int stop_descriptor;
    bool running;
    pthread_t thread;
};

unsigned http_connections_for_agents(unsigned max_agents)
{
    return max_agents * CONNECTIONS_PER_AGENT + SPARE_CONNECTIONS;
}

/* Accepted sockets inherit TCP_NODELAY. SO_REUSEADDR lets a restart bind past TIME_WAIT. Gives
 * -1 and errno if it fails. */
static int open_listener(lludp_address wanted, uint16_t *port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(wanted.port), .sin_addr = {htonl(wanted.ip)}};
    socklen_t size = sizeof address;
    const int on = 1;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        const int number = errno;
        if (listener >= 0)
            close(listener);
        errno = number;
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

/* A daemon must be given a way to a certificate, though each connection is given its own. */
static int have_no_certificate(gnutls_session_t session, const gnutls_datum_t *authorities,
                               int authority_count, const gnutls_pk_algorithm_t *algorithms,
                               int algorithm_count, gnutls_pcert_st **chain, unsigned *chain_length,
                               gnutls_privkey_t *key)
{
    (void)session, (void)authorities, (void)authority_count, (void)algorithms;
    (void)algorithm_count, (void)chain, (void)key;
    *chain_length = 0;
    return -1;
}

static bool start_daemon(struct http_server *server, const struct http_config *config, int kind,
                         int listener, struct error *error)
{
    struct connections *connections = &server->connections;
    unsigned timeout_s = config->idle_timeout_s ? config->idle_timeout_s : DEFAULT_IDLE_TIMEOUT_S;
    /* clang-format off */
    server->daemons[kind] = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (kind == DAEMON_TLS ? MHD_USE_TLS : 0), 0,
        NULL, NULL, connections_on_request, connections,
        MHD_OPTION_NOTIFY_CONNECTION, connections_on_socket, connections,
        MHD_OPTION_NOTIFY_COMPLETED, connections_on_request_end, connections,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, config->max_connections + CLOSING_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, timeout_s,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
        kind == DAEMON_TLS ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, TLS_PRIORITIES,
        MHD_OPTION_HTTPS_CERT_CALLBACK, have_no_certificate,
        MHD_OPTION_END);
    /* clang-format on */
    return server->daemons[kind] ||
           error_set(error, "cannot start the HTTP server: %s", strerror(errno));
}

static bool start_daemons(struct http_server *server, const struct http_config *config,
                          struct error *error)
{
    int listener = open_listener(config->address, &server->port);
    if (listener < 0)
        return address_bind_error("TCP", config->address, errno, error);
    if (!start_daemon(server, config, DAEMON_PLAIN, listener, error))
        return false;
    if (!config->certificate)
        return true;
    const lludp_address address = {config->address.ip, config->https_port};
    listener = open_listener(address, &(uint16_t){0});
    if (listener < 0)
        return error_set(error, "cannot listen for HTTPS on %s: %s; set another https_port",
                         address_format(address).text, strerror(errno));
    return start_daemon(server, config, DAEMON_TLS, listener, error);
}

struct http_server *http_server_create(const struct http_config *config, struct error *error)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (!server) {
        error_no_memory(error);
        return NULL;
    }
    server->stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (!connections_init(&server->connections, config) || server->stop_descriptor < 0)
        error_set(error, "cannot start the HTTP server: %s", strerror(errno));
    else if (start_daemons(server, config, error))
        return server;
    http_server_destroy(server);
    return NULL;
}

bool http_server_add_route(struct http_server *server, const struct http_route *route,
                           struct error *error)
{
    struct connections *connections = &server->connections;
    if (connections->route_count == HTTP_MAX_ROUTES)
        return error_set(error, "no room for the route %s; raise HTTP_MAX_ROUTES", route->path);
    connections->routes[connections->route_count++] = *route;
    return true;
}

void http_server_limit_connections(struct http_server *server, unsigned max_connections)
{
    server->connections.limit = max_connections;
}

uint16_t http_server_port(const struct http_server *server)
{
    return server->port;
}

void http_server_renew_certificate(struct http_server *server, struct certificate *certificate)
{
    certificate_release(atomic_exchange(&server->renewed, certificate_share(certificate)));
}

struct http_figures http_server_figures(const struct http_server *server)
{
    const struct connections *connections = &server->connections;
    struct http_figures figures = connections->totals;
    figures.connections = connections->count;
    figures.max_connections = connections->limit;
    figures.body_bytes = connections->shares.bytes[SHARE_BODIES];
    figures.reply_bytes = connections->shares.bytes[SHARE_REPLIES];
    if (connections->certificate)
        figures.certificate_expiry_unix_s = certificate_expiry_unix_s(connections->certificate);
    return figures;
}

/* Once a crowd has dwindled to a quarter, its buffers go back to the system. */
static void shrink_after_crowd(struct http_server *server)
{
    size_t count = server->connections.count;
    if (count > server->peak_connections) {
        server->peak_connections = count;
    } else if (server->peak_connections >= CROWD_CONNECTIONS &&
               count <= server->peak_connections / 4) {
        server->peak_connections = count;
        memory_return_unused();
    }
}

static void take_turn(struct http_server *server)
{
    lludp_time_ms now_ms = clock_now_ms();
    server->connections.one_closed = false;
    if (server->renewed) {
        certificate_release(server->connections.certificate);
        server->connections.certificate = atomic_exchange(&server->renewed, NULL);
    }
    connections_deliver(&server->connections, now_ms);
    struct handshakes *handshakes = &server->connections.handshakes;
    handshakes_wake(handshakes, server->connections.stopping ? LLUDP_NEVER : now_ms);
    for (int i = 0; i < DAEMON_COUNT && server->daemons[i]; i++)
        MHD_run(server->daemons[i]);
    if (!server->connections.stopping)
        handshakes_park(handshakes);
    linger_update(&server->connections.linger, now_ms);
    shrink_after_crowd(server);
}

/* For poll(): -1 when nothing is due, so that an idle server sleeps. */
static int wait_ms(struct http_server *server, lludp_time_ms linger_deadline_ms)
{
    /* A daemon that was at its limit starts to accept again only in its next run. */
    if (server->connections.one_closed)
        return 0;
    lludp_time_ms now_ms = clock_now_ms();
    lludp_time_ms deadline_ms = connections_next_deadline(&server->connections);
    deadline_ms = MIN(deadline_ms, linger_deadline_ms);
    deadline_ms = MIN(deadline_ms, handshakes_next_deadline(&server->connections.handshakes));
    for (int i = 0; i < DAEMON_COUNT && server->daemons[i]; i++) {
        MHD_UNSIGNED_LONG_LONG daemon_ms = 0;
        if (MHD_get_timeout(server->daemons[i], &daemon_ms) == MHD_YES &&
            now_ms + daemon_ms < deadline_ms)
            deadline_ms = now_ms + daemon_ms;
    }
    if (deadline_ms == LLUDP_NEVER)
        return -1;
    lludp_time_ms left_ms = deadline_ms > now_ms ? deadline_ms - now_ms : 0;
    return left_ms < INT_MAX ? (int)left_ms : INT_MAX;
}

static void *run(void *context)
{
    struct http_server *server = context;
    struct connections *connections = &server->connections;
    struct pollfd watched[WATCH_LINGERING + LINGER_MAX_SOCKETS] = {
        [WATCH_STOP] = {.fd = server->stop_descriptor, .events = POLLIN},
        [WATCH_OUTBOX] = {.fd = outbox_descriptor(connections->outbox), .events = POLLIN},
        [WATCH_HANDSHAKES] = {.fd = connections->handshakes.epoll, .events = POLLIN},
    };
    for (int i = 0; i < DAEMON_COUNT; i++) {
        struct MHD_Daemon *daemon = server->daemons[i];
        watched[i].fd =
            daemon ? MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd : -1;
        watched[i].events = POLLIN;
    }
    while (!watched[WATCH_STOP].revents) {
        take_turn(server);
        lludp_time_ms deadline_ms = linger_watch(&connections->linger, watched + WATCH_LINGERING);
        poll(watched, WATCH_LINGERING + connections->linger.count, wait_ms(server, deadline_ms));
    }
    connections->stopping = true;
    for (int turn = 0; turn < FINAL_TURNS; turn++)
        take_turn(server);
    return NULL;
}

bool http_server_start(struct http_server *server, struct error *error)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(&server->thread, NULL, run, server);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure)
        return error_set(error, "cannot start the HTTP thread: %s", strerror(failure));
    pthread_setname_np(server->thread, "http");
    server->running = true;
    return true;
}

void http_server_stop(struct http_server *server)
{
    if (server->running) {
        eventfd_write(server->stop_descriptor, 1);
        pthread_join(server->thread, NULL);
        server->running = false;
    }
    for (int i = 0; i < DAEMON_COUNT && server->daemons[i]; i++) {
        MHD_stop_daemon(server->daemons[i]);
        server->daemons[i] = NULL;
    }
}

void http_server_destroy(struct http_server *server)
{
    if (!server)
        return;
    http_server_stop(server);
    connections_free(&server->connections);
    certificate_release(server->renewed);
    if (server->stop_descriptor >= 0)
        close(server->stop_descriptor);
    free(server);
}
