/* The servers table. Heartbeats are statements of their own, so they conflict with nothing. */
#include "grid/servers.h"

#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "db/postgres_lock.h"
#include "grid/leases.h"
#include "grid/post.h"

#define NOW_MS "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS bigint)"

#define INSERT_SERVER(now)                                                                         \
    "INSERT INTO servers (id, ip, port, public_host, wishes, lease_ms, holder, machine, process,"  \
    " beat_at_ms, steady_since_ms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, " now ", " now ")"

#define SELECT_SERVERS(now)                                                                        \
    "SELECT id, ip, port, public_host, wishes, lease_ms, holder, machine, process, " now           \
    " - beat_at_ms, beat_at_ms - steady_since_ms FROM servers ORDER BY id"

static bool insert(struct db *db, const struct server_record *record, struct error *error)
{
    return db_run(db, db_is_postgres(db) ? INSERT_SERVER(NOW_MS) : INSERT_SERVER("0"),
                  DB_ARGUMENTS(db_uuid(record->id), db_integer(record->address.ip),
                               db_integer(record->address.port), db_text(record->public_host),
                               db_text(record->wishes), db_integer(record->lease_ms),
                               db_text(record->holder), db_text(record->machine),
                               db_integer(record->process)),
                  error);
}

bool servers_forget_all(struct db *db, struct error *error)
{
    struct server_records all = {0};
    bool is_clear = servers_list(db, &all, error);
    for (size_t i = 0; is_clear && i < all.count; i++)
        is_clear = servers_leave(db, all.at[i].id, error);
    free(all.at);
    return is_clear && post_forget_absent_servers(db, error);
}

static bool join(struct db *db, void *context, struct error *error)
{
    return (db_is_postgres(db) || servers_forget_all(db, error)) && insert(db, context, error);
}

bool servers_join(struct db *db, struct server_record *record, struct error *error)
{
    text_copy(record->holder, sizeof record->holder, process_describe("skerry serve").text);
    text_copy(record->machine, sizeof record->machine, process_machine().text);
    record->process = getpid();
    return db_transaction(db, join, record, error);
}

bool servers_beat(struct db *db, const struct server_record *record, struct error *error)
{
    return db_run(db,
                  "UPDATE servers SET beat_at_ms = " NOW_MS ", steady_since_ms ="
                  " CASE WHEN " NOW_MS " - beat_at_ms BETWEEN 0 AND lease_ms / 2"
                  " THEN steady_since_ms ELSE " NOW_MS " END WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(record->id)), error) &&
           (db_changed_rows(db) > 0 || insert(db, record, error));
}

static bool leave(struct db *db, void *context, struct error *error)
{
    const lludp_uuid *id = context;
    return leases_revoke_all(db, *id, error) &&
           db_run(db, "DELETE FROM servers WHERE id = $1", DB_ARGUMENTS(db_uuid(*id)), error) &&
           post_forget_absent_servers(db, error);
}

bool servers_leave(struct db *db, lludp_uuid id, struct error *error)
{
    return db_transaction(db, leave, &id, error);
}

static void read_record(struct db_rows *rows, struct server_record *record)
{
    record->id = db_column_uuid(rows, 0);
    record->address =
        (lludp_address){(uint32_t)db_column_integer(rows, 1), (uint16_t)db_column_integer(rows, 2)};
    text_copy(record->public_host, sizeof record->public_host, db_column_text(rows, 3));
    text_copy(record->wishes, sizeof record->wishes, db_column_text(rows, 4));
    record->lease_ms = db_column_integer(rows, 5);
    text_copy(record->holder, sizeof record->holder, db_column_text(rows, 6));
    text_copy(record->machine, sizeof record->machine, db_column_text(rows, 7));
    record->process = db_column_integer(rows, 8);
    record->silent_ms = db_column_integer(rows, 9);
    record->steady_ms = db_column_integer(rows, 10);
}

bool servers_list(struct db *db, struct server_records *servers, struct error *error)
{
    struct db_rows *rows =
        db_query(db, db_is_postgres(db) ? SELECT_SERVERS(NOW_MS) : SELECT_SERVERS("beat_at_ms"),
                 DB_NO_ARGUMENTS, error);
    bool has_memory = true;
    while (has_memory && db_next(rows)) {
        struct server_record *longer = array_extend(servers->at, servers->count, sizeof *longer);
        has_memory = longer != NULL;
        if (longer) {
            servers->at = longer;
            read_record(rows, &longer[servers->count++]);
        }
    }
    return db_finish(rows, error) && (has_memory || error_no_memory(error));
}

const struct server_record *servers_find(const struct server_records *servers, lludp_uuid id)
{
    for (size_t i = 0; i < servers->count; i++) {
        if (lludp_uuid_equal(servers->at[i].id, id))
            return &servers->at[i];
    }
    return NULL;
}

bool servers_wishes_for(const char *wishes, const char *region_name)
{
    /* Lower case can take more bytes than upper. */
    char name[2 * REGIONS_NAME_SIZE], patterns[2 * SERVERS_WISHES_SIZE];
    text_fold(name, sizeof name, region_name);
    text_fold(patterns, sizeof patterns, wishes);
    for (char *rest = patterns, *pattern; (pattern = strsep(&rest, ","));) {
        pattern += strspn(pattern, " \t");
        for (char *end = strchr(pattern, '\0'); end > pattern && strchr(" \t", end[-1]);)
            *--end = '\0';
        if (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

bool servers_has_exited(const struct server_record *server)
{
    return server->process > 0 && server->process <= INT32_MAX && server->machine[0] &&
           kill((pid_t)server->process, 0) != 0 && errno == ESRCH &&
           strcmp(server->machine, process_machine().text) == 0;
}

bool servers_is_dead(const struct server_record *server, const struct server_record *judge)
{
    const int64_t term_ms = server->lease_ms > judge->lease_ms ? server->lease_ms : judge->lease_ms;
    const bool can_judge = judge->steady_ms >= term_ms && judge->silent_ms <= judge->lease_ms / 2;
    return (can_judge && server->silent_ms > term_ms) ||
           (strcmp(server->machine, judge->machine) == 0 && servers_has_exited(server));
}

struct burial {
    const struct server_record *server;
    bool *is_buried;
};

static bool bury(struct db *db, void *context, struct error *error)
{
    const struct burial *burial = context;
    const struct server_record *server = burial->server;
    int64_t silent_ms = 0;
    if (db_is_postgres(db) &&
        !db_query_integer(db, "SELECT " NOW_MS " - beat_at_ms FROM servers WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(server->id)), &silent_ms, error))
        return false;
    *burial->is_buried = silent_ms >= server->silent_ms;
    return !*burial->is_buried || servers_leave(db, server->id, error);
}

/* A process that is frozen or cut off keeps the locks of its open transactions. Its sessions bear
 * its name, and a younger transaction is a namesake's. Ending them needs the same database user;
 * failing that, they time out. */
static void end_stalled_writers(struct db *db, const struct server_record *server)
{
    struct error ignored;
    db_run(db,
           "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
           " WHERE application_name = left(replace($1, 'skerry serve', 'skerry'), 63)"
           " AND datname = current_database() AND backend_xid IS NOT NULL"
           " AND xact_start < statement_timestamp() - $2 * interval '1 ms'",
           DB_ARGUMENTS(db_text(server->holder), db_integer(server->lease_ms / 2)), &ignored);
}

bool servers_bury(struct db *db, const struct server_record *server, bool *is_buried,
                  struct error *error)
{
    if (db_is_postgres(db))
        end_stalled_writers(db, server);
    return db_transaction(db, bury, &(struct burial){server, is_buried}, error);
}
