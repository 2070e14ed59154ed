/* The inside of a request, and the outbox that carries replies back to the HTTP thread.
 *
 * A request belongs to its handler until the reply, and then to the HTTP thread. If that thread has
 * abandoned it meanwhile, replying frees it. The outbox lasts as long as any request. */
#pragma once

#include "base/buffer.h"
#include "http/origin.h"
#include "http/range.h"
#include "http/request.h"

#include <microhttpd.h>
#include <sys/queue.h>

struct connection;
struct outbox;

struct reply {
    enum http_status status;
    const char *content_type;
    const void *body;
    size_t size;
    void (*release)(void *owner); /* NULL if there is nothing to release */
    void *owner;
    char content_range[RANGE_TEXT_SIZE]; /* or empty */
    struct buffer headers;               /* names and values in turn, each with its NUL */
    struct reply_file {
        bool is_open; /* and then it is the body */
        int descriptor;
        uint64_t size;
    } file;
};

/* Gives up whatever it still holds. */
void reply_free(struct reply *reply);

struct fallback {
    unsigned delay_ms; /* 0 if there is none */
    enum http_status status;
    const char *content_type;
    const char *body;
};

struct http_request {
    /* Valid while the handler runs. */
    struct MHD_Connection *source;
    enum http_method method;
    const char *path;
    struct origin origin;
    lludp_bytes body;
    bool is_body_taken;

    struct range range;
    struct fallback fallback;
    struct reply reply;
    _Atomic uint8_t *claims; /* its sender's count, if it is counted */

    /* Guarded by the outbox's lock. */
    struct outbox *outbox;
    struct connection *connection; /* NULL once abandoned */
    bool in_handler;               /* a reply then needs no wake-up */
    bool answered;
    TAILQ_ENTRY(http_request) link;
};

/* NULL, with errno set, if the system refuses. */
struct outbox *outbox_create(void);
/* Every request must have been taken or abandoned. */
void outbox_release(struct outbox *outbox);
/* Readable while there is a reply to take. */
int outbox_descriptor(const struct outbox *outbox);

/* A copy of `head` on the heap, for a handler. NULL without memory. */
struct http_request *outbox_issue(struct outbox *outbox, const struct http_request *head);
/* Hands over `request->reply`, from any thread. */
void outbox_post(struct http_request *request);
/* After its handler has returned. True, having freed the request, if the reply has come. */
bool outbox_take_prompt(struct http_request *request, struct reply *reply);
/* The connection that the oldest reply is for, or NULL if there is none. Frees its request. */
struct connection *outbox_take(struct outbox *outbox, struct reply *reply);
/* Nobody will take this request's reply, whether it has come or not. */
void outbox_abandon(struct http_request *request);
