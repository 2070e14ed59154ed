/* Row by row, so that one way serves both engines and the copy has no free pages. */
#include "db/copy.h"

#include <stdio.h>

#include "db/catalogue.h"
#include "db/driver.h"
#include "db/migrate.h"

/* Nobody reads the file before it is whole. The source has checked the foreign keys. */
static const char HASTE[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                            "PRAGMA foreign_keys = OFF; PRAGMA cache_size = -16384;";

struct copy {
    struct db *source, *target;
    struct db_copy_totals *totals;
};

static bool copy_table(const struct db_table *table, void *context, struct error *error)
{
    const struct copy *copy = context;
    char sql[2 * DB_TABLE_SQL_SIZE];
    int length =
        snprintf(sql, sizeof sql, "INSERT INTO %s (%s) VALUES (", table->name, table->columns);
    for (size_t i = 1; i <= table->column_count; i++)
        length += snprintf(sql + length, sizeof sql - (size_t)length, "$%zu%c", i,
                           i < table->column_count ? ',' : ')');

    struct db_rows *rows = db_table_scan(copy->source, table, error);
    bool is_copied = true;
    while (is_copied && db_next(rows)) {
        struct db_value values[DB_TABLE_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++)
            values[i] = db_table_value(table, rows, i);
        is_copied =
            db_run(copy->target, sql, (struct db_arguments){values, table->column_count}, error);
        copy->totals->row_count++;
    }
    copy->totals->table_count++;
    return (db_finish(rows, error) && is_copied) ||
           error_prefix(error, "the table %s", table->name);
}

static bool copy_tables(struct db *source, void *context, struct error *error)
{
    const struct copy *copy = context;
    return source->driver->run_script(source->connection, source->driver->lift_time_limit, error) &&
           db_visit_tables(copy->target, copy_table, context, error);
}

static bool fill_target(struct db *target, void *context, struct error *error)
{
    const struct copy *copy = context;
    /* With no journal, a first try has not been undone. */
    if (copy->totals->table_count > 0)
        return error_set(error, "the database is busy; try again");
    return db_migrate(target, &SKERRY_SCHEMA, error) &&
           db_snapshot(copy->source, copy_tables, context, error);
}

bool db_copy_to_file(struct db *source, const char *path, struct db_copy_totals *totals,
                     struct error *error)
{
    *totals = (struct db_copy_totals){0};
    struct copy copy = {source, db_connect_sqlite(path, error), totals};
    const bool is_copied = copy.target &&
                           copy.target->driver->run_script(copy.target->connection, HASTE, error) &&
                           db_transaction(copy.target, fill_target, &copy, error);
    db_close(copy.target);
    return is_copied;
}
