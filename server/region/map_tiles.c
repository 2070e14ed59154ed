/* A wider tile is made of the four below it when one of those is stored, so serving any tile costs
 * one row. That happens inside the transaction, since regions of other servers share it. */
#include "region/map_tiles.h"

#include <stdlib.h>
#include <string.h>

#include "db/doubt.h"
#include "picture/tile.h"

struct storing {
    const struct region_record *region;
    const struct region_hold *hold;
    const struct drawing *drawing;
    struct buffer jpeg;
    struct tile whole, part;
};

void drawing_free(struct drawing *drawing)
{
    while (drawing->tile_count > 0)
        buffer_free(&drawing->jpegs[--drawing->tile_count]);
}

bool map_tiles_check(struct db *db, lludp_uuid region_id, int64_t *revision, bool *is_drawn,
                     struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT revision, drawn_revision FROM worlds WHERE region_id = $1",
                 DB_ARGUMENTS(db_uuid(region_id)), error);
    const bool is_stored = db_next(rows);
    *revision = is_stored ? db_column_integer(rows, 0) : 0;
    *is_drawn = is_stored && db_column_integer(rows, 1) == *revision;
    return db_finish(rows, error);
}

bool map_tiles_load(struct db *db, struct tile_name name, struct buffer *jpeg, struct error *error)
{
    buffer_clear(jpeg);
    struct db_rows *rows = db_query(
        db, "SELECT jpeg FROM map_tiles WHERE zoom = $1 AND x = $2 AND y = $3",
        DB_ARGUMENTS(db_integer(name.zoom), db_integer(name.x), db_integer(name.y)), error);
    if (db_next(rows)) {
        const lludp_bytes stored = db_column_blob(rows, 0);
        buffer_append(jpeg, stored.data, stored.size);
    }
    return db_finish(rows, error) && (!jpeg->failed || error_no_memory(error));
}

static bool save(struct db *db, struct tile_name name, struct db_value region_id,
                 const struct buffer *jpeg, struct error *error)
{
    return db_run(db,
                  "INSERT INTO map_tiles (zoom, x, y, region_id, jpeg) VALUES ($1, $2, $3, $4, $5)"
                  " ON CONFLICT (zoom, x, y)"
                  " DO UPDATE SET region_id = excluded.region_id, jpeg = excluded.jpeg",
                  DB_ARGUMENTS(db_integer(name.zoom), db_integer(name.x), db_integer(name.y),
                               region_id, db_blob(jpeg->data, jpeg->size)),
                  error);
}

static uint32_t cells_along(uint32_t zoom)
{
    return 1U << (zoom - 1);
}

static bool join_quarters(struct db *db, struct storing *storing, struct tile_name name,
                          struct error *error)
{
    tile_fill_with_ocean(&storing->whole);
    const uint32_t half = cells_along(name.zoom - 1);
    bool shows_anything = false;
    for (uint32_t i = 0; i < 4; i++) {
        const struct tile_name quarter = {name.zoom - 1, name.x + i % 2 * half,
                                          name.y + i / 2 * half};
        if (!map_tiles_load(db, quarter, &storing->jpeg, error))
            return false;
        /* A damaged one shows as ocean until its own region is drawn again. */
        if (storing->jpeg.size == 0 ||
            !tile_decode(buffer_bytes(&storing->jpeg), &storing->part, error))
            continue;
        tile_set_quarter(&storing->whole, i % 2 != 0, i / 2 != 0, &storing->part);
        shows_anything = true;
    }
    if (shows_anything)
        return tile_encode(&storing->whole, &storing->jpeg, error) &&
               save(db, name, db_null(), &storing->jpeg, error);
    return db_run(db, "DELETE FROM map_tiles WHERE zoom = $1 AND x = $2 AND y = $3",
                  DB_ARGUMENTS(db_integer(name.zoom), db_integer(name.x), db_integer(name.y)),
                  error);
}

static bool remake_wider(struct db *db, struct storing *storing, struct cell_range extent,
                         struct error *error)
{
    for (uint32_t zoom = 2; zoom <= MAP_MAX_ZOOM; zoom++) {
        const uint32_t step = cells_along(zoom);
        for (uint32_t y = extent.south / step * step; y <= extent.north; y += step) {
            for (uint32_t x = extent.west / step * step; x <= extent.east; x += step) {
                if (!join_quarters(db, storing, (struct tile_name){zoom, x, y}, error))
                    return false;
            }
        }
    }
    return true;
}

/* Leaves `extent` alone if the region has no tiles. */
static bool find_drawn_extent(struct db *db, lludp_uuid region_id, struct cell_range *extent,
                              struct error *error)
{
    struct db_rows *rows = db_query(db,
                                    "SELECT MIN(x), MIN(y), MAX(x), MAX(y) FROM map_tiles"
                                    " WHERE region_id = $1 GROUP BY region_id",
                                    DB_ARGUMENTS(db_uuid(region_id)), error);
    if (db_next(rows))
        *extent = (struct cell_range){
            (uint32_t)db_column_integer(rows, 0), (uint32_t)db_column_integer(rows, 1),
            (uint32_t)db_column_integer(rows, 2), (uint32_t)db_column_integer(rows, 3)};
    return db_finish(rows, error);
}

static bool store(struct db *db, void *context, struct error *error)
{
    struct storing *storing = context;
    const struct region_record *region = storing->region;
    const struct db_value id = db_uuid(region->id);
    const uint32_t side = region->size_m / REGIONS_CELL_M;
    const struct cell_range extent = {region->grid_x, region->grid_y, region->grid_x + side - 1,
                                      region->grid_y + side - 1};
    struct cell_range former = extent; /* an import may have made the region smaller */
    if (!regions_check_hold(db, storing->hold, error) ||
        !find_drawn_extent(db, region->id, &former, error) ||
        !db_run(db, "DELETE FROM map_tiles WHERE region_id = $1", DB_ARGUMENTS(id), error))
        return false;
    for (uint32_t i = 0; i < storing->drawing->tile_count; i++) {
        const struct tile_name name = {1, extent.west + i % side, extent.south + i / side};
        if (!save(db, name, id, &storing->drawing->jpegs[i], error))
            return false;
    }
    return remake_wider(db, storing, extent, error) &&
           (memcmp(&former, &extent, sizeof extent) == 0 ||
            remake_wider(db, storing, former, error)) &&
           db_run(db, "UPDATE worlds SET drawn_revision = $2 WHERE region_id = $1",
                  DB_ARGUMENTS(id, db_integer(storing->drawing->revision)), error);
}

bool map_tiles_store(struct db *db, const struct region_record *region,
                     const struct region_hold *hold, const struct drawing *drawing,
                     struct error *error)
{
    struct storing *storing = calloc(1, sizeof *storing);
    if (!storing)
        return error_no_memory(error);
    storing->region = region;
    storing->hold = hold;
    storing->drawing = drawing;
    const bool is_stored = db_repeatable_transaction(db, store, storing, error);
    buffer_free(&storing->jpeg);
    free(storing);
    return is_stored;
}
