/* A viewer's HTTP side: the login, the seed capability, and then an event-queue poll for good. */
#pragma once

#include "load/http.h"
#include "load/options.h"

enum session_stage { SESSION_IDLE, SESSION_LOGGING_IN, SESSION_READY, SESSION_REFUSED };

struct session {
    enum session_stage stage;
    lludp_uuid agent_id, session_id;
    uint32_t circuit_code;
    lludp_address region;
    unsigned poll_errors;

    struct http *http;
    struct http_channel channel;
    char *queue_url;
    int32_t event_id; /* the last batch received, or 0 */
    time_us polled, next_poll;
};

void session_start(struct session *session, struct http *http, const struct options *options,
                   unsigned account, lludp_vec3 place);
void session_run(struct session *session, time_us now);
void session_end(struct session *session);
