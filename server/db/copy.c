/* Each table goes in one COPY, whose foreign keys are checked at its end, so a table may refer to
 * itself. */
#include "db/copy.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "db/catalogue.h"
#include "db/migrate.h"
#include "db/postgres.h"
#include "db/postgres_values.h"

enum { BATCH_BYTES = 256 * 1024, PATIENCE_MS = 60 * 60 * 1000, SQL_SIZE = 256 };

/* The signature, no flags and no extension. */
static const char HEADER[19] = "PGCOPY\n\377\r\n";

struct copy {
    struct db *source, *target;
    struct db_copy_totals *totals;
};

static void append_field_count(struct buffer *batch, uint16_t count)
{
    buffer_append(batch, &(uint16_t){htobe16(count)}, sizeof count);
}

static void append_row(struct buffer *batch, const struct db_table *table, struct db_rows *rows)
{
    append_field_count(batch, (uint16_t)table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct db_value value = db_table_value(table, rows, i);
        struct postgres_room room;
        const lludp_bytes field = postgres_encode(&value, &room);
        const uint32_t size = htobe32(field.data ? (uint32_t)field.size : UINT32_MAX);
        buffer_append(batch, &size, sizeof size);
        if (field.size > 0)
            buffer_append(batch, field.data, field.size);
    }
}

static bool send_batch(struct postgres_link *link, struct buffer *batch, struct error *error)
{
    if (batch->failed)
        return error_no_memory(error);
    if (libpq.putCopyData(link->handle, (const char *)batch->data, (int)batch->size) != 1)
        return postgres_link_lose(link, error);
    buffer_clear(batch);
    return postgres_link_flush(link, error);
}

static bool send_rows(const struct copy *copy, const struct db_table *table, struct error *error)
{
    struct postgres_link *link = postgres_link_of(copy->target);
    struct buffer batch = {0};
    buffer_append(&batch, HEADER, sizeof HEADER);
    struct db_rows *rows = db_table_scan(copy->source, table, error);
    bool is_sent = true;
    while (is_sent && db_next(rows)) {
        append_row(&batch, table, rows);
        is_sent = batch.size < BATCH_BYTES || send_batch(link, &batch, error);
    }
    append_field_count(&batch, UINT16_MAX);
    is_sent = db_finish(rows, error) && is_sent && send_batch(link, &batch, error);
    buffer_free(&batch);
    return is_sent;
}

static bool copy_rows(const struct copy *copy, const struct db_table *table, struct error *error)
{
    struct postgres_link *link = postgres_link_of(copy->target);
    PGresult *started;
    char sql[DB_TABLE_SQL_SIZE + SQL_SIZE];
    snprintf(sql, sizeof sql, "COPY %s (%s) FROM STDIN (FORMAT binary)", table->name,
             table->columns);
    if (!libpq.sendQuery(link->handle, sql))
        return postgres_link_lose(link, error);
    if (!postgres_link_next(link, &started, error))
        return false;
    libpq.clear(started);
    if (send_rows(copy, table, error))
        return postgres_link_finish(link, libpq.putCopyEnd(link->handle, NULL) == 1, NULL, error);
    struct error ignored;
    if (link->handle)
        postgres_link_finish(link, libpq.putCopyEnd(link->handle, "given up") == 1, NULL, &ignored);
    return false;
}

static bool count_rows(struct db *db, const char *table, int64_t *count, struct error *error)
{
    char sql[SQL_SIZE];
    snprintf(sql, sizeof sql, "SELECT count(*) FROM %s", table);
    return db_query_integer(db, sql, DB_NO_ARGUMENTS, count, error);
}

static bool check_is_empty(const struct db_table *table, void *context, struct error *error)
{
    const struct copy *copy = context;
    int64_t count;
    return count_rows(copy->target, table->name, &count, error) &&
           (count == 0 ||
            error_set_kind(error, ERROR_REFUSED, "%s already holds a world; use an empty one",
                           postgres_link_of(copy->target)->name));
}

static bool copy_table(const struct db_table *table, void *context, struct error *error)
{
    const struct copy *copy = context;
    const char *name = table->name;
    int64_t wanted = 0, found = 0;
    if (!copy_rows(copy, table, error) || !count_rows(copy->source, name, &wanted, error) ||
        !count_rows(copy->target, name, &found, error))
        return error_prefix(error, "cannot copy the table %s", name);
    copy->totals->table_count++;
    copy->totals->row_count += found;
    return found == wanted ||
           error_set(error, "%" PRId64 " of the %" PRId64 " rows of %s arrived; run skerry check",
                     found, wanted, name);
}

static bool fill_target(struct db *target, void *context, struct error *error)
{
    const struct copy *copy = context;
    struct postgres_link *link = postgres_link_of(target);
    *copy->totals = (struct db_copy_totals){0};
    return postgres_link_ask(link, target->driver->lock_schema, NULL, error) &&
           postgres_link_ask(link, target->driver->lift_time_limit, NULL, error) &&
           db_migrate(target, &SKERRY_SCHEMA, error) &&
           db_visit_tables(copy->source, check_is_empty, context, error) &&
           db_visit_tables(copy->source, copy_table, context, error);
}

static bool copy_while_locked(struct db *source, void *context, struct error *error)
{
    (void)source;
    struct copy *copy = context;
    return db_transaction(copy->target, fill_target, copy, error);
}

bool db_copy_to_postgres(struct db *source, const char *url, struct db_copy_totals *totals,
                         struct error *error)
{
    struct copy copy = {source, db_connect_postgres(url, error), totals};
    if (!copy.target)
        return false;
    postgres_link_of(copy.target)->patience_ms = PATIENCE_MS;
    const bool is_copied = db_transaction(source, copy_while_locked, &copy, error);
    db_close(copy.target);
    return is_copied;
}
