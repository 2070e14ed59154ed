/* A region's part in the grid's post: it takes notices, and says who is here. */
#pragma once

#include "region/state.h"

/* While the region's thread runs. For the thread that starts and stops it. */
bool notices_open(struct region *region, struct error *error);
void notices_close(struct region *region);

/* For the region's thread. Each is committed in the background. */
void notices_note_arrival(struct region *region, const struct agent *agent);
void notices_note_departure(struct region *region, const struct agent *agent);
/* Posts what only this region knows to whoever asked. It takes `body`. A server that is too busy
 * drops it, so it is for questions that are asked again. */
void notices_answer(const struct region *region, enum notice_kind kind, lludp_uuid recipient_id,
                    lludp_llsd *body);
