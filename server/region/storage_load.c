/* Reads a region's world. With the hold, and once no neighbour can take an object any more, that
 * needs no snapshot. */
#include "region/storage.h"

#include "grid/estate.h"
#include "region/convoy_rows.h"
#include "region/storage_form.h"

/* A region whose counters are past this when it starts is numbered afresh. */
static const uint32_t RENUMBERING_THRESHOLD = UINT32_MAX / 2;

typedef bool row_reader(struct db_rows *rows, struct world *world, struct error *error);

static bool read_world(struct db_rows *rows, struct world *world, struct error *error)
{
    world->cache_id = db_column_uuid(rows, 0);
    world->id_limits = (struct id_counters){(uint32_t)db_column_integer(rows, 1),
                                            (uint32_t)db_column_integer(rows, 2)};
    world->next_ids = world->id_limits;
    return (stored_settings_decode(db_column_blob(rows, 3), &world->settings, error) &&
            settings_check(&world->settings, error)) ||
           error_prefix(error, "the settings");
}

static bool load_patch(lludp_bytes stored, struct terrain *terrain, uint32_t patch,
                       struct error *error)
{
    struct patch_heights heights;
    if (!stored_patch_decode(stored, &heights, error))
        return error_prefix(error, "the terrain");
    terrain_set_patch(terrain, patch, &heights);
    return true;
}

static bool read_patch(struct db_rows *rows, struct world *world, struct error *error)
{
    struct terrain *terrain = &world->terrain;
    const int64_t x = db_column_integer(rows, 0), y = db_column_integer(rows, 1);
    const int64_t side = terrain_patches_per_side(terrain);
    if (x < 0 || x >= side || y < 0 || y >= side)
        return error_set(error, "the terrain has a patch outside the region");
    const uint32_t patch = (uint32_t)(y * side + x);
    const lludp_bytes baked = db_column_blob(rows, 3);
    if (baked.size > 0 &&
        !(load_patch(baked, terrain, patch, error) && terrain_keep_baked(terrain, patch, error)))
        return false;
    return load_patch(db_column_blob(rows, 2), terrain, patch, error);
}

static bool read_parcel(struct db_rows *rows, struct world *world, struct error *error)
{
    struct parcel *parcel = parcel_create(error);
    if (!parcel)
        return false;
    parcel->local_id = (int32_t)db_column_integer(rows, 0);
    parcel->owner_id = db_column_uuid(rows, 1);
    if (stored_parcel_decode(db_column_blob(rows, 2), parcel, error) &&
        land_add_parcel(&world->land, parcel, db_column_blob(rows, 3), error))
        return true;
    parcel_destroy(parcel);
    return error_prefix(error, "parcel %d", (int)db_column_integer(rows, 0));
}

static bool read_object(struct db_rows *rows, struct world *world, struct error *error)
{
    struct object *object = object_create(error);
    if (!object)
        return false;
    object->owner_id = db_column_uuid(rows, 1);
    if (stored_object_decode(db_column_blob(rows, 2), object, error) &&
        world_add_object(world, object, error))
        return true;
    object_destroy(object);
    return error_prefix(error, "object %s", lludp_uuid_format(db_column_uuid(rows, 0)).text);
}

#define SELECT_OBJECTS "SELECT id, owner_id, record FROM objects WHERE region_id = $1"

static const struct table {
    const char *query;
    row_reader *read_row;
} TABLES[] = {
    {"SELECT cache_id, local_id_limit, crc_limit, settings FROM worlds WHERE region_id = $1",
     read_world},
    {"SELECT x, y, heights, baked FROM terrain_patches WHERE region_id = $1", read_patch},
    {"SELECT local_id, owner_id, record, bitmap FROM parcels WHERE region_id = $1"
     " ORDER BY local_id",
     read_parcel},
    {SELECT_OBJECTS, read_object},
};

static bool read_table(struct db *db, const struct table *table, lludp_uuid region_id,
                       struct world *world, struct error *error)
{
    struct db_rows *rows = db_query(db, table->query, DB_ARGUMENTS(db_uuid(region_id)), error);
    bool is_sound = true;
    while (is_sound && db_next(rows))
        is_sound = table->read_row(rows, world, error);
    return db_finish(rows, error) && is_sound;
}

static struct world *read_stored_world(struct db *db, const struct region_record *region,
                                       bool with_objects, struct error *error)
{
    struct world *world = world_create(region->size_m, error);
    for (size_t i = 0; world && i < sizeof TABLES / sizeof TABLES[0]; i++) {
        const bool is_wanted = with_objects || TABLES[i].read_row != read_object;
        if (is_wanted && !read_table(db, &TABLES[i], region->id, world, error)) {
            world_destroy(world);
            return NULL;
        }
    }
    return world;
}

static bool adopt(lludp_uuid *owner_id, lludp_uuid heir_id)
{
    if (!lludp_uuid_is_null(*owner_id) || lludp_uuid_is_null(heir_id))
        return false;
    *owner_id = heir_id;
    return true;
}

/* Whether anything changed hands. */
static bool adopt_unowned(struct world *world, lludp_uuid heir_id)
{
    bool has_changed = false;
    for (size_t i = 0; i < world->object_count; i++)
        has_changed |= adopt(&world->objects[i]->owner_id, heir_id);
    for (size_t i = 0; i < world->land.parcel_count; i++)
        has_changed |= adopt(&world->land.parcels[i]->owner_id, heir_id);
    return has_changed;
}

/* Viewers may have cached prims under their former owner, so a change takes a new cache id. */
static bool make_ready(struct db *db, const struct region_hold *hold, struct world *world,
                       lludp_uuid estate_owner_id, bool is_stored, struct error *error)
{
    const bool is_worn_out = world->next_ids.local_id > RENUMBERING_THRESHOLD ||
                             world->next_ids.crc > RENUMBERING_THRESHOLD;
    if (adopt_unowned(world, estate_owner_id) || is_worn_out || !is_stored) {
        world_renumber(world);
        if (!storage_replace(db, hold, world, error))
            return false;
    }
    world->id_limits = world->next_ids;
    struct id_counters limits;
    world_needs_id_limits(world, &limits);
    world->id_limits = limits;
    return storage_save_id_limits(db, hold, limits, error);
}

struct loading {
    const char *region_name;
    struct region_record region;
    struct world *world;
    lludp_uuid estate_owner_id;
    bool omits_objects;
    bool is_stored;
};

static bool read_or_create(struct db *db, struct loading *loading, struct error *error)
{
    const struct region_record *region = &loading->region;
    struct estate estate;
    int64_t count;
    if (!estate_load(db, region->estate_id, &estate, error) ||
        !db_query_integer(db, "SELECT COUNT(*) FROM worlds WHERE region_id = $1",
                          DB_ARGUMENTS(db_uuid(region->id)), &count, error))
        return false;
    loading->estate_owner_id = estate.owner_id;
    loading->is_stored = count > 0;
    loading->world = loading->is_stored
                         ? read_stored_world(db, region, !loading->omits_objects, error)
                         : world_create_fresh(region->size_m, region->name, estate.owner_id, error);
    return loading->world &&
           land_cover(&loading->world->land, region->name, estate.owner_id, error);
}

struct world *storage_load(struct db *db, const struct region_record *region,
                           const struct region_hold *hold, struct error *error)
{
    struct loading loading = {.region = *region};
    if (convoy_rows_withdraw_all(db, *hold, error) && read_or_create(db, &loading, error) &&
        make_ready(db, hold, loading.world, loading.estate_owner_id, loading.is_stored, error))
        return loading.world;
    world_destroy(loading.world);
    error_prefix(error, "cannot load the region %s", region->name);
    return NULL;
}

static bool read_named(struct db *db, void *context, struct error *error)
{
    struct loading *loading = context;
    return regions_find_by_name(db, loading->region_name, &loading->region, error) &&
           read_or_create(db, loading, error);
}

struct world *storage_read(struct db *db, const char *region_name, struct region_record *region,
                           struct error *error)
{
    struct loading loading = {.region_name = region_name};
    if (!db_snapshot(db, read_named, &loading, error)) {
        world_destroy(loading.world);
        error_prefix(error, "cannot read the region %s", region_name);
        return NULL;
    }
    adopt_unowned(loading.world, loading.estate_owner_id);
    *region = loading.region;
    return loading.world;
}

struct world *storage_read_land(struct db *db, const struct region_record *region,
                                struct error *error)
{
    struct loading loading = {.region = *region, .omits_objects = true};
    if (read_or_create(db, &loading, error))
        return loading.world;
    world_destroy(loading.world);
    return NULL;
}

bool storage_visit_objects(struct db *db, lludp_uuid region_id, storage_visitor *visit,
                           void *context, struct error *error)
{
    struct db_rows *rows = db_query(db, SELECT_OBJECTS, DB_ARGUMENTS(db_uuid(region_id)), error);
    bool goes_on = true;
    while (goes_on && db_next(rows)) {
        struct object *object = object_create(error);
        goes_on = object && stored_object_decode(db_column_blob(rows, 2), object, error) &&
                  object_check(object, error) && visit(object, context, error);
        object_destroy(object);
    }
    return db_finish(rows, error) && goes_on;
}

bool storage_prim_is_elsewhere(struct db *db, lludp_uuid region_id, lludp_uuid prim_id,
                               bool *is_elsewhere, struct error *error)
{
    int64_t count = 0;
    const bool succeeded =
        db_query_integer(db, "SELECT COUNT(*) FROM prim_ids WHERE id = $1 AND region_id <> $2",
                         DB_ARGUMENTS(db_uuid(prim_id), db_uuid(region_id)), &count, error);
    *is_elsewhere = count > 0;
    return succeeded;
}

bool storage_load_kept(struct db *db, lludp_uuid kept_id, struct buffer *xml, struct error *error)
{
    struct db_rows *rows = db_query(db, "SELECT xml FROM kept_xml WHERE id = $1",
                                    DB_ARGUMENTS(db_uuid(kept_id)), error);
    const bool is_found = db_next(rows);
    if (is_found) {
        const lludp_bytes text = db_column_blob(rows, 0);
        buffer_append(xml, text.data, text.size);
    }
    return db_finish(rows, error) &&
           (is_found || error_set(error, "the kept XML %s is missing from the database",
                                  lludp_uuid_format(kept_id).text));
}
