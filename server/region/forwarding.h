/* The post of people who are between regions. For the region's thread.
 *
 * A viewer may stop listening to a region as soon as it is sent on, and starts listening to the
 * next only when it has arrived. So both regions hold its notices meanwhile. The one that it has
 * left then sends them after it, and for a few seconds those that come late. */
#pragma once

#include <sys/queue.h>

#include "grid/post.h"

struct agent;
struct region;

enum {
    FORWARDING_MAX_BYTES = 1 << 20, /* held for one person */
    FORWARDING_MS = 10 * 1000,
};

LIST_HEAD(forwardings, forwarding);

/* False without memory. */
bool forwarding_hold(struct region *region, struct agent *agent);

/* Each of these ends that, and does nothing if there is no hold. */
void forwarding_deliver(struct region *region, struct agent *agent);
void forwarding_send_on(struct region *region, struct agent *agent, lludp_uuid region_id);
void forwarding_discard(struct agent *agent);

/* For every notice that the observer is about to get. True if it is not to get it. */
bool forwarding_intercept(struct region *region, const struct notice *notice);

/* Whether a notice of a kind that serves a whole region may be shown to this agent now. One that
 * has been held is for its recipient alone. */
bool forwarding_lets_through(const struct notice *notice, const struct agent *agent);

void forwarding_close(struct region *region);
