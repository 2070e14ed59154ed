#include "grid/picks.h"

bool picks_list(struct db *db, lludp_uuid owner_id, struct posting_list *list, struct error *error)
{
    return postings_read_list(
        db_query(db, "SELECT id, name FROM picks WHERE owner_id = $1 ORDER BY number",
                 DB_ARGUMENTS(db_uuid(owner_id)), error),
        list, error);
}

bool picks_find(struct db *db, lludp_uuid id, struct posting *pick, struct error *error)
{
    return postings_read_one(db_query(db, "SELECT " POSTING_COLUMNS " FROM picks WHERE id = $1",
                                      DB_ARGUMENTS(db_uuid(id)), error),
                             pick, error);
}

bool picks_save(struct db *db, const struct posting *pick, struct error *error)
{
    return postings_check(db, pick, "SELECT count(*) FROM picks WHERE owner_id = $1 AND id <> $2",
                          error) &&
           db_run(db,
                  "INSERT INTO picks (" POSTING_COLUMNS ", number)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,"
                  " (SELECT coalesce(max(number), 0) + 1 FROM picks WHERE owner_id = $2))"
                  " ON CONFLICT (id) DO UPDATE SET " POSTING_ASSIGNMENTS
                  " WHERE picks.owner_id = $2",
                  DB_ARGUMENTS(POSTING_ARGUMENTS(pick)), error) &&
           postings_check_written(db, error);
}

bool picks_delete(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    return db_run(db, "DELETE FROM picks WHERE id = $1 AND owner_id = $2",
                  DB_ARGUMENTS(db_uuid(id), db_uuid(owner_id)), error) &&
           postings_check_written(db, error);
}
