/* A root agent's outlook: the regions in which it has children. For the region's thread.
 *
 * Its region opens them as they come within sight, tells them where the viewer looks from and how
 * much they may send, and closes them. When the avatar leaves for another region, that one inherits
 * the outlook, with this region added. */
#pragma once

#include "region/border_news.h"
#include "region/state.h"

struct outlook_round {
    struct border_outbox outbox;
    lludp_time_ms now;
    unsigned questions_left; /* for the whole region */
};

/* Once a round, for an agent that has arrived. */
void outlooks_review(struct region *region, struct agent *agent, struct outlook_round *round);
void outlooks_take_news(struct agent *agent, lludp_uuid sender_id, const struct border_news *news);

/* Both free the outlook, and take an agent that has none. */
void outlooks_close(const struct region *region, struct agent *agent);
void outlooks_bequeath(const struct region *region, struct agent *agent, lludp_uuid heir_id);

void outlooks_inherit(struct region *region, struct agent *recipient, const struct notice *notice);
