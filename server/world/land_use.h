/* What lies where: the prims on each parcel, and the parcels under a rectangle. */
#pragma once

#include "world/world.h"

struct parcel_use {
    uint32_t owner_prims, group_prims, other_prims;
};

static inline uint32_t parcel_use_total(struct parcel_use use)
{
    return use.owner_prims + use.group_prims + use.other_prims;
}

/* One for each parcel, by local id - 1; an object counts where its root is. The caller frees it.
 * NULL on failure. */
struct parcel_use *land_use_count(const struct world *world, struct error *error);

/* The count among `uses` to which the object's prims belong. */
uint32_t *land_use_tally(struct parcel_use *uses, const struct world *world,
                         const struct object *object);

/* The share of the region's prims that goes with that much land. */
uint32_t land_use_capacity(const struct world *world, uint32_t area_m2);

/* In metres. Any values will do. */
struct land_rectangle {
    float west, south, east, north;
};

/* Lists up to `limit` of the parcels under the rectangle, from the south-west. One with no area, or
 * outside the region, counts as the nearest cell. */
size_t land_use_parcels_in(const struct land *land, struct land_rectangle rectangle,
                           const struct parcel **parcels, size_t limit);
