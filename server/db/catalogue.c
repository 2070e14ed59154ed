#include "db/catalogue.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NAME_BYTES = 36, FRAME_SIZE = 128 };

static enum db_type type_named(const char *name)
{
    if (strcmp(name, "INTEGER") == 0)
        return DB_INTEGER;
    return strcmp(name, "REAL") == 0 ? DB_REAL : strcmp(name, "TEXT") == 0 ? DB_TEXT : DB_BLOB;
}

/* Names go into SQL, and a file may have come from anywhere. */
static bool is_plain(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length <= MAX_NAME_BYTES && name[length] == '\0';
}

static void add_column(struct db_table *table, const char *name, const char *type)
{
    const char *comma = table->column_count > 0 ? ", " : "";
    size_t length = strlen(table->columns);
    snprintf(table->columns + length, sizeof table->columns - length, "%s%s", comma, name);
    length = strlen(table->selection);
    snprintf(table->selection + length, sizeof table->selection - length, "%s%s IS NULL, %s", comma,
             name, name);
    table->types[table->column_count++] = type_named(type);
}

static bool describe(struct db *sqlite, struct db_table *table, struct error *error)
{
    struct db_rows *rows = db_query(sqlite, "SELECT name, type FROM pragma_table_info($1)",
                                    DB_ARGUMENTS(db_text(table->name)), error);
    bool is_ours = is_plain(table->name);
    while (is_ours && db_next(rows)) {
        is_ours = table->column_count < DB_TABLE_MAX_COLUMNS && is_plain(db_column_text(rows, 0));
        if (is_ours)
            add_column(table, db_column_text(rows, 0), db_column_text(rows, 1));
    }
    return db_finish(rows, error) &&
           (is_ours || error_set(error, "the database has a table that Skerry did not make"));
}

bool db_visit_tables(struct db *sqlite, db_table_visitor *visit, void *context, struct error *error)
{
    struct db_rows *rows = db_query(sqlite,
                                    "SELECT name FROM sqlite_master WHERE type = 'table'"
                                    " AND name NOT GLOB 'sqlite_*' ORDER BY rowid",
                                    DB_NO_ARGUMENTS, error);
    bool succeeded = true;
    while (succeeded && db_next(rows)) {
        struct db_table table = {.name = db_column_text(rows, 0)};
        succeeded = describe(sqlite, &table, error) && visit(&table, context, error);
    }
    return db_finish(rows, error) && succeeded;
}

struct db_rows *db_table_scan(struct db *db, const struct db_table *table, struct error *error)
{
    char sql[sizeof table->selection + FRAME_SIZE];
    snprintf(sql, sizeof sql, "SELECT %s FROM %s", table->selection, table->name);
    return db_query(db, sql, DB_NO_ARGUMENTS, error);
}

struct db_value db_table_value(const struct db_table *table, struct db_rows *rows, size_t column)
{
    const int place = 2 * (int)column + 1;
    if (db_column_integer(rows, place - 1))
        return db_null();
    if (table->types[column] == DB_INTEGER)
        return db_integer(db_column_integer(rows, place));
    if (table->types[column] == DB_REAL)
        return db_real(db_column_real(rows, place));
    if (table->types[column] == DB_TEXT)
        return db_text(db_column_text(rows, place));
    const lludp_bytes bytes = db_column_blob(rows, place);
    return db_blob(bytes.data, bytes.size);
}
