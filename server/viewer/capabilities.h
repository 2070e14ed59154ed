/* Capabilities: the HTTP services of a session, at /cap/REGION/SECRET/NAME.
 *
 * They work from the login on, before the circuit exists, and die with the session. */
#pragma once

#include "base/error.h"
#include "grid/presence.h"
#include "http/server.h"
#include "viewer/event_queue.h"

struct grid;
struct capabilities;
struct region;

/* Those of one region. */
struct capabilities_config {
    lludp_uuid region_id; /* first, as the key of a tree */
    struct grid *grid;
    struct region *region;
    struct presence *presence;
    struct event_queues *events;
    /* What SimulatorFeatures announces. */
    float whisper_range_m, say_range_m, shout_range_m;
    /* Called on the HTTP thread for each seed request, before its reply, with the
     * lludp_viewer_feature bits that the viewer asked for. */
    void (*on_seed)(const struct session *session, uint32_t features, void *context);
    void *context;
    struct upload_tickets *upload_tickets; /* set by capabilities_add() */
};

/* Adds the route to `http`, which has not started yet. */
struct capabilities *capabilities_create(struct http_server *http, struct error *error);
/* After the HTTP server has stopped and the grid's jobs have ended. Takes NULL. */
void capabilities_destroy(struct capabilities *capabilities);

/* Thread-safe. `config` stays the caller's. Once it is removed no handler has it, but the jobs and
 * errands that handlers began still may. */
bool capabilities_add(struct capabilities *capabilities, struct capabilities_config *config,
                      struct error *error);
void capabilities_remove(struct capabilities *capabilities,
                         const struct capabilities_config *config);
