/* Writes a region's world. */
#include "region/storage.h"

#include <sodium.h>

#include "db/doubt.h"
#include "region/land_snapshot.h"
#include "region/storage_form.h"

struct saving {
    const struct region_hold *hold;
    const struct world *world;
    struct buffer encoded;
};

/* Bytes that could not be encoded become NULL, which no column takes. */
static struct db_value buffer_value(const struct buffer *buffer)
{
    return buffer->failed ? db_null() : db_blob(buffer->data, buffer->size);
}

bool storage_erase(struct db *db, lludp_uuid region_id, struct error *error)
{
    const struct db_arguments region = DB_ARGUMENTS(db_uuid(region_id));
    return db_run(db, "DELETE FROM prim_ids WHERE region_id = $1", region, error) &&
           db_run(db, "DELETE FROM objects WHERE region_id = $1", region, error) &&
           db_run(db, "DELETE FROM parcels WHERE region_id = $1", region, error) &&
           db_run(db, "DELETE FROM terrain_patches WHERE region_id = $1", region, error) &&
           db_run(db, "DELETE FROM worlds WHERE region_id = $1", region, error);
}

/* No viewer has been told an id past the next one, so that is the limit to store. */
static bool insert_world(struct db *db, struct saving *saving, struct error *error)
{
    const struct world *world = saving->world;
    stored_settings_encode(&saving->encoded, &world->settings);
    return db_run(db,
                  "INSERT INTO worlds (region_id, cache_id, local_id_limit, crc_limit, settings,"
                  " maturity, flags) VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  DB_ARGUMENTS(db_uuid(saving->hold->region_id), db_uuid(world->cache_id),
                               db_integer(world->next_ids.local_id),
                               db_integer(world->next_ids.crc), buffer_value(&saving->encoded),
                               db_integer(world->settings.maturity),
                               db_integer(world->settings.flags)),
                  error);
}

static bool insert_object(struct db *db, struct saving *saving, const struct object *object,
                          struct error *error)
{
    const struct db_value region_id = db_uuid(saving->hold->region_id);
    const struct db_value object_id = db_uuid(object_root(object)->id);
    stored_object_encode(&saving->encoded, object);
    bool is_saved = db_run(db,
                           "INSERT INTO objects (id, region_id, owner_id, record)"
                           " VALUES ($1, $2, $3, $4)",
                           DB_ARGUMENTS(object_id, region_id, db_uuid(object->owner_id),
                                        buffer_value(&saving->encoded)),
                           error);
    for (size_t i = 0; is_saved && i < object->prim_count; i++)
        is_saved = db_run(db, "INSERT INTO prim_ids (id, region_id) VALUES ($1, $2)",
                          DB_ARGUMENTS(db_uuid(object->prims[i]->id), region_id), error);
    return is_saved;
}

bool storage_raise_revision(struct db *db, lludp_uuid region_id, struct error *error)
{
    return db_run(db, "UPDATE worlds SET revision = revision + 1 WHERE region_id = $1",
                  DB_ARGUMENTS(db_uuid(region_id)), error);
}

bool storage_insert_object(struct db *db, const struct region_hold *hold,
                           const struct object *object, struct error *error)
{
    struct saving saving = {.hold = hold};
    const bool is_saved = regions_check_hold(db, hold, error) &&
                          storage_raise_revision(db, hold->region_id, error) &&
                          insert_object(db, &saving, object, error);
    buffer_free(&saving.encoded);
    return is_saved;
}

bool storage_delete_object(struct db *db, const struct region_hold *hold,
                           const struct object *object, struct error *error)
{
    const struct db_value region_id = db_uuid(hold->region_id);
    if (!regions_check_hold(db, hold, error) ||
        !db_run(db, "DELETE FROM objects WHERE id = $1 AND region_id = $2",
                DB_ARGUMENTS(db_uuid(object_root(object)->id), region_id), error))
        return false;
    if (db_changed_rows(db) != 1)
        return error_set_kind(error, ERROR_NOT_FOUND, "it is no longer in the region");
    bool is_deleted = storage_raise_revision(db, hold->region_id, error);
    for (size_t i = 0; is_deleted && i < object->prim_count; i++)
        is_deleted = db_run(db, "DELETE FROM prim_ids WHERE id = $1 AND region_id = $2",
                            DB_ARGUMENTS(db_uuid(object->prims[i]->id), region_id), error);
    return is_deleted;
}

bool storage_update_objects(struct db *db, const struct region_hold *hold,
                            const struct object_snapshot *snapshots, size_t count,
                            struct error *error)
{
    bool is_saved = regions_check_hold(db, hold, error);
    for (size_t i = 0; is_saved && i < count; i++)
        is_saved = db_run(
            db, "UPDATE objects SET owner_id = $3, record = $4 WHERE id = $1 AND region_id = $2",
            DB_ARGUMENTS(db_uuid(snapshots[i].id), db_uuid(hold->region_id),
                         db_uuid(snapshots[i].owner_id), buffer_value(&snapshots[i].record)),
            error);
    return is_saved;
}

static bool replace_contents(struct db *db, void *context, struct error *error)
{
    struct saving *saving = context;
    const struct world *world = saving->world;
    bool is_saved = regions_check_hold(db, saving->hold, error) &&
                    regions_resize(db, saving->hold->region_id, world->size_m, error) &&
                    storage_erase(db, saving->hold->region_id, error) &&
                    insert_world(db, saving, error) &&
                    land_snapshot_write_all(db, saving->hold, world, error);
    for (size_t i = 0; is_saved && i < world->object_count; i++)
        is_saved = insert_object(db, saving, world->objects[i], error);
    if (saving->encoded.failed)
        return error_no_memory(error);
    return is_saved;
}

bool storage_replace(struct db *db, const struct region_hold *hold, const struct world *world,
                     struct error *error)
{
    struct saving saving = {.hold = hold, .world = world};
    const bool is_saved = db_transaction(db, replace_contents, &saving, error);
    buffer_free(&saving.encoded);
    return is_saved;
}

struct raising {
    const struct region_hold *hold;
    struct id_counters limits;
};

static bool raise_id_limits(struct db *db, void *context, struct error *error)
{
    const struct raising *raising = context;
    return regions_check_hold(db, raising->hold, error) &&
           db_run(db, "UPDATE worlds SET local_id_limit = $2, crc_limit = $3 WHERE region_id = $1",
                  DB_ARGUMENTS(db_uuid(raising->hold->region_id),
                               db_integer(raising->limits.local_id),
                               db_integer(raising->limits.crc)),
                  error);
}

bool storage_save_id_limits(struct db *db, const struct region_hold *hold,
                            struct id_counters limits, struct error *error)
{
    return db_repeatable_transaction(db, raise_id_limits, &(struct raising){hold, limits}, error);
}

lludp_uuid storage_kept_id(lludp_bytes xml)
{
    lludp_uuid id = {{0}};
    if (xml.size > 0)
        crypto_generichash(id.bytes, sizeof id.bytes, xml.data, xml.size, NULL, 0);
    return id;
}

bool storage_save_kept(struct db *db, lludp_uuid kept_id, lludp_bytes xml, struct error *error)
{
    return db_run(db, "INSERT INTO kept_xml (id, xml) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(db_uuid(kept_id), db_blob(xml.data, xml.size)), error);
}
