#include "http/outbox.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct outbox {
    atomic_size_t references; /* the server, and each request */
    int descriptor;
    pthread_mutex_t lock;
    TAILQ_HEAD(, http_request) answered;
    _Atomic uint8_t claims[UINT16_MAX + 1];
};

struct outbox *outbox_create(void)
{
    struct outbox *outbox = calloc(1, sizeof *outbox);
    if (!outbox)
        return NULL;
    outbox->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (outbox->descriptor < 0) {
        free(outbox);
        return NULL;
    }
    atomic_init(&outbox->references, 1);
    pthread_mutex_init(&outbox->lock, NULL);
    TAILQ_INIT(&outbox->answered);
    return outbox;
}

void outbox_release(struct outbox *outbox)
{
    if (atomic_fetch_sub(&outbox->references, 1) > 1)
        return;
    close(outbox->descriptor);
    pthread_mutex_destroy(&outbox->lock);
    free(outbox);
}

int outbox_descriptor(const struct outbox *outbox)
{
    return outbox->descriptor;
}

struct http_request *outbox_issue(struct outbox *outbox, const struct http_request *head)
{
    struct http_request *request = malloc(sizeof *request);
    if (!request)
        return NULL;
    *request = *head;
    request->outbox = outbox;
    request->in_handler = true;
    atomic_fetch_add(&outbox->references, 1);
    return request;
}

bool http_request_claim(struct http_request *request, uint16_t sender, uint8_t limit)
{
    _Atomic uint8_t *claims = &request->outbox->claims[sender];
    if (*claims >= limit)
        return false;
    ++*claims;
    request->claims = claims;
    return true;
}

void reply_free(struct reply *reply)
{
    if (reply->release)
        reply->release(reply->owner);
    if (reply->file.is_open)
        close(reply->file.descriptor);
    buffer_free(&reply->headers);
}

static void free_request(struct http_request *request)
{
    if (request->claims)
        --*request->claims;
    outbox_release(request->outbox);
    reply_free(&request->reply);
    free(request);
}

void outbox_post(struct http_request *request)
{
    struct outbox *outbox = request->outbox;
    pthread_mutex_lock(&outbox->lock);
    bool wanted = request->connection != NULL;
    request->answered = true;
    if (wanted && !request->in_handler) {
        if (TAILQ_EMPTY(&outbox->answered))
            eventfd_write(outbox->descriptor, 1);
        TAILQ_INSERT_TAIL(&outbox->answered, request, link);
    }
    pthread_mutex_unlock(&outbox->lock);
    if (!wanted)
        free_request(request);
}

static void remove_answered(struct outbox *outbox, struct http_request *request)
{
    eventfd_t count;
    TAILQ_REMOVE(&outbox->answered, request, link);
    if (TAILQ_EMPTY(&outbox->answered))
        eventfd_read(outbox->descriptor, &count);
}

static void give_up_reply(struct http_request *request, struct reply *reply)
{
    *reply = request->reply;
    request->reply = (struct reply){0};
    free_request(request);
}

bool outbox_take_prompt(struct http_request *request, struct reply *reply)
{
    pthread_mutex_lock(&request->outbox->lock);
    request->in_handler = false;
    bool answered = request->answered;
    pthread_mutex_unlock(&request->outbox->lock);
    if (answered)
        give_up_reply(request, reply);
    return answered;
}

struct connection *outbox_take(struct outbox *outbox, struct reply *reply)
{
    pthread_mutex_lock(&outbox->lock);
    struct http_request *request = TAILQ_FIRST(&outbox->answered);
    if (request)
        remove_answered(outbox, request);
    pthread_mutex_unlock(&outbox->lock);
    if (!request)
        return NULL;

    struct connection *connection = request->connection;
    give_up_reply(request, reply);
    return connection;
}

void outbox_abandon(struct http_request *request)
{
    struct outbox *outbox = request->outbox;
    pthread_mutex_lock(&outbox->lock);
    bool answered = request->answered;
    if (answered)
        remove_answered(outbox, request);
    request->connection = NULL;
    pthread_mutex_unlock(&outbox->lock);
    if (answered)
        free_request(request);
}
