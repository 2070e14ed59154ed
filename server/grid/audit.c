/* The audit_log table. */
#include "grid/audit.h"

bool audit_add(struct db *db, const struct audit_entry *entry, struct error *error)
{
    int64_t last;
    return db_query_integer(db, "SELECT max(number) FROM audit_log", DB_NO_ARGUMENTS, &last,
                            error) &&
           db_run(db,
                  "INSERT INTO audit_log (number, done_at, actor_id, actor_name, region_id,"
                  " region_name, deed) VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  DB_ARGUMENTS(db_integer(last + 1), db_integer(entry->unix_s),
                               db_uuid(entry->actor_id), db_text(entry->actor_name),
                               db_uuid(entry->region_id), db_text(entry->region_name),
                               db_text(entry->text)),
                  error) &&
           db_run(db, "DELETE FROM audit_log WHERE number <= $1",
                  DB_ARGUMENTS(db_integer(last + 1 - AUDIT_MAX_ENTRIES)), error);
}

bool audit_list(struct db *db, lludp_uuid actor_id, int64_t limit,
                void (*visit)(const struct audit_entry *entry, void *context), void *context,
                struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT * FROM (SELECT number, done_at, actor_id, region_id, actor_name, region_name, deed"
        " FROM audit_log WHERE $1 = 1 OR actor_id = $2 ORDER BY number DESC LIMIT $3) AS newest"
        " ORDER BY number",
        DB_ARGUMENTS(db_integer(lludp_uuid_is_null(actor_id)), db_uuid(actor_id),
                     db_integer(limit)),
        error);
    while (db_next(rows)) {
        const struct audit_entry entry = {
            .number = db_column_integer(rows, 0),
            .unix_s = db_column_integer(rows, 1),
            .actor_id = db_column_uuid(rows, 2),
            .region_id = db_column_uuid(rows, 3),
            .actor_name = db_column_text(rows, 4),
            .region_name = db_column_text(rows, 5),
            .text = db_column_text(rows, 6),
        };
        visit(&entry, context);
    }
    return db_finish(rows, error);
}
