#include "grid/online.h"

bool online_list(struct db *db, void (*visit)(const struct online_person *person, void *context),
                 void *context, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT account_id, visits.region_id, first_name, last_name, arrived_at"
                 " FROM visits JOIN accounts ON accounts.id = account_id"
                 " WHERE visits.region_id IS NOT NULL ORDER BY name_key",
                 DB_NO_ARGUMENTS, error);
    while (db_next(rows)) {
        const struct online_person person = {db_column_uuid(rows, 0), db_column_uuid(rows, 1),
                                             db_column_text(rows, 2), db_column_text(rows, 3),
                                             db_column_integer(rows, 4)};
        visit(&person, context);
    }
    return db_finish(rows, error);
}

bool online_count(struct db *db, void (*visit)(lludp_uuid region_id, int64_t count, void *context),
                  void *context, struct error *error)
{
    struct db_rows *rows = db_query(
        db, "SELECT region_id, count(*) FROM visits WHERE region_id IS NOT NULL GROUP BY region_id",
        DB_NO_ARGUMENTS, error);
    while (db_next(rows))
        visit(db_column_uuid(rows, 0), db_column_integer(rows, 1), context);
    return db_finish(rows, error);
}
