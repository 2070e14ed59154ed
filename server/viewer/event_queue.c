/* Events are kept as the XML that they will be sent in, which is compact and easy to bound. A
 * queue's bytes are the batch that has been sent but not acknowledged, then the events since. */
#include "viewer/event_queue.h"

#include "base/clock.h"
#include "base/ids.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Viewers count an answer within 10 s as an error, and some give up after 30 s. */
    DEFAULT_HOLD_MS = 22000,
    MAX_QUEUED_BYTES = 4 << 20,
    GOODBYE_GRACE_MS = 15000,
    MAX_GOODBYES = 4096,
};

static const char no_events[] = "<llsd><map><key>events</key><array></array></map></llsd>";

struct queue {
    lludp_uuid session_id; /* first, as the key of the tree */
    char *events;
    size_t size, capacity;
    size_t batch_size;
    int32_t batch_id;
    struct http_request *held;
};

struct goodbye {
    lludp_uuid capability_secret;
    lludp_time_ms deadline_ms;
};

struct event_queues {
    struct presence *presence;
    unsigned hold_ms;
    pthread_mutex_t lock;
    void *tree;
    size_t goodbye_count; /* ever added to the ring */
    struct goodbye goodbyes[MAX_GOODBYES];
};

static struct queue *find(struct event_queues *queues, lludp_uuid session_id)
{
    struct queue **node = tfind(&session_id, &queues->tree, ids_compare);
    return node ? *node : NULL;
}

static void release_held(struct queue *queue, enum http_status status, const char *reason)
{
    if (queue->held)
        http_reply_text(queue->held, status, reason);
    queue->held = NULL;
}

/* 404 is what makes a viewer stop polling. */
static void free_queue(void *context)
{
    struct queue *queue = context;
    release_held(queue, HTTP_NOT_FOUND, "the session has ended");
    free(queue->events);
    free(queue);
}

static bool on_session_begin(const struct session *session, void *context)
{
    struct event_queues *queues = context;
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return false;
    queue->session_id = session->session_id;
    pthread_mutex_lock(&queues->lock);
    bool added = tsearch(queue, &queues->tree, ids_compare);
    pthread_mutex_unlock(&queues->lock);
    if (!added)
        free(queue);
    return added;
}

static void on_session_end(const struct session *session, void *context)
{
    struct event_queues *queues = context;
    pthread_mutex_lock(&queues->lock);
    struct queue *queue = find(queues, session->session_id);
    if (queue) {
        tdelete(queue, &queues->tree, ids_compare);
        free_queue(queue);
    }
    queues->goodbyes[queues->goodbye_count++ % MAX_GOODBYES] =
        (struct goodbye){session->capability_secret, clock_now_ms() + GOODBYE_GRACE_MS};
    pthread_mutex_unlock(&queues->lock);
}

struct event_queues *event_queues_create(struct presence *presence, unsigned hold_ms)
{
    struct event_queues *queues = calloc(1, sizeof *queues);
    if (!queues)
        return NULL;
    queues->presence = presence;
    queues->hold_ms = hold_ms ? hold_ms : DEFAULT_HOLD_MS;
    pthread_mutex_init(&queues->lock, NULL);
    presence_listen(presence,
                    &(struct presence_listener){on_session_begin, on_session_end, queues});
    return queues;
}

void event_queues_destroy(struct event_queues *queues)
{
    if (!queues)
        return;
    presence_listen(queues->presence, NULL);
    tdestroy(queues->tree, free_queue);
    pthread_mutex_destroy(&queues->lock);
    free(queues);
}

/* A batch that may have arrived is sent again unchanged, so that its id names the same events. */
static void send_batch(struct queue *queue)
{
    if (queue->batch_size == 0) {
        queue->batch_size = queue->size;
        queue->batch_id = queue->batch_id % INT32_MAX + 1;
    }
    char *body = NULL;
    int size = asprintf(&body,
                        "<llsd><map><key>events</key><array>%.*s</array>"
                        "<key>id</key><integer>%" PRId32 "</integer></map></llsd>",
                        (int)queue->batch_size, queue->events, queue->batch_id);
    if (size < 0) {
        release_held(queue, HTTP_UNAVAILABLE, "the server is out of memory");
        return;
    }
    http_reply(queue->held, HTTP_OK, HTTP_TYPE_LLSD, body, (size_t)size);
    queue->held = NULL;
}

static void drop_batch(struct queue *queue)
{
    queue->size -= queue->batch_size;
    if (queue->size > 0) {
        memmove(queue->events, queue->events + queue->batch_size, queue->size);
    } else {
        free(queue->events);
        queue->events = NULL;
        queue->capacity = 0;
    }
    queue->batch_size = 0;
}

static lludp_status append(struct queue *queue, const char *event, size_t size)
{
    if (size > MAX_QUEUED_BYTES - queue->size)
        return LLUDP_FULL;
    if (queue->size + size >= queue->capacity) {
        size_t capacity = queue->size * 2 + size + 1;
        char *events = realloc(queue->events, capacity);
        if (!events)
            return LLUDP_NO_MEMORY;
        queue->events = events;
        queue->capacity = capacity;
    }
    memcpy(queue->events + queue->size, event, size + 1);
    queue->size += size;
    if (queue->held)
        send_batch(queue);
    return LLUDP_OK;
}

/* The XML of a value, without the <llsd> element around it. */
static lludp_status format_fragment(const lludp_llsd *value, char **fragment)
{
    size_t size = 0;
    lludp_status status = lludp_llsd_format(LLUDP_LLSD_AS_XML, value, fragment, &size);
    if (status == LLUDP_OK) {
        size -= strlen("<llsd></llsd>");
        memmove(*fragment, *fragment + strlen("<llsd>"), size);
        (*fragment)[size] = '\0';
    }
    return status;
}

static lludp_status format_event(const char *message, const lludp_llsd *body, char **event)
{
    char *name_xml = NULL;
    char *body_xml = NULL;
    lludp_llsd *name = lludp_llsd_string(message);
    lludp_status status = format_fragment(name, &name_xml);
    if (status == LLUDP_OK)
        status = format_fragment(body, &body_xml);
    if (status == LLUDP_OK &&
        asprintf(event, "<map><key>message</key>%s<key>body</key>%s</map>", name_xml, body_xml) < 0)
        status = LLUDP_NO_MEMORY;
    lludp_llsd_free(name);
    free(name_xml);
    free(body_xml);
    return status;
}

lludp_status event_queue_push(struct event_queues *queues, lludp_uuid session_id,
                              const char *message, const lludp_llsd *body)
{
    char *event = NULL;
    lludp_status status = format_event(message, body, &event);
    if (status != LLUDP_OK)
        return status;
    pthread_mutex_lock(&queues->lock);
    struct queue *queue = find(queues, session_id);
    status = queue ? append(queue, event, strlen(event)) : LLUDP_CLOSED;
    pthread_mutex_unlock(&queues->lock);
    free(event);
    return status;
}

void event_queue_drop_batch(struct event_queues *queues, lludp_uuid session_id)
{
    pthread_mutex_lock(&queues->lock);
    struct queue *queue = find(queues, session_id);
    if (queue)
        drop_batch(queue);
    pthread_mutex_unlock(&queues->lock);
}

/* Viewers expect an idle poll to end in a 502. node-metaverse, whose HTTP library calls itself
 * "got", goes deaf for five seconds after anything but a 200 that holds an LLSD map. */
static enum http_status idle_status(const struct http_request *request)
{
    const char *client = http_request_header(request, "User-Agent");
    return client && strncmp(client, "got ", strlen("got ")) == 0 ? HTTP_OK : HTTP_BAD_GATEWAY;
}

void event_queue_poll(struct event_queues *queues, lludp_uuid session_id,
                      struct http_request *request, const lludp_llsd *poll)
{
    pthread_mutex_lock(&queues->lock);
    struct queue *queue = find(queues, session_id);
    if (queue) {
        release_held(queue, HTTP_BAD_GATEWAY, "a newer poll has replaced this one");
        if (lludp_llsd_as_integer(lludp_llsd_get(poll, "ack")) == queue->batch_id)
            drop_batch(queue);
    }
    if (lludp_llsd_as_boolean(lludp_llsd_get(poll, "done"))) {
        http_reply_llsd(request, lludp_llsd_map());
    } else if (!queue) {
        http_reply_text(request, HTTP_NOT_FOUND, "the session has ended");
    } else {
        http_set_fallback(request, queues->hold_ms, idle_status(request), HTTP_TYPE_LLSD,
                          no_events);
        queue->held = request;
        if (queue->size > 0)
            send_batch(queue);
    }
    pthread_mutex_unlock(&queues->lock);
}

bool event_queue_just_closed(struct event_queues *queues, lludp_uuid capability_secret)
{
    lludp_time_ms now_ms = clock_now_ms();
    bool found = false;
    pthread_mutex_lock(&queues->lock);
    for (size_t age = 1; !found && age <= queues->goodbye_count && age <= MAX_GOODBYES; age++) {
        const struct goodbye *goodbye =
            &queues->goodbyes[(queues->goodbye_count - age) % MAX_GOODBYES];
        if (goodbye->deadline_ms < now_ms)
            break;
        found = lludp_uuid_equal(goodbye->capability_secret, capability_secret);
    }
    pthread_mutex_unlock(&queues->lock);
    return found;
}
