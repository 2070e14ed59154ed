/* Moving an agent: at once within the region, and otherwise by a journey (journeys.h). For the
 * region's thread. */
#pragma once

#include "region/state.h"

/* Any values will do for the place. ERROR_REFUSED leaves the agent where it was. */
bool teleports_move(struct region *region, struct agent *agent, enum teleport_way way,
                    struct account_place place, struct error *error);

/* Someone with no home goes to where newcomers arrive. */
bool teleports_go_home(struct region *region, struct agent *agent, struct error *error);

/* The same, against the agent's will. If that fails its visit ends, with `reason`. */
void teleports_send_home(struct region *region, struct agent *agent, const char *reason);
