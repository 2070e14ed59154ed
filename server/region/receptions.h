/* Handing an avatar over to another region: the side that it comes to. For the region's thread.
 *
 * A traveller waits as a child. When its viewer asks to enter, one transaction claims the avatar
 * (grid/handovers.h), saves its last place and tells the source. */
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "grid/handovers.h"
#include "region/admission.h"

struct itinerary;

struct receptions {
    LIST_HEAD(, reception) claims;
    uint32_t claim_count;
    uv_timer_t retry_timer;
};

extern const struct admission_rules RECEPTIONS_RULES;

/* For the source. */
struct post_question receptions_question(const struct agent *agent, const struct handover *handover,
                                         const struct itinerary *itinerary);

/* A child's viewer asks to enter. The observer hears that it has arrived, or is turned away. */
void receptions_claim(struct region *region, struct agent *agent);

/* The agent is about to leave. */
void receptions_abandon(struct agent *agent);
