/* The audit_log table. */
#include "grid/audit.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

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

bool audit_list(struct db *db, lludp_uuid actor_id, int64_t last_number, int64_t limit,
                void (*visit)(const struct audit_entry *entry, void *context), void *context,
                struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT * FROM (SELECT number, done_at, actor_id, region_id, actor_name, region_name, deed"
        " FROM audit_log WHERE ($1 = 1 OR actor_id = $2) AND number <= $4"
        " ORDER BY number DESC LIMIT $3) AS newest ORDER BY number",
        DB_ARGUMENTS(db_integer(lludp_uuid_is_null(actor_id)), db_uuid(actor_id), db_integer(limit),
                     db_integer(last_number)),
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

void audit_describe(struct audit_text *deed, const char *format, ...)
{
    char item[AUDIT_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    const size_t length = strlen(deed->text);
    text_copy(deed->text + length, sizeof deed->text - length,
              length > 0 && deed->text[length - 1] == ':' ? " " : ", ");
    const size_t end = strlen(deed->text);
    text_copy(deed->text + end, sizeof deed->text - end, item);
}

void audit_describe_flags(struct audit_text *deed, const struct audit_flag *names, uint32_t changed,
                          uint32_t flags)
{
    for (; names->flag; names++) {
        if (changed & names->flag)
            audit_describe(deed, "%s %s", names->name, flags & names->flag ? "on" : "off");
    }
}
