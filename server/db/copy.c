/* Tables and columns are read from SQLite's catalogue, so a new table needs nothing here. They go
 * in the order of their creation, which has parents first, and each in one COPY, whose foreign keys
 * are checked at its end, so a table may refer to itself. */
#include "db/copy.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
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

struct table {
    const char *name;
    struct buffer types; /* an enum db_type for each column, as bytes */
    struct buffer select, copy;
};

static enum db_type type_named(const char *name)
{
    if (strcmp(name, "INTEGER") == 0)
        return DB_INTEGER;
    /* An id is sixteen bytes in both forms. */
    return strcmp(name, "REAL") == 0 ? DB_REAL : strcmp(name, "TEXT") == 0 ? DB_TEXT : DB_BLOB;
}

static void append_all(struct buffer *sql, const char *before, const char *name, const char *after)
{
    buffer_append_text(sql, before);
    buffer_append_text(sql, name);
    buffer_append_text(sql, after);
}

static bool describe(struct db *source, struct table *table, struct error *error)
{
    append_all(&table->copy, "COPY ", table->name, " ");
    struct db_rows *rows = db_query(source, "SELECT name, type FROM pragma_table_info($1)",
                                    DB_ARGUMENTS(db_text(table->name)), error);
    for (bool is_first = true; db_next(rows); is_first = false) {
        const char *column = db_column_text(rows, 0);
        append_all(&table->copy, is_first ? "(" : ", ", column, "");
        append_all(&table->select, is_first ? "SELECT " : ", ", column, " IS NULL");
        append_all(&table->select, ", ", column, "");
        buffer_append(&table->types, &(uint8_t){(uint8_t)type_named(db_column_text(rows, 1))}, 1);
    }
    buffer_append_text(&table->copy, ") FROM STDIN (FORMAT binary)");
    append_all(&table->select, " FROM ", table->name, "");
    buffer_append(&table->copy, "", 1);
    buffer_append(&table->select, "", 1);
    return db_finish(rows, error) &&
           (!(table->types.failed || table->select.failed || table->copy.failed) ||
            error_no_memory(error));
}

static struct db_value read_value(struct db_rows *rows, int index, enum db_type type)
{
    const int column = 2 * index + 1;
    if (db_column_integer(rows, column - 1))
        return db_null();
    if (type == DB_INTEGER)
        return db_integer(db_column_integer(rows, column));
    if (type == DB_REAL)
        return db_real(db_column_real(rows, column));
    const lludp_bytes bytes = db_column_blob(rows, column);
    return db_blob(bytes.data, bytes.size);
}

static void append_field_count(struct buffer *batch, uint16_t count)
{
    buffer_append(batch, &(uint16_t){htobe16(count)}, sizeof count);
}

static void append_row(struct buffer *batch, const struct table *table, struct db_rows *rows)
{
    append_field_count(batch, (uint16_t)table->types.size);
    for (size_t i = 0; i < table->types.size; i++) {
        const struct db_value value = read_value(rows, (int)i, table->types.data[i]);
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

static bool send_rows(const struct copy *copy, const struct table *table, struct error *error)
{
    struct postgres_link *link = postgres_link_of(copy->target);
    struct buffer batch = {0};
    buffer_append(&batch, HEADER, sizeof HEADER);
    struct db_rows *rows =
        db_query(copy->source, (const char *)table->select.data, DB_NO_ARGUMENTS, error);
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

static bool copy_rows(const struct copy *copy, const struct table *table, struct error *error)
{
    struct postgres_link *link = postgres_link_of(copy->target);
    PGresult *started;
    if (!libpq.sendQuery(link->handle, (const char *)table->copy.data))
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

static bool check_is_empty(const struct copy *copy, const char *name, struct error *error)
{
    int64_t count;
    return count_rows(copy->target, name, &count, error) &&
           (count == 0 ||
            error_set_kind(error, ERROR_REFUSED, "%s already holds a world; use an empty one",
                           postgres_link_of(copy->target)->name));
}

static bool copy_table(const struct copy *copy, const char *name, struct error *error)
{
    struct table table = {.name = name};
    int64_t wanted = 0, found = 0;
    const bool is_copied = describe(copy->source, &table, error) &&
                           copy_rows(copy, &table, error) &&
                           count_rows(copy->source, name, &wanted, error) &&
                           count_rows(copy->target, name, &found, error);
    buffer_free(&table.types);
    buffer_free(&table.select);
    buffer_free(&table.copy);
    if (!is_copied)
        return error_prefix(error, "cannot copy the table %s", name);
    copy->totals->table_count++;
    copy->totals->row_count += found;
    return found == wanted ||
           error_set(error, "%" PRId64 " of the %" PRId64 " rows of %s arrived; run skerry check",
                     found, wanted, name);
}

static bool for_each_table(const struct copy *copy,
                           bool (*visit)(const struct copy *, const char *, struct error *),
                           struct error *error)
{
    struct db_rows *rows = db_query(copy->source,
                                    "SELECT name FROM sqlite_master WHERE type = 'table'"
                                    " AND name NOT GLOB 'sqlite_*' ORDER BY rowid",
                                    DB_NO_ARGUMENTS, error);
    bool succeeded = true;
    while (succeeded && db_next(rows))
        succeeded = visit(copy, db_column_text(rows, 0), error);
    return db_finish(rows, error) && succeeded;
}

static bool fill_target(struct db *target, void *context, struct error *error)
{
    const struct copy *copy = context;
    struct postgres_link *link = postgres_link_of(target);
    *copy->totals = (struct db_copy_totals){0};
    return postgres_link_ask(link, target->driver->lock_schema, NULL, error) &&
           postgres_link_ask(link, "SET LOCAL statement_timeout = 0", NULL, error) &&
           db_migrate(target, &SKERRY_SCHEMA, error) &&
           for_each_table(copy, check_is_empty, error) && for_each_table(copy, copy_table, error);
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
