/* Copies a whole database. */
#pragma once

#include "db/db.h"

struct db_copy_totals {
    size_t table_count;
    int64_t row_count;
};

/* Creates the schema and copies every table in one transaction, which commits only if each then
 * has as many rows as its original. Refuses a target that has any rows. Nobody can write to
 * `source` meanwhile, and it is not changed. */
bool db_copy_to_postgres(struct db *source, const char *url, struct db_copy_totals *totals,
                         struct error *error);

/* Copies one moment of a database of either engine, which others may be writing, to an empty file
 * as a SQLite database. The file is of no use after a failure, and is not yet synced after success.
 */
bool db_copy_to_file(struct db *source, const char *path, struct db_copy_totals *totals,
                     struct error *error);
