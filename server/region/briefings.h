/* What the avatar's region tells an agent's children. For the region's thread. */
#pragma once

#include "region/outlooks.h"

/* Shares the viewer's bandwidth out anew, and adds news for each child that is owed some. The agent
 * has an outlook. */
void briefings_send(struct region *region, struct agent *agent, const struct viewing *viewing,
                    struct border_outbox *outbox, lludp_time_ms now);
