/* Between an agent and its luggage. For the region's thread.
 *
 * While an agent is packed its attachments are reserved, and none is put on or taken off. So what
 * arrives is what was worn, and nothing can be both dropped here and worn there. */
#pragma once

#include "region/luggage.h"
#include "region/state.h"

/* False while one of its attachments is reserved for something else, or anything that it has worn
 * is still being saved. */
bool packing_is_possible(const struct region *region, const struct agent *agent);

/* Fails `out` without memory. Edits of its attachments are queued for the commits first. */
void packing_pack(struct region *region, struct agent *agent, struct momentum momentum,
                  struct carried_seat seat, struct buffer *out);

/* The avatar stays. Does nothing unless it is packed. */
void packing_undo(struct agent *agent);
/* The avatar has arrived elsewhere, and is about to be removed. */
void packing_part_with(struct region *region, struct agent *agent);

/* For an avatar that the observer knows, and has not yet shown. It has been moving since
 * `since_ms`. */
void packing_resume(struct region *region, struct agent *agent, const struct luggage *luggage,
                    lludp_time_ms since_ms);
/* Takes the attachments. */
void packing_dress(struct region *region, struct agent *agent, struct luggage *luggage);
