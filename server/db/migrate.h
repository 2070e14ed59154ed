/* A schema is the list of scripts that build it. Its version is how many of them have run. */
#pragma once

#include "db/db.h"

/* Scripts name column types by the words {integer} (64 bits), {real}, {text}, {blob} and {uuid}.
 * {serial_key} is a primary key that numbers the rows by itself.
 * {clustered} after a table asks that its rows be kept in key order, which suits small rows. */
struct db_schema {
    const char *const *migrations;
    int version;
};

extern const struct db_schema SKERRY_SCHEMA;

/* Runs the scripts that have not run yet, all or none. Refuses a database that is further on. */
bool db_migrate(struct db *db, const struct db_schema *schema, struct error *error);
