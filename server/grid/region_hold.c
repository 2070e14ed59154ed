/* One writer for each region: a server with a lease, or a command with a lock.
 *
 * Each looks for the other in the transaction that raises the region's epoch. The epoch is what
 * every write checks, so it protects the region also if a lock is lost or a lease is taken away. */
#include "grid/regions.h"

#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "db/doubt.h"
#include "db/postgres_lock.h"
#include "grid/directory.h"
#include "grid/servers.h"

enum { STOP_PATIENCE_MS = 120 * 1000, POLL_INTERVAL_MS = 100 };

struct attempt {
    struct grid *grid;
    struct region_hold *hold;
    bool may_stop;
    struct server_record rival; /* the server that has the lease; its id is null if none has */
    bool has_rival_exited;
};

static bool find_rival(struct db *db, struct attempt *attempt, lludp_uuid id, struct error *error)
{
    struct server_records servers = {0};
    bool is_folder_served = true;
    const bool is_read = servers_list(db, &servers, error) &&
                         (db_is_postgres(db) || lock_is_taken(attempt->grid, db, LOCK_OF_SERVER,
                                                              &is_folder_served, error));
    const struct server_record *rival = servers_find(&servers, id);
    attempt->rival = rival ? *rival : (struct server_record){.id = id};
    attempt->has_rival_exited = !is_folder_served || servers_has_exited(&attempt->rival);
    free(servers.at);
    return is_read;
}

static bool try_to_hold(struct db *db, void *context, struct error *error)
{
    struct attempt *attempt = context;
    const struct db_value id = db_uuid(attempt->hold->region_id);
    struct directory_entry entry;
    attempt->rival.id = (lludp_uuid){0};
    if (!directory_find(db, id.uuid, &entry, error))
        return false;
    if (!lludp_uuid_is_null(entry.server_id))
        return find_rival(db, attempt, entry.server_id, error) &&
               (!attempt->may_stop || entry.is_wanted ||
                db_run(db, "UPDATE regions SET is_wanted = 1 WHERE id = $1", DB_ARGUMENTS(id),
                       error));
    /* A command may mend what kept the region from starting, so servers try again afterwards. */
    return db_query_integer(db,
                            "UPDATE regions SET epoch = epoch + 1, failure = '',"
                            " failed_server_id = NULL WHERE id = $1 RETURNING epoch",
                            DB_ARGUMENTS(id), &attempt->hold->epoch, error);
}

/* A command has no heartbeat to show that the database has been up, so it watches an overdue
 * server for a lease of its own. */
static bool outlast_rival(struct db *db, struct attempt *attempt, const char *region_name,
                          struct error *error)
{
    const struct server_record *rival = &attempt->rival;
    const lludp_time_ms began_ms = clock_now_ms();
    for (bool is_buried; db_transaction(db, try_to_hold, attempt, error);) {
        if (lludp_uuid_is_null(rival->id))
            return true;
        const int64_t waited_ms = (int64_t)(clock_now_ms() - began_ms);
        const bool is_overdue = rival->silent_ms > rival->lease_ms;
        if (attempt->has_rival_exited || (is_overdue && waited_ms > rival->lease_ms)) {
            if (!servers_bury(db, rival, &is_buried, error))
                return false;
        } else if (is_overdue || (attempt->may_stop && waited_ms < STOP_PATIENCE_MS)) {
            lock_wake_server(attempt->grid);
            poll(NULL, 0, POLL_INTERVAL_MS);
        } else {
            return error_set_kind(error, ERROR_BUSY, "region %s is in use by %s; stop that first",
                                  region_name, rival->holder);
        }
    }
    return false;
}

static bool take(struct attempt *attempt, struct db *db, const struct region_record *record,
                 const char *holder, struct error *error)
{
    struct region_hold *hold = attempt->hold;
    *hold = (struct region_hold){.region_id = record->id};
    if (!lock_take(attempt->grid, record->id, holder, &hold->lock, error)) {
        const struct error rival = *error;
        if (rival.kind == ERROR_BUSY)
            error_set_kind(error, ERROR_BUSY, "region %s is in use by %s; stop that first",
                           record->name, rival.text);
    } else if (outlast_rival(db, attempt, record->name, error)) {
        return true;
    }
    regions_release(hold);
    return false;
}

bool regions_hold(struct grid *grid, const struct region_record *record, const char *holder,
                  struct region_hold *hold, struct error *error)
{
    return take(&(struct attempt){.grid = grid, .hold = hold}, grid_db(grid), record, holder,
                error);
}

bool regions_hold_stopping(struct grid *grid, struct db *db, const struct region_record *record,
                           const char *holder, struct region_hold *hold, struct error *error)
{
    return take(&(struct attempt){.grid = grid, .hold = hold, .may_stop = true}, db, record, holder,
                error);
}

void regions_release(struct region_hold *hold)
{
    lock_release(&hold->lock);
    *hold = (struct region_hold){0};
}

/* The row's lock keeps the epoch from rising until this transaction has ended. SQLite has only one
 * writer at a time. */
bool regions_check_epoch(struct db *db, const struct region_hold *hold, struct error *error)
{
    int64_t epoch;
    if (!db_query_integer(db,
                          db_is_postgres(db) ? "SELECT epoch FROM regions WHERE id = $1 FOR SHARE"
                                             : "SELECT epoch FROM regions WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(hold->region_id)), &epoch, error))
        return false;
    return (epoch > 0 && epoch == hold->epoch) ||
           error_set_kind(error, ERROR_REFUSED,
                          "another process has taken over the region, so this one may not save it");
}

bool regions_check_certainty(const struct region_hold *hold, struct error *error)
{
    return !hold->is_in_doubt || !*hold->is_in_doubt ||
           error_set_kind(error, ERROR_REFUSED,
                          "the region cannot tell whether a change was saved, and is restarting");
}

/* A commit in doubt that is still under way keeps the row's lock, so the region cannot be loaded
 * again before it has ended. */
bool regions_check_hold(struct db *db, const struct region_hold *hold, struct error *error)
{
    db_report_doubt_to(db, hold->is_in_doubt);
    return regions_check_certainty(hold, error) && regions_check_epoch(db, hold, error);
}
