/* The event queues of all sessions: messages that reach a viewer by HTTP long poll.
 *
 * A queue belongs to its session, not to a connection, and goes when the session ends. Events leave
 * in numbered batches, and a batch is sent again until a poll's `ack` names it. Thread-safe. */
#pragma once

#include "grid/presence.h"
#include "http/request.h"

struct event_queues;

/* Becomes the listener of `presence`. `hold_ms` is how long an idle poll is held: 0 for the time
 * that viewers need. NULL without memory. */
struct event_queues *event_queues_create(struct presence *presence, unsigned hold_ms);
void event_queues_destroy(struct event_queues *queues);

/* `body` is borrowed. Push nothing before the circuit is open: the viewer has no handlers yet.
 * LLUDP_CLOSED if the session has ended; LLUDP_FULL if its viewer has stopped polling and the queue
 * is at its limit. */
lludp_status event_queue_push(struct event_queues *queues, lludp_uuid session_id,
                              const char *message, const lludp_llsd *body);

/* The viewer has acted on the batch that it was last sent, and may never acknowledge it. */
void event_queue_drop_batch(struct event_queues *queues, lludp_uuid session_id);

/* Answers an EventQueueGet request whose body is `poll`, now or later. For a session that has
 * ended, only a goodbye (`done`) succeeds. */
void event_queue_poll(struct event_queues *queues, lludp_uuid session_id,
                      struct http_request *request, const lludp_llsd *poll);

/* Whether this is the secret of a session that ended moments ago, and so may still say goodbye. */
bool event_queue_just_closed(struct event_queues *queues, lludp_uuid capability_secret);
