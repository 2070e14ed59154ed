/* A lease is the server's id in the region's row. */
#include "grid/leases.h"

#include <stdlib.h>

#include "base/text.h"
#include "grid/chat_sessions.h"
#include "grid/visits.h"

struct claim {
    struct grid *grid;
    lludp_uuid server_id;
    struct directory_entry entry;
};

static bool write_claim(struct db *db, void *context, struct error *error)
{
    struct claim *claim = context;
    const lludp_uuid id = claim->entry.record.id;
    bool is_locked;
    if (!lock_is_taken(claim->grid, db, id, &is_locked, error))
        return false;
    claim->entry.server_id = (lludp_uuid){0};
    return is_locked ||
           (db_run(db,
                   "UPDATE regions SET server_id = $2, epoch = epoch + 1,"
                   " is_wanted = 0 WHERE id = $1 AND server_id IS NULL",
                   DB_ARGUMENTS(db_uuid(id), db_uuid(claim->server_id)), error) &&
            (db_changed_rows(db) == 0 || directory_find(db, id, &claim->entry, error)));
}

bool leases_claim(struct grid *grid, lludp_uuid server_id, struct region_record *record,
                  struct region_hold *hold, struct error *error)
{
    struct claim claim = {grid, server_id, {.record = *record}};
    if (!db_transaction(grid_db(grid), write_claim, &claim, error))
        return false;
    if (!lludp_uuid_equal(claim.entry.server_id, server_id))
        return error_set_kind(error, ERROR_BUSY, "another process has the region");
    *record = claim.entry.record;
    *hold = (struct region_hold){.region_id = record->id, .epoch = claim.entry.epoch};
    return true;
}

bool leases_confirm(struct db *db, const struct region_hold *hold, struct error *error)
{
    int64_t epoch;
    return regions_check_certainty(hold, error) &&
           db_query_integer(db, "SELECT epoch FROM regions WHERE id = $1",
                            DB_ARGUMENTS(db_uuid(hold->region_id)), &epoch, error) &&
           (epoch == hold->epoch ||
            error_set_kind(error, ERROR_REFUSED, "this region has moved to another server"));
}

static bool tell_of_end(struct db *db, const struct directory_entry *entry, struct error *error)
{
    return visits_end_all(db, entry->record.id, error) &&
           (!entry->is_running || directory_announce(db, &entry->record, error));
}

struct release {
    lludp_uuid server_id, region_id;
    const char *failure;
};

static bool write_release(struct db *db, void *context, struct error *error)
{
    const struct release *release = context;
    const struct db_value id = db_uuid(release->region_id);
    struct directory_entry entry;
    if (!directory_find(db, release->region_id, &entry, error))
        return error->kind == ERROR_NOT_FOUND;
    if (!lludp_uuid_equal(entry.server_id, release->server_id))
        return true;
    if (release->failure &&
        !db_run(db, "UPDATE regions SET failure = $2, failed_server_id = $3 WHERE id = $1",
                DB_ARGUMENTS(id, db_text(release->failure), db_uuid(release->server_id)), error))
        return false;
    return db_run(db, "UPDATE regions SET server_id = NULL, udp_port = 0 WHERE id = $1",
                  DB_ARGUMENTS(id), error) &&
           tell_of_end(db, &entry, error) && chat_sessions_end_all_visits(db, error);
}

bool leases_release(struct db *db, lludp_uuid server_id, lludp_uuid region_id, const char *failure,
                    struct error *error)
{
    char text[ERROR_TEXT_SIZE] = ""; /* a path in it may not be UTF-8 */
    if (failure)
        text_copy(text, sizeof text, failure);
    return db_transaction(db, write_release,
                          &(struct release){server_id, region_id, failure ? text : NULL}, error);
}

bool leases_revoke_all(struct db *db, lludp_uuid server_id, struct error *error)
{
    struct directory_entries leased = {0};
    bool is_revoked = directory_list_leased(db, server_id, &leased, error) &&
                      db_run(db,
                             "UPDATE regions SET server_id = NULL, udp_port = 0, epoch = epoch + 1"
                             " WHERE server_id = $1",
                             DB_ARGUMENTS(db_uuid(server_id)), error);
    for (size_t i = 0; is_revoked && i < leased.count; i++)
        is_revoked = tell_of_end(db, &leased.at[i], error);
    free(leased.at);
    return is_revoked && (leased.count == 0 || chat_sessions_end_all_visits(db, error));
}

static bool withdraw_all(struct db *db, void *context, struct error *error)
{
    const lludp_uuid *server_id = context;
    struct directory_entries leased = {0};
    bool is_withdrawn = directory_list_leased(db, *server_id, &leased, error) &&
                        db_run(db, "UPDATE regions SET udp_port = 0 WHERE server_id = $1",
                               DB_ARGUMENTS(db_uuid(*server_id)), error);
    for (size_t i = 0; is_withdrawn && i < leased.count; i++)
        is_withdrawn = directory_announce(db, &leased.at[i].record, error);
    free(leased.at);
    return is_withdrawn;
}

bool leases_withdraw_all(struct db *db, lludp_uuid server_id, struct error *error)
{
    return db_transaction(db, withdraw_all, &server_id, error);
}

bool leases_read_failure(struct db *db, lludp_uuid region_id, char failure[ERROR_TEXT_SIZE],
                         struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT failure FROM regions WHERE id = $1 AND udp_port = 0",
                 DB_ARGUMENTS(db_uuid(region_id)), error);
    text_copy(failure, ERROR_TEXT_SIZE, db_next(rows) ? db_column_text(rows, 0) : "");
    return db_finish(rows, error);
}
