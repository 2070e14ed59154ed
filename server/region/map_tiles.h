/* The map's tiles in the database. These functions block.
 *
 * A tile of zoom 1 shows one cell of the grid, and each further zoom twice as many along a side. A
 * tile is named by its south-west cell. There is none where no region has been drawn. */
#pragma once

#include "base/buffer.h"
#include "grid/regions.h"

enum {
    MAP_MAX_ZOOM = 8,
    MAP_MAX_REGION_TILES =
        (REGIONS_MAX_SIZE_M / REGIONS_CELL_M) * (REGIONS_MAX_SIZE_M / REGIONS_CELL_M),
};

struct tile_name {
    uint32_t zoom, x, y;
};

/* One region's tiles of zoom 1. All zeros is an empty drawing. */
struct drawing {
    int64_t revision; /* of the stored world that it shows */
    size_t tile_count;
    struct buffer jpegs[MAP_MAX_REGION_TILES]; /* by row from the south */
};

void drawing_free(struct drawing *drawing);

/* The stored world's revision, and whether the tiles show it. */
bool map_tiles_check(struct db *db, lludp_uuid region_id, int64_t *revision, bool *is_drawn,
                     struct error *error);

/* Replaces the region's tiles and remakes those of every zoom that shows it, in one transaction. */
bool map_tiles_store(struct db *db, const struct region_record *region,
                     const struct region_hold *hold, const struct drawing *drawing,
                     struct error *error);

/* Replaces what `jpeg` held, and leaves it empty if there is no such tile. */
bool map_tiles_load(struct db *db, struct tile_name name, struct buffer *jpeg, struct error *error);
