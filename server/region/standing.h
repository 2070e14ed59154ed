/* An agent's standing, while it is in the region. For the region's thread. */
#pragma once

#include "region/state.h"

/* Gives the agent `*standing`, and leaves its earlier one there. Whoever the estate or the parcel
 * no longer lets in is removed. */
void standing_take_up(struct region *region, struct agent *agent, struct standing *standing);
