/* How much work on prims one agent may ask of the region's thread. A message can name 255 objects
 * of thousands of prims each, so a limit on messages does not bound it.
 *
 *     if (!effort_remains(&agent->effort, error))
 *         return false;
 *     effort_spend_on(&agent->effort, object, EFFORT_CHANGING);
 *
 * The last request that is let through may run into debt, so no object is too large for it. */
#pragma once

#include "world/prim.h"

enum {
    EFFORT_BURST_PRIMS = 32768, /* a whole selection */
    EFFORT_PRIMS_PER_S = 50000,
    EFFORT_LOOKS_PER_PRIM = 16,
};

/* All zeros is a full allowance. */
struct effort {
    uint64_t rested_at_ns;
};

enum effort_kind {
    EFFORT_LOOKING,  /* at each prim and item */
    EFFORT_CHANGING, /* each prim */
    EFFORT_COPYING,  /* each prim and item */
};

/* ERROR_BUSY if it is used up for now. */
bool effort_remains(const struct effort *effort, struct error *error);

void effort_spend(struct effort *effort, size_t prim_count);
void effort_spend_on(struct effort *effort, const struct object *object, enum effort_kind kind);
