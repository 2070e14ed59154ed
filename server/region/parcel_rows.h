/* Parcels in the database: a copy of one for another thread to save, and what anyone may learn of a
 * parcel in any region. The functions that take a `db` block. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"
#include "world/world.h"

/* What searches and place details show. */
struct parcel_listing {
    lludp_uuid id, owner_id, group_id, buyer_id, snapshot_id;
    char name[PARCEL_MAX_TEXT_BYTES + 1], description[PARCEL_MAX_TEXT_BYTES + 1];
    bool is_group_owned;
    int8_t category;
    uint32_t flags, area_m2;
    int32_t sale_price;
    double dwell;
    int64_t dwell_unix_s;
    lludp_vec3 position; /* in the region's frame */
};

void parcel_listing_fill(struct parcel_listing *listing, const struct world *world,
                         const struct parcel *parcel);

struct parcel_snapshot {
    int32_t local_id;
    bool is_gone;
    struct parcel_listing listing;
    struct buffer record, bitmap;
};

/* The parcel may be gone. The snapshot must be freed whatever the result. False without memory. */
bool parcel_snapshot_take(struct parcel_snapshot *snapshot, const struct world *world,
                          int32_t local_id);
/* The same for a parcel of that world, or a changed copy of one. */
bool parcel_snapshot_take_of(struct parcel_snapshot *snapshot, const struct world *world,
                             const struct parcel *parcel);
void parcel_snapshot_free(struct parcel_snapshot *snapshot);
/* Inside a transaction that has checked the hold. A parcel's environment goes with it. */
bool parcel_snapshot_write(struct db *db, lludp_uuid region_id,
                           const struct parcel_snapshot *snapshot, struct error *error);

struct place_details {
    struct parcel_listing parcel;
    char region_name[REGIONS_NAME_SIZE];
    uint32_t region_x_m, region_y_m;
    uint8_t maturity;
};

enum { HOLDINGS_MAX_PARCELS = 500 };

struct holdings {
    struct place_details *parcels;
    size_t count;
};

/* The largest parcels of a person or a group. `holdings` starts as zeros, and the caller frees its
 * parcels whatever the result. */
bool parcel_rows_list_owned(struct db *db, lludp_uuid owner_id, struct holdings *holdings,
                            struct error *error);

/* These two give ERROR_NOT_FOUND if there is no such parcel. */
bool parcel_rows_load_details(struct db *db, lludp_uuid parcel_id, struct place_details *details,
                              struct error *error);
/* The parcel at a position in the region `region_id` or, if that is null, at that distance from the
 * corner of the grid's square that `handle` names. */
bool parcel_rows_find_id(struct db *db, lludp_uuid region_id, uint64_t handle, lludp_vec3 position,
                         lludp_uuid *parcel_id, struct error *error);
