/* What has changed in a region's settings, parcels and terrain, and a copy of it for another thread
 * to save. All that is unsaved goes into one snapshot, so a division is never stored in part. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"
#include "region/parcel_rows.h"

enum {
    LAND_MAX_PATCHES =
        REGIONS_MAX_SIZE_M / TERRAIN_PATCH_M * (REGIONS_MAX_SIZE_M / TERRAIN_PATCH_M),
};

struct unsaved_land {
    bool any;
    bool settings;
    uint8_t parcels[LAND_MAX_PARCELS / 8]; /* a bit for each, by local id - 1 */
    uint8_t patches[LAND_MAX_PATCHES / 8];
};

void unsaved_land_add_parcel(struct unsaved_land *unsaved, int32_t local_id);
void unsaved_land_add_patch(struct unsaved_land *unsaved, uint32_t patch);
void unsaved_land_add_all(struct unsaved_land *unsaved, const struct unsaved_land *more);

struct patch_snapshot {
    uint32_t x, y;
    struct buffer heights, baked; /* `baked` is empty if they are the same */
};

struct land_snapshot {
    struct buffer settings; /* empty if they have not changed */
    uint32_t flags;         /* of those settings */
    uint8_t maturity;
    struct parcel_snapshot *parcels;
    struct patch_snapshot *patches;
    size_t parcel_count, patch_count;
};

/* `snapshot` starts as zeros, and must be freed whatever the result. False without memory. */
bool land_snapshot_take(struct land_snapshot *snapshot, const struct world *world,
                        const struct unsaved_land *unsaved);
void land_snapshot_free(struct land_snapshot *snapshot);

/* Inside the caller's transaction. */
bool land_snapshot_write(struct db *db, const struct region_hold *hold,
                         const struct land_snapshot *snapshot, struct error *error);

/* Writes all of a world's parcels and terrain, one piece at a time, inside the caller's
 * transaction. */
bool land_snapshot_write_all(struct db *db, const struct region_hold *hold,
                             const struct world *world, struct error *error);
