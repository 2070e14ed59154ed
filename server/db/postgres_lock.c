/* The lock's key is the first half of the id. */
#include "db/postgres_lock.h"

#include <endian.h>

#include "base/text.h"
#include "db/postgres.h"

/* The server takes a moment to notice that a holder has died. From version 14 it can be set to end
 * idle sessions, which this one is. */
static const char SETTINGS[] =
    "SET lock_timeout = '2s';"
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'";

static int64_t key_of(lludp_uuid id)
{
    uint64_t half;
    memcpy(&half, id.bytes, sizeof half);
    return (int64_t)be64toh(half);
}

static void find_rival(struct db *db, int64_t key, char rival[POSTGRES_HOLDER_SIZE])
{
    struct error ignored;
    struct db_rows *rows =
        db_query(db,
                 "SELECT a.application_name FROM pg_locks l JOIN pg_stat_activity a USING (pid)"
                 " WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1"
                 " AND a.datname = current_database()"
                 " AND (l.classid::bigint << 32 | l.objid::bigint) = $1",
                 DB_ARGUMENTS(db_integer(key)), &ignored);
    if (db_next(rows))
        text_copy(rival, POSTGRES_HOLDER_SIZE, db_column_text(rows, 0));
    db_finish(rows, &ignored);
}

struct db *postgres_lock_take(const char *url, lludp_uuid id, const char *holder,
                              char rival[POSTGRES_HOLDER_SIZE], struct error *error)
{
    const int64_t key = key_of(id);
    *rival = '\0';
    struct db *db = db_connect_postgres(url, error);
    if (!db)
        return NULL;
    if (postgres_link_ask(postgres_link_of(db), SETTINGS, NULL, error) &&
        db_run(db, "SELECT set_config('application_name', $1, false), pg_advisory_lock($2)",
               DB_ARGUMENTS(db_text(holder), db_integer(key)), error))
        return db;
    if (error->kind == ERROR_BUSY)
        find_rival(db, key, rival);
    db_close(db);
    return NULL;
}

bool postgres_lock_is_taken(struct db *db, lludp_uuid id, bool *is_taken, struct error *error)
{
    int64_t is_free = 0;
    const bool is_known =
        db_query_integer(db, "SELECT CAST(pg_try_advisory_xact_lock_shared($1) AS integer)",
                         DB_ARGUMENTS(db_integer(key_of(id))), &is_free, error);
    *is_taken = !is_free;
    return is_known;
}

struct db *postgres_open_impatient(const char *url, int patience_ms, struct error *error)
{
    struct db *db = db_connect_postgres(url, error);
    if (db)
        postgres_link_of(db)->patience_ms = patience_ms;
    return db;
}
