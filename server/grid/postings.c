#include "grid/postings.h"

#include "base/text.h"

void postings_read_row(struct db_rows *rows, struct posting *posting)
{
    posting->id = db_column_uuid(rows, 0);
    posting->owner_id = db_column_uuid(rows, 1);
    posting->snapshot_id = db_column_uuid(rows, 2);
    text_copy(posting->name, sizeof posting->name, db_column_text(rows, 3));
    text_copy(posting->description, sizeof posting->description, db_column_text(rows, 4));
    posting->region_id = db_column_uuid(rows, 5);
    posting->parcel_id = db_column_uuid(rows, 6);
    posting->position = (lludp_vec3){(float)db_column_real(rows, 7), (float)db_column_real(rows, 8),
                                     (float)db_column_real(rows, 9)};
}

bool postings_read_one(struct db_rows *rows, struct posting *posting, struct error *error)
{
    const bool is_found = db_next(rows);
    if (is_found)
        postings_read_row(rows, posting);
    return db_finish(rows, error) && (is_found || postings_not_found(error));
}

bool postings_read_list(struct db_rows *rows, struct posting_list *list, struct error *error)
{
    for (list->count = 0; list->count < POSTINGS_PER_PERSON && db_next(rows); list->count++) {
        list->entries[list->count].id = db_column_uuid(rows, 0);
        text_copy(list->entries[list->count].name, sizeof list->entries[0].name,
                  db_column_text(rows, 1));
    }
    return db_finish(rows, error);
}

bool postings_check(struct db *db, const struct posting *posting, const char *count_sql,
                    struct error *error)
{
    if (lludp_uuid_is_null(posting->id))
        return error_set_kind(error, ERROR_REFUSED, "it has no id");
    int64_t other_count;
    return db_query_integer(db, count_sql,
                            DB_ARGUMENTS(db_uuid(posting->owner_id), db_uuid(posting->id)),
                            &other_count, error) &&
           (other_count < POSTINGS_PER_PERSON ||
            error_set_kind(error, ERROR_REFUSED, "you have %d, which is the limit",
                           POSTINGS_PER_PERSON));
}

bool postings_check_written(const struct db *db, struct error *error)
{
    return db_changed_rows(db) > 0 || error_set_kind(error, ERROR_NOT_FOUND, "it is not yours");
}

bool postings_not_found(struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "it is no longer there");
}

bool postings_find_site(struct db *db, const struct posting *posting, struct posting_site *site,
                        struct error *error)
{
    *site = (struct posting_site){0};
    struct db_rows *rows =
        db_query(db,
                 "SELECT r.name, p.name, r.estate_id, r.grid_x, r.grid_y FROM regions r"
                 " LEFT JOIN parcels p ON p.region_id = r.id AND p.id = $2 WHERE r.id = $1",
                 DB_ARGUMENTS(db_uuid(posting->region_id), db_uuid(posting->parcel_id)), error);
    if (db_next(rows)) {
        text_copy(site->region_name, sizeof site->region_name, db_column_text(rows, 0));
        text_copy(site->parcel_name, sizeof site->parcel_name, db_column_text(rows, 1));
        site->estate_id = (uint32_t)db_column_integer(rows, 2);
        site->global_position =
            (lludp_vec3d){(double)db_column_integer(rows, 3) * REGIONS_CELL_M + posting->position.x,
                          (double)db_column_integer(rows, 4) * REGIONS_CELL_M + posting->position.y,
                          posting->position.z};
    }
    return db_finish(rows, error);
}
