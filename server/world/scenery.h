/* What stands still around one moving body, for one step. Nothing of it outlasts the step, so prims
 * that nothing moves near cost the solver nothing. */
#pragma once

#include "world/collider.h"
#include "world/crowd.h"
#include "world/space.h"

enum { SCENERY_MAX_PIECES = 48 };

struct scenery {
    struct collider pieces[SCENERY_MAX_PIECES];
    uint32_t count;
    uint32_t avatar_count; /* the last pieces */
    bool is_awaited;       /* a shape is still being loaded */
};

/* Gathers the ground, the prims that `accepts` takes and the avatars who are not seated; only the
 * ground if `filter` is NULL. `scenery` starts as zeros. */
void scenery_gather(struct scenery *scenery, const struct crowd *crowd, struct bounds near,
                    const struct space_filter *filter);
void scenery_clear(struct scenery *scenery);
