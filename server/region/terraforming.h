/* Changes to the ground of a running region. For the region's thread. Only the patches that differ
 * afterwards are sent again and saved. */
#pragma once

#include "region/state.h"
#include "world/brushes.h"

/* Strokes on an area, by everyone together. */
enum { TERRAFORMING_AREA_BURST = 20, TERRAFORMING_AREAS_PER_S = 5 };

/* Strokes of a manager or god on one parcel of someone else's are logged this often. */
enum { TERRAFORMING_AUDIT_PERIOD_MS = 60 * 1000 };

bool terraforming_stroke(struct region *region, struct agent *agent, const struct stroke *stroke,
                         struct error *error);
bool terraforming_undo(struct region *region, const struct agent *agent, struct error *error);

/* Whether the agent may do the three below, or download the terrain. */
bool terraforming_may_replace(const struct agent *agent, struct error *error);

/* Makes the present ground the one that limits and reverting refer to. */
bool terraforming_bake(struct region *region, const struct agent *agent, struct error *error);
/* Takes the ground back to that. */
bool terraforming_revert(struct region *region, const struct agent *agent, struct error *error);
/* Copies the heights of `terrain`, and bakes them. */
bool terraforming_replace(struct region *region, const struct agent *agent,
                          const struct terrain *terrain, struct error *error);
