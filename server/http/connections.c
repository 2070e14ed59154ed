/* A connection goes round four phases: idle, receiving, handling, replying.
 *
 * libmicrohttpd calls for a request once with its head, once with each piece of its body, and then
 * again and again until it gets a response or the connection is suspended. It reads pipelined
 * requests one at a time, so replies stay in order. */
#include "http/connections.h"

#include "base/clock.h"
#include "http/connection.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* Bodies and replies up to this size are not refused for what others are holding. */
    SMALL_BYTES = 64 << 10,
    STATUSES_PER_CLASS = 100,
    /* A chunked body can be refused only at its end. Past this, the connection is closed. */
    MAX_DISCARDED_BYTES = 16 << 20,
};

struct refusal {
    enum http_status status;
    const char *text;
};

static const struct refusal no_such_path = {HTTP_NOT_FOUND, "nothing is served at this path\n"};
static const struct refusal wrong_method = {HTTP_METHOD_NOT_ALLOWED,
                                            "this path does not take that method\n"};
static const struct refusal too_large = {HTTP_CONTENT_TOO_LARGE,
                                         "the body is too large for this path\n"};
static const struct refusal overloaded = {HTTP_UNAVAILABLE, "the server is busy; try again\n"};
static const struct refusal shutting_down = {HTTP_UNAVAILABLE, "the server is shutting down\n"};
static const struct refusal not_secure = {
    HTTP_FORBIDDEN, "this server takes only HTTPS; use its https:// address\n"};

static void drop_body(struct connections *connections, struct exchange *exchange)
{
    shares_remove_bytes(&connections->shares, exchange->share, SHARE_BODIES,
                        exchange->body_capacity);
    free(exchange->body);
    exchange->body = NULL;
    exchange->body_size = exchange->body_capacity = 0;
}

/* Ends the wait for a reply. A `response` of NULL, for lack of memory, closes the connection. */
static void respond(struct connections *connections, struct connection *connection,
                    enum http_status status, const char *content_type,
                    struct MHD_Response *response)
{
    struct exchange *exchange = &connection->exchange;
    if (response) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
        /* Users upload assets: a browser must not guess that one is a page. */
        MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    }
    if (exchange->request)
        outbox_abandon(exchange->request);
    if (exchange->suspended)
        MHD_resume_connection(connection->source);
    exchange->request = NULL;
    exchange->suspended = false;
    exchange->fallback_due_ms = 0;
    exchange->phase = PHASE_REPLYING;
    exchange->status = status;
    exchange->response = response;
    connections->totals.replies[status / STATUSES_PER_CLASS]++;
    connection_await_client(connections, connection);
}

static struct MHD_Response *constant_response(const char *text)
{
    return MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
}

static void refuse(struct connections *connections, struct connection *connection,
                   const struct refusal *refusal)
{
    respond(connections, connection, refusal->status, HTTP_TYPE_TEXT,
            constant_response(refusal->text));
}

/* The response takes over the reply's body. NULL if there is no room for it. */
static struct MHD_Response *response_of(const struct connections *connections,
                                        const struct share *share, struct reply *reply)
{
    if (reply->headers.failed ||
        (reply->size > SMALL_BYTES &&
         !shares_have_room(&connections->shares, share, SHARE_REPLIES, reply->size)))
        return NULL;
    struct MHD_Response *response =
        reply->file.is_open
            ? MHD_create_response_from_fd64(reply->file.size, reply->file.descriptor)
            : MHD_create_response_from_buffer_with_free_callback_cls(
                  reply->size, (void *)reply->body, reply->release, reply->owner);
    if (!response)
        return NULL;
    reply->release = NULL;
    reply->file.is_open = false;
    if (reply->content_range[0])
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_RANGE, reply->content_range);
    for (size_t at = 0; at < reply->headers.size;) {
        const char *name = (const char *)reply->headers.data + at, *value = strchr(name, '\0') + 1;
        MHD_add_response_header(response, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    return response;
}

static void pass_on(struct connections *connections, struct connection *connection,
                    struct reply *reply)
{
    connection->exchange.request = NULL;
    struct MHD_Response *response = response_of(connections, connection->exchange.share, reply);
    if (response) {
        connection->exchange.reply_bytes = reply->size;
        shares_add_bytes(&connections->shares, connection->exchange.share, SHARE_REPLIES,
                         reply->size);
        connections->totals.replied_bytes += reply->size;
        respond(connections, connection, reply->status, reply->content_type, response);
    } else {
        refuse(connections, connection, &overloaded);
    }
    reply_free(reply);
}

lludp_time_ms connections_next_deadline(const struct connections *connections)
{
    const struct connection *first = TAILQ_FIRST(&connections->on_timer);
    return first ? first->exchange.fallback_due_ms : LLUDP_NEVER;
}

void connections_deliver(struct connections *connections, lludp_time_ms now_ms)
{
    struct reply reply;
    struct connection *connection = NULL;
    while ((connection = outbox_take(connections->outbox, &reply)))
        pass_on(connections, connection, &reply);

    while (connections_next_deadline(connections) <= now_ms) {
        connection = TAILQ_FIRST(&connections->on_timer);
        struct fallback fallback = connection->exchange.request->fallback;
        respond(connections, connection, fallback.status, fallback.content_type,
                constant_response(fallback.body));
    }
    while (connections->stopping && (connection = TAILQ_FIRST(&connections->on_handler)))
        refuse(connections, connection, &shutting_down);
    while (connections->stopping && (connection = TAILQ_FIRST(&connections->on_timer)))
        refuse(connections, connection, &shutting_down);
}

/* 0, which no route takes, for any other method. */
static enum http_method method_named(const char *name)
{
    static const struct {
        const char *name;
        enum http_method method;
    } methods[] = {{"GET", HTTP_GET},
                   {"POST", HTTP_POST},
                   {"HEAD", HTTP_GET},
                   {"PUT", HTTP_PUT},
                   {"DELETE", HTTP_DELETE}};
    for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
        if (strcmp(name, methods[i].name) == 0)
            return methods[i].method;
    }
    return 0;
}

static bool path_matches(const char *pattern, const char *path)
{
    size_t length = strcspn(pattern, "*");
    return strncmp(pattern, path, length) == 0 && (pattern[length] || !path[length]);
}

static bool must_be_secure(const struct connections *connections, const struct http_request *head)
{
    return connections->required_url && !head->origin.is_secure && !head->origin.is_local;
}

/* For someone who has typed an address. Only a path that needs no escaping is sent back. */
static bool redirect(struct connections *connections, struct connection *connection,
                     const struct http_request *head)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyz-/";
    char *url;
    if (head->method != HTTP_GET || head->path[strspn(head->path, PLAIN)] ||
        asprintf(&url, "%s%s", connections->required_url, head->path) < 0)
        return false;
    struct MHD_Response *response = constant_response(not_secure.text);
    if (response)
        MHD_add_response_header(response, MHD_HTTP_HEADER_LOCATION, url);
    free(url);
    respond(connections, connection, HTTP_TEMPORARY_REDIRECT, HTTP_TYPE_TEXT, response);
    return true;
}

static void choose_route(const struct connections *connections, struct exchange *exchange,
                         const struct http_request *head)
{
    exchange->refusal = connections->stopping ? &shutting_down : &no_such_path;
    for (size_t i = 0; i < connections->route_count && !connections->stopping; i++) {
        const struct http_route *route = &connections->routes[i];
        if (!path_matches(route->path, head->path))
            continue;
        exchange->refusal = route->methods & head->method ? NULL : &wrong_method;
        if (!exchange->refusal) {
            exchange->route = route;
            exchange->body_limit =
                route->body_limit ? route->body_limit(head, route->context) : route->max_body_bytes;
            return;
        }
    }
}

/* Refusing now closes the connection, so a small body is read first even if it is not wanted. */
static void receive_head(struct connections *connections, struct connection *connection,
                         const struct http_request *head)
{
    struct exchange *exchange = &connection->exchange;
    exchange->phase = PHASE_RECEIVING;
    choose_route(connections, exchange, head);
    if (must_be_secure(connections, head) && !(exchange->route && exchange->route->allows_plain))
        exchange->refusal = &not_secure;
    exchange->share = shares_take(&connections->shares, head->origin.peer.ip);
    if (!exchange->share)
        exchange->refusal = &overloaded;
    const char *header = http_request_header(head, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t announced = header ? strtoull(header, NULL, 10) : 0;
    if (!exchange->refusal && announced > exchange->body_limit)
        exchange->refusal = &too_large;
    if (exchange->refusal && announced > SMALL_BYTES) {
        connection->must_linger = true;
        refuse(connections, connection, exchange->refusal);
    }
}

/* The buffer grows with what has really come, not with what was announced. */
static const struct refusal *append_body(struct connections *connections, struct exchange *exchange,
                                         const char *piece, size_t size)
{
    size_t needed = exchange->body_size + size;
    if (needed > exchange->body_limit)
        return &too_large;
    if (needed > exchange->body_capacity) {
        size_t capacity = needed + exchange->body_capacity;
        size_t growth = capacity - exchange->body_capacity;
        bool allowed =
            needed <= SMALL_BYTES ||
            shares_have_room(&connections->shares, exchange->share, SHARE_BODIES, growth);
        uint8_t *body = allowed ? realloc(exchange->body, capacity) : NULL;
        if (!body)
            return &overloaded;
        exchange->body = body;
        exchange->body_capacity = capacity;
        shares_add_bytes(&connections->shares, exchange->share, SHARE_BODIES, growth);
    }
    memcpy(exchange->body + exchange->body_size, piece, size);
    exchange->body_size = needed;
    return NULL;
}

static bool receive_body(struct connections *connections, struct exchange *exchange,
                         const char *piece, size_t size)
{
    if (!exchange->refusal)
        exchange->refusal = append_body(connections, exchange, piece, size);
    if (exchange->refusal) {
        drop_body(connections, exchange);
        exchange->discarded_bytes += size;
    }
    return exchange->discarded_bytes <= MAX_DISCARDED_BYTES;
}

static void call_handler(struct connections *connections, struct connection *connection,
                         struct http_request *head)
{
    struct exchange *exchange = &connection->exchange;
    head->connection = connection;
    head->body = (lludp_bytes){exchange->body, exchange->body_size};
    head->range = range_parse(http_request_header(head, MHD_HTTP_HEADER_RANGE));
    if (connections->stopping)
        exchange->refusal = &shutting_down;
    if (exchange->refusal == &not_secure && redirect(connections, connection, head))
        return;
    exchange->request = exchange->refusal ? NULL : outbox_issue(connections->outbox, head);
    if (!exchange->request) {
        refuse(connections, connection, exchange->refusal ? exchange->refusal : &overloaded);
        return;
    }

    exchange->phase = PHASE_HANDLING;
    exchange->route->handle(exchange->request, exchange->route->context);
    if (exchange->request->is_body_taken)
        exchange->body = NULL;
    drop_body(connections, exchange);
    struct reply reply;
    if (outbox_take_prompt(exchange->request, &reply)) {
        pass_on(connections, connection, &reply);
        return;
    }
    unsigned delay_ms = exchange->request->fallback.delay_ms;
    exchange->fallback_due_ms = delay_ms ? clock_now_ms() + delay_ms : 0;
    connection_move_to(connections, delay_ms ? &connections->on_timer : &connections->on_handler,
                       connection);
}

enum MHD_Result connections_on_request(void *context, struct MHD_Connection *source,
                                       const char *path, const char *method, const char *version,
                                       const char *upload, size_t *upload_size,
                                       void **request_context)
{
    struct connections *connections = context;
    struct connection *connection =
        MHD_get_connection_info(source, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection || connection->evicted)
        return MHD_NO;
    *request_context = connection;
    handshakes_remove(&connections->handshakes, &connection->handshake);

    struct exchange *exchange = &connection->exchange;
    if (exchange->phase == PHASE_IDLE)
        exchange->origin = origin_of(source, version, &connections->proxies);
    struct http_request head = {
        .source = source, .method = method_named(method), .path = path, .origin = exchange->origin};
    if (*upload_size > 0) {
        bool goes_on = receive_body(connections, exchange, upload, *upload_size);
        *upload_size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    if (exchange->phase == PHASE_IDLE) {
        receive_head(connections, connection, &head);
    } else if (exchange->phase == PHASE_RECEIVING) {
        call_handler(connections, connection, &head);
    } else if (exchange->phase == PHASE_HANDLING) {
        /* One call later than it could be. By now the daemon has stopped reading, so on resuming
         * it does not drop a client that has merely closed its sending side. */
        exchange->suspended = true;
        MHD_suspend_connection(source);
    }
    if (exchange->phase != PHASE_REPLYING)
        return MHD_YES;
    return MHD_queue_response(source, exchange->status, exchange->response);
}

void connections_on_request_end(void *context, struct MHD_Connection *source,
                                void **request_context, enum MHD_RequestTerminationCode code)
{
    (void)source;
    (void)code;
    struct connections *connections = context;
    struct connection *connection = *request_context;
    if (!connection)
        return;
    struct exchange *exchange = &connection->exchange;
    if (exchange->request)
        outbox_abandon(exchange->request);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    shares_remove_bytes(&connections->shares, exchange->share, SHARE_REPLIES,
                        exchange->reply_bytes);
    drop_body(connections, exchange);
    shares_give_back(&connections->shares, exchange->share);
    *exchange = (struct exchange){0};
    connection_await_client(connections, connection);
}
