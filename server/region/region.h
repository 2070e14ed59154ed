/* A running region, as other threads see it. Every function here is thread-safe.
 *
 * A region has one thread, which owns its world and its agents. Others reach it through a bounded
 * mailbox. region/runner.h starts and stops it; region/agents.h is for its own thread. */
#pragma once

#include "grid/accounts.h"
#include "grid/appearances.h"
#include "grid/preferences.h"
#include "grid/presence.h"

struct region;

/* Fixed while the region runs. */
struct region_identity {
    lludp_uuid id;
    _Atomic(const char *) name; /* a god can change it; the text lasts as long as the region */
    uint32_t x_m, y_m;          /* the south-west corner on the grid */
    uint32_t size_m;
    lludp_address address; /* of its UDP socket; ip 0 is every interface */
};

const struct region_identity *region_identity(const struct region *region);

/* Tells the region that a session's seed capability has been answered, and which LLUDP_VIEWER_...
 * features the request revealed. */
void region_seed_answered(struct region *region, const struct session *session, uint32_t features);

/* `agent` is NULL if the session is no longer here. */
struct agent;
typedef void region_errand(struct agent *agent, void *observer_context, void *context);

/* If true, `errand` runs exactly once on the region's thread; if false, the region is busy or
 * stopping and it never runs. */
bool region_call(struct region *region, lludp_uuid session_id, region_errand *errand,
                 void *context);
