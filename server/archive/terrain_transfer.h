/* A region's terrain, from and to a file whose name gives its format. Errors speak of the file as
 * "it". */
#pragma once

#include "grid/regions.h"
#include "world/terrain.h"

struct terrain_summary {
    uint32_t size_m;
    float lowest_m, highest_m; /* in the region */
    size_t clamped_count;      /* heights that were out of the world's range, or the format's */
};

/* `terrain` is the caller's to free, whatever the result. */
bool terrain_read_path(const char *path, struct terrain *terrain, struct terrain_summary *summary,
                       struct error *error);

/* Makes these the region's heights, and its baked ones. They may not be of a smaller region; if
 * they are of a larger one, it grows to the north and east, and the new land is one parcel. */
bool terrain_import(struct db *db, const struct region_record *region,
                    const struct region_hold *hold, const struct terrain *terrain,
                    struct error *error);

/* From one moment of the database. It needs no hold. */
bool terrain_export(struct db *db, const char *region_name, const char *path,
                    struct terrain_summary *summary, struct error *error);
