/* A viewer's HTTP side: the login, the seed capability, and then an event-queue poll for good. */
#pragma once

#include "load/http.h"
#include "load/options.h"

#include <lludp/llsd.h>

enum session_stage { SESSION_IDLE, SESSION_LOGGING_IN, SESSION_READY, SESSION_REFUSED };

typedef void session_listener(const char *name, const lludp_llsd *body, void *context);

struct session {
    enum session_stage stage;
    lludp_uuid agent_id, session_id;
    uint32_t circuit_code;
    lludp_address region;
    unsigned poll_errors;

    struct http *http;
    struct http_channel channel;
    session_listener *on_event; /* may be NULL; it must not end this session */
    void *listener;
    char *seed_url, *queue_url;
    int32_t event_id; /* the last batch received, or 0 */
    time_us polled, next_poll;
};

void session_start(struct session *session, struct http *http, const struct options *options,
                   unsigned account, lludp_vec3 place);
/* The same login in another region of that server, which has yet to be given its seed. */
void session_extend(struct session *session, const struct session *first, uint16_t port);
/* Does nothing if it has one. */
void session_seed(struct session *session, const char *url);
void session_run(struct session *session, time_us now);
void session_end(struct session *session);
