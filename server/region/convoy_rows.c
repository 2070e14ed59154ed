/* An offer's `region_id` is its source's. Only the target is told the convoy's id. */
#include "region/convoy_rows.h"

#include "region/storage_form.h"
#include "region/storage_record.h"

static const struct member PASSAGE_MEMBERS[] = {
    [1] = MEMBER(MEMBER_32, struct object_passage, impetus.velocity),
    [2] = MEMBER(MEMBER_32, struct object_passage, impetus.spin_rad_per_s),
    [3] = MEMBER(MEMBER_8, struct object_passage, impetus.edges),
    [4] = MEMBER(MEMBER_BOOL, struct object_passage, impetus.is_gripped),
    [5] = MEMBER(MEMBER_32, struct object_passage, impetus.grip_offset),
    [6] = MEMBER(MEMBER_BOOL, struct object_passage, is_new),
    [7] = MEMBER(MEMBER_BOOL, struct object_passage, has_riders),
    [8] = MEMBER(MEMBER_8, struct object_passage, folder_id),
    [9] = MEMBER(MEMBER_32, struct object_passage, life_ms),
};
static const struct layout PASSAGE = LAYOUT(PASSAGE_MEMBERS);

bool convoy_rows_offer(struct db *db, const struct region_hold *source, lludp_uuid convoy_id,
                       const struct object_offer *offer, struct error *error)
{
    const struct object *object = offer->object;
    struct buffer record = {0}, passage = {0};
    stored_object_encode(&record, object);
    record_write(&passage, &PASSAGE, &offer->passage);
    const bool is_offered =
        (!(record.failed || passage.failed) || error_no_memory(error)) &&
        regions_check_hold(db, source, error) &&
        db_run(db,
               "INSERT INTO object_offers (object_id, convoy_id, region_id, owner_id, record,"
               " passage) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (object_id) DO UPDATE"
               " SET convoy_id = $2, region_id = $3, owner_id = $4, record = $5, passage = $6",
               DB_ARGUMENTS(db_uuid(object_root(object)->id), db_uuid(convoy_id),
                            db_uuid(source->region_id), db_uuid(object->owner_id),
                            db_blob(record.data, record.size), db_blob(passage.data, passage.size)),
               error);
    buffer_free(&record);
    buffer_free(&passage);
    return is_offered;
}

static bool read_offer(struct db_rows *rows, struct object_offer *offer, struct error *error)
{
    *offer = (struct object_offer){.object = object_create(error)};
    if (!offer->object)
        return false;
    offer->object->owner_id = db_column_uuid(rows, 0);
    if (!stored_object_decode(db_column_blob(rows, 1), offer->object, error) ||
        !object_check(offer->object, error))
        return false;
    lludp_reader passage = lludp_reader_of(db_column_blob(rows, 2));
    return record_read(&passage, &PASSAGE, &offer->passage, error);
}

bool convoy_rows_read(struct db *db, lludp_uuid convoy_id, struct object_offer *offers,
                      size_t limit, size_t *count, struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT owner_id, record, passage FROM object_offers WHERE convoy_id = $1",
                 DB_ARGUMENTS(db_uuid(convoy_id)), error);
    bool is_sound = true;
    for (*count = 0; is_sound && *count < limit && db_next(rows); ++*count)
        is_sound = read_offer(rows, &offers[*count], error);
    return db_finish(rows, error) && is_sound;
}

static bool move_rows(struct db *db, lludp_uuid region_id, const struct object *object,
                      struct error *error)
{
    struct buffer record = {0};
    stored_object_encode(&record, object);
    bool is_moved =
        (!record.failed || error_no_memory(error)) &&
        db_run(db, "UPDATE objects SET region_id = $2, owner_id = $3, record = $4 WHERE id = $1",
               DB_ARGUMENTS(db_uuid(object_root(object)->id), db_uuid(region_id),
                            db_uuid(object->owner_id), db_blob(record.data, record.size)),
               error);
    buffer_free(&record);
    for (size_t i = 0; is_moved && i < object->prim_count; i++)
        is_moved = db_run(db, "UPDATE prim_ids SET region_id = $2 WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(object->prims[i]->id), db_uuid(region_id)), error);
    return is_moved;
}

bool convoy_rows_take(struct db *db, const struct region_hold *target, lludp_uuid convoy_id,
                      const struct object *object, bool *is_taken, struct error *error)
{
    const lludp_uuid object_id = object_root(object)->id;
    if (!regions_check_hold(db, target, error) ||
        !db_run(db, "DELETE FROM object_offers WHERE object_id = $1 AND convoy_id = $2",
                DB_ARGUMENTS(db_uuid(object_id), db_uuid(convoy_id)), error))
        return false;
    *is_taken = db_changed_rows(db) == 1;
    return *is_taken ? move_rows(db, target->region_id, object, error)
                     : convoy_rows_find(db, target->region_id, object_id, is_taken, error);
}

bool convoy_rows_withdraw(struct db *db, lludp_uuid convoy_id, struct error *error)
{
    return db_run(db, "DELETE FROM object_offers WHERE convoy_id = $1",
                  DB_ARGUMENTS(db_uuid(convoy_id)), error);
}

static bool withdraw_all(struct db *db, void *context, struct error *error)
{
    const struct region_hold *source = context;
    return regions_check_hold(db, source, error) &&
           db_run(db, "DELETE FROM object_offers WHERE region_id = $1",
                  DB_ARGUMENTS(db_uuid(source->region_id)), error);
}

bool convoy_rows_withdraw_all(struct db *db, struct region_hold source, struct error *error)
{
    return db_transaction(db, withdraw_all, &source, error);
}

bool convoy_rows_find(struct db *db, lludp_uuid region_id, lludp_uuid object_id, bool *is_there,
                      struct error *error)
{
    int64_t found = 0;
    const bool succeeded =
        db_query_integer(db, "SELECT 1 FROM objects WHERE id = $1 AND region_id = $2",
                         DB_ARGUMENTS(db_uuid(object_id), db_uuid(region_id)), &found, error);
    *is_there = found != 0;
    return succeeded;
}
