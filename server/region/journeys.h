/* Handing an avatar over to another region: the side that it leaves. For the region's thread.
 *
 * A journey asks the target to expect the traveller, commits the luggage, and sends the viewer on.
 * The avatar stays here until the target has claimed it (grid/handovers.h), so a journey that fails
 * leaves it where it was. Its agent is then a child of this region. */
#pragma once

#include "base/error.h"
#include "world/crowd.h"

struct agent;
struct region;

/* Called exactly once, and never before journeys_ride() has returned. `has_left` is false if the
 * avatar is still here, or its visit has ended. */
typedef void ride_end(struct region *region, bool has_left, void *context);

/* Hands over an avatar that sits on an object which the neighbour now has under the same prim ids.
 * The seat is noted at once, so the object may be removed from here afterwards. The avatar arrives
 * in the same place on the same prim, or failing that stands at `position`, which is in the
 * neighbour's frame. `end` may be NULL. False, with nothing done, if the agent is on its way
 * elsewhere already. A later refusal is shown to its user. */
bool journeys_ride(struct region *region, struct agent *agent, lludp_uuid region_id,
                   lludp_vec3 position, ride_end *end, void *context);
