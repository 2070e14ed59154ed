/* The tables and columns as SQLite's own catalogue has them, so that copying a whole database needs
 * no list that a new table could be left out of. */
#pragma once

#include "db/db.h"

enum { DB_TABLE_MAX_COLUMNS = 48, DB_TABLE_SQL_SIZE = 2048 };

struct db_table {
    const char *name;
    size_t column_count;
    enum db_type types[DB_TABLE_MAX_COLUMNS]; /* an id counts as its sixteen bytes */
    char columns[DB_TABLE_SQL_SIZE];          /* their names, with commas between */
    char selection[2 * DB_TABLE_SQL_SIZE];
};

typedef bool db_table_visitor(const struct db_table *table, void *context, struct error *error);

/* In the order of their creation, which has parents first. */
bool db_visit_tables(struct db *sqlite, db_table_visitor *visit, void *context,
                     struct error *error);

/* Every row of that table in a database of either engine. */
struct db_rows *db_table_scan(struct db *db, const struct db_table *table, struct error *error);
struct db_value db_table_value(const struct db_table *table, struct db_rows *rows, size_t column);
