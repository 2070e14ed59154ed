/* Handing an avatar over to another region: the side that it leaves. For the region's thread.
 *
 * A journey asks the target to expect the traveller, commits the luggage, and sends the viewer on.
 * The avatar stays here until the target has claimed it (grid/handovers.h), so a journey that fails
 * leaves it where it was. Otherwise its agent becomes a child of this region. */
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "base/error.h"
#include "grid/accounts.h"
#include "region/observer.h"

struct region;

/* For the target to get ready, and then again for the viewer to arrive. */
enum { JOURNEY_DEFAULT_TIMEOUT_MS = 10 * 1000 };

struct journeys {
    LIST_HEAD(, journey) list;
    uv_timer_t timer;
    uint32_t timeout_ms;
};

/* Called exactly once, and never before the journey's start has returned. `has_left` is false if
 * the avatar is still here, or its visit has ended. */
typedef void journey_end(struct region *region, bool has_left, void *context);

struct itinerary {
    enum teleport_way way;
    struct account_place place; /* any values will do */
    /* These two are for one who goes across a border unseated. It is packed no sooner, wherever it
     * then presses against the edge; one who has turned away stays. */
    uint32_t delay_ms;
    lludp_vec3 offset; /* of the target's corner */
    journey_end *end;  /* may be NULL */
    void *context;
};

/* ERROR_REFUSED while one is under way. */
bool journeys_are_possible(const struct agent *agent, struct error *error);

/* If true, the observer hears how it goes. */
bool journeys_begin(struct region *region, struct agent *agent, const struct itinerary *itinerary,
                    struct error *error);

/* Hands over an avatar that sits on an object which the neighbour now has under the same prim ids.
 * The seat is noted at once, so the object may be removed from here afterwards. The avatar arrives
 * in the same place on the same prim, or failing that stands at `position`, which is in the
 * neighbour's frame. `end` may be NULL. False, with nothing done, if the agent is on its way
 * elsewhere already. A later refusal is shown to its user. */
bool journeys_ride(struct region *region, struct agent *agent, lludp_uuid region_id,
                   lludp_vec3 position, journey_end *end, void *context);

/* The rest do nothing for an agent that is on no journey. */

/* Calls off a teleport that its user has asked for, unless the avatar has been claimed. */
void journeys_cancel(struct agent *agent);
/* The agent may not stay. If its journey fails, its visit ends with this constant sentence. */
void journeys_insist(struct agent *agent, const char *reason);
/* Whether viewers are to go on extrapolating it across the border that it presses against. */
bool journeys_is_coasting(const struct agent *agent);
/* The agent is about to leave. */
void journeys_abandon(struct agent *agent);

/* The viewer has logged out of this region. If its avatar is, or may be, in another by now, the
 * session is ended there too. */
void journeys_log_out(struct region *region, const struct agent *agent);

/* NOTICE_HANDOVER is {token, refusal} from the target. Without a refusal it has the avatar. */
void journeys_take_notice(struct region *region, struct agent *recipient,
                          const struct notice *notice);
