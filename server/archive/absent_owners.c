/* They have a table of their own, so that a running region spends no memory on them. */
#include "archive/absent_owners.h"

struct note {
    lludp_uuid id, owner_id;
};

void absent_owners_note(struct buffer *notes, lludp_uuid id, lludp_uuid owner_id)
{
    buffer_append(notes, &(struct note){id, owner_id}, sizeof(struct note));
}

static bool store_note(struct db *db, lludp_uuid region_id, const struct note *note,
                       struct error *error)
{
    const struct db_value region = db_uuid(region_id), id = db_uuid(note->id);
    if (lludp_uuid_is_null(note->owner_id))
        return db_run(db, "DELETE FROM absent_owners WHERE region_id = $1 AND id = $2",
                      DB_ARGUMENTS(region, id), error);
    return db_run(db,
                  "INSERT INTO absent_owners (region_id, id, owner_id) VALUES ($1, $2, $3)"
                  " ON CONFLICT (region_id, id) DO UPDATE SET owner_id = $3",
                  DB_ARGUMENTS(region, id, db_uuid(note->owner_id)), error);
}

bool absent_owners_store(struct db *db, lludp_uuid region_id, const struct buffer *notes,
                         bool keeps_earlier, struct error *error)
{
    if (notes->failed)
        return error_no_memory(error);
    bool is_stored = keeps_earlier || db_run(db, "DELETE FROM absent_owners WHERE region_id = $1",
                                             DB_ARGUMENTS(db_uuid(region_id)), error);
    for (size_t at = 0; is_stored && at < notes->size; at += sizeof(struct note))
        is_stored = store_note(db, region_id, (const struct note *)(notes->data + at), error);
    return is_stored;
}

struct restoring {
    struct db *db;
    lludp_uuid region_id, estate_owner_id;
};

static bool restore(const struct restoring *restoring, lludp_uuid id, lludp_uuid *owner_id,
                    struct error *error)
{
    if (!lludp_uuid_equal(*owner_id, restoring->estate_owner_id))
        return true;
    struct db_rows *rows = db_query(
        restoring->db, "SELECT owner_id FROM absent_owners WHERE region_id = $1 AND id = $2",
        DB_ARGUMENTS(db_uuid(restoring->region_id), db_uuid(id)), error);
    if (db_next(rows))
        *owner_id = db_column_uuid(rows, 0);
    return db_finish(rows, error);
}

bool absent_owners_restore(struct db *db, lludp_uuid region_id, lludp_uuid estate_owner_id,
                           struct world *world, struct error *error)
{
    const struct restoring restoring = {db, region_id, estate_owner_id};
    for (size_t i = 0; i < world->object_count; i++) {
        struct object *object = world->objects[i];
        if (!restore(&restoring, object_root(object)->id, &object->owner_id, error))
            return false;
    }
    for (size_t i = 0; i < world->land.parcel_count; i++) {
        struct parcel *parcel = world->land.parcels[i];
        if (!restore(&restoring, parcel->id, &parcel->owner_id, error))
            return false;
        parcel->is_group_owned |= !lludp_uuid_is_null(parcel->group_id) &&
                                  lludp_uuid_equal(parcel->owner_id, parcel->group_id);
    }
    return true;
}
