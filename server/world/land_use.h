/* What lies where: the prims and the visitors on each parcel, and the parcels under a rectangle. */
#pragma once

#include "world/world.h"

/* An object counts on the parcel under its root. The world counts those that come and go. Call this
 * after a change to the place, owner, group or number of prims of one; it is cheap, and harmless if
 * nothing has changed. Crossing a border starts its time for auto-return afresh. */
void land_use_update(struct world *world, struct object *object);
void land_use_forget(struct object *object);

/* Counts everything again, after a change to a parcel's cells, owner, group or auto-return. */
void land_use_recount(struct world *world);

/* When auto-return is to take the object, or 0 for never. Counting an object notes that time in the
 * land, by the second function. */
int64_t land_use_return_time(const struct object *object);
void land_use_expect_return(struct land *land, int64_t unix_s);

enum parcel_share land_use_share(const struct parcel *parcel, const struct object *object);

static inline uint32_t parcel_prim_count(const struct parcel *parcel)
{
    return parcel->prims[SHARE_OWNER] + parcel->prims[SHARE_GROUP] + parcel->prims[SHARE_OTHER];
}

/* All the parcels of one parcel's owner, taken together. */
struct land_holding {
    uint32_t prim_count, capacity;
};

struct land_holding land_use_holding(const struct world *world, const struct parcel *parcel);

/* The share of the region's prims that goes with that much land. */
uint32_t land_use_capacity(const struct world *world, uint32_t area_m2);

/* Traffic is the minutes that people have spent on a parcel, fading with a time constant of one
 * day. Under steady use it is therefore the minutes of a day. */
double land_use_dwell(double dwell, int64_t as_of_unix_s, int64_t now_unix_s);
/* All traffic fades alike, so this number puts parcels in the order of theirs at any later time. */
double land_use_dwell_rank(double dwell, int64_t as_of_unix_s);
void land_use_add_visit(struct parcel *parcel, float duration_s, int64_t now_unix_s);

/* A place on the ground that stands for the parcel: its landing point, or else its nearest place
 * to the middle of its box. */
lludp_vec3 land_use_showplace(const struct world *world, const struct parcel *parcel);

/* Moves `position` to the nearest place a little inside a cell whose mark is wanted, keeping its z.
 * False if there is none. */
bool land_use_nearest_place(const struct land *land, const bool is_wanted[], lludp_vec3 *position);

/* In metres. Any values will do. */
struct land_rectangle {
    float west, south, east, north;
};

/* Lists up to `limit` of the parcels under the rectangle, from the south-west. One with no area, or
 * outside the region, counts as the nearest cell. */
size_t land_use_parcels_in(const struct land *land, struct land_rectangle rectangle,
                           const struct parcel **parcels, size_t limit);
