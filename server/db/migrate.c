/* Brings a database up to the schema's version. */
#include "db/migrate.h"

#include <stdio.h>
#include <stdlib.h>

#include "db/driver.h"

static const struct db_spelling *find_spelling(const struct db_driver *driver, const char *text)
{
    for (const struct db_spelling *spelling = driver->spellings; spelling->word; spelling++) {
        if (strncmp(text, spelling->word, strlen(spelling->word)) == 0)
            return spelling;
    }
    return NULL;
}

static bool run_migration(struct db *db, const char *script, struct error *error)
{
    char *sql = NULL;
    size_t size;
    FILE *out = open_memstream(&sql, &size);
    if (!out)
        return error_no_memory(error);
    while (*script) {
        const struct db_spelling *spelling = find_spelling(db->driver, script);
        if (spelling) {
            fputs(spelling->sql, out);
            script += strlen(spelling->word);
        } else {
            fputc(*script++, out);
        }
    }
    const bool is_whole = !ferror(out);
    const bool succeeded = fclose(out) == 0 && is_whole
                               ? db->driver->run_script(db->connection, sql, error)
                               : error_no_memory(error);
    free(sql);
    return succeeded;
}

static bool read_known_version(struct db *db, const struct db_schema *schema, int *version,
                               struct error *error)
{
    if (!db->driver->read_version(db->connection, version, error))
        return false;
    if (*version > schema->version)
        return error_set(error,
                         "the data was saved by a newer version of Skerry (format %d, where this "
                         "one reads up to %d); upgrade Skerry or pass another --data",
                         *version, schema->version);
    return true;
}

static bool run_missing_migrations(struct db *db, void *context, struct error *error)
{
    const struct db_schema *schema = context;
    /* Read again under the lock: another process may have got there first. */
    int version;
    if (!db->driver->run_script(db->connection, db->driver->lock_schema, error) ||
        !read_known_version(db, schema, &version, error))
        return false;
    for (; version < schema->version; version++) {
        if (!run_migration(db, schema->migrations[version], error))
            return error_prefix(error, "cannot bring the data to format %d", version + 1);
    }
    return db->driver->write_version(db->connection, version, error);
}

bool db_migrate(struct db *db, const struct db_schema *schema, struct error *error)
{
    int version;
    if (!read_known_version(db, schema, &version, error))
        return false;
    struct db_schema target = *schema;
    return version == schema->version || db_transaction(db, run_missing_migrations, &target, error);
}

static struct db *bring_up_to_date(struct db *db, struct error *error)
{
    if (!db || db_migrate(db, &SKERRY_SCHEMA, error))
        return db;
    db_close(db);
    return NULL;
}

struct db *db_open_sqlite(const char *path, struct error *error)
{
    return bring_up_to_date(db_connect_sqlite(path, error), error);
}

struct db *db_open_postgres(const char *url, struct error *error)
{
    return bring_up_to_date(db_connect_postgres(url, error), error);
}

bool db_postgres_is_empty(const char *url, bool *is_empty, struct error *error)
{
    struct db *db = db_connect_postgres(url, error);
    int version = 0;
    const bool is_read = db && db->driver->read_version(db->connection, &version, error);
    db_close(db);
    *is_empty = version == 0;
    return is_read;
}
