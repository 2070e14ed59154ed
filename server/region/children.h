/* Children: agents whose viewers look into this region while their avatars are in another. For the
 * region's thread.
 *
 * They are in `region->children`, not `region->agents`, so notices, limits, counts and the map pass
 * them by. agents_arrive() makes a child a root agent, and agents_become_child() does the reverse.
 *
 * The avatar's region keeps a child alive, and closes it once the viewer is known to be elsewhere
 * (outlooks.h). One that nobody keeps alive expires. */
#pragma once

#include "region/state.h"

struct child {
    lludp_uuid root_region_id;
    lludp_time_ms held_until_ms;
};

/* Makes an agent that is in no list a child: a new one before the observer expects it. A traveller
 * waits as a child, too. False without memory. */
bool children_prepare(struct region *region, struct agent *agent, lludp_uuid root_region_id);
/* Takes an agent that is no child. */
void children_release(struct agent *agent);

/* Its avatar is on the way here: until then it neither expires nor is closed by another region,
 * since DisableSimulator could log the viewer out. 0 ends that. */
void children_hold(struct agent *agent, lludp_time_ms until_ms);
