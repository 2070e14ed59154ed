#include "grid/mutes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

static const char *key_of(const struct mute *mute)
{
    return lludp_uuid_is_null(mute->id) ? mute->name : "";
}

bool mutes_remove(struct db *db, lludp_uuid owner_id, const struct mute *mute, struct error *error)
{
    return db_run(db, "DELETE FROM mutes WHERE owner_id = $1 AND id = $2 AND sole_name = $3",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(mute->id), db_text(key_of(mute))), error);
}

static bool check(lludp_uuid owner_id, const struct mute *mute, struct error *error)
{
    if (mute->type < 0 || mute->type > MUTE_LAST_TYPE || !text_is_printable(mute->name) ||
        (lludp_uuid_is_null(mute->id) && !*mute->name))
        return error_set_kind(error, ERROR_REFUSED, "the entry is malformed");
    return !lludp_uuid_equal(owner_id, mute->id) ||
           error_set_kind(error, ERROR_REFUSED, "you cannot block yourself");
}

bool mutes_set(struct db *db, lludp_uuid owner_id, const struct mute *mute, struct error *error)
{
    int64_t other_count;
    if (!check(owner_id, mute, error) ||
        !db_query_integer(
            db, "SELECT count(*) FROM mutes WHERE owner_id = $1 AND (id <> $2 OR sole_name <> $3)",
            DB_ARGUMENTS(db_uuid(owner_id), db_uuid(mute->id), db_text(key_of(mute))), &other_count,
            error))
        return false;
    if (other_count >= MUTES_MAX)
        return error_set_kind(error, ERROR_REFUSED, "it has its limit of %d entries", MUTES_MAX);
    return db_run(db,
                  "INSERT INTO mutes (owner_id, id, sole_name, name, type, flags)"
                  " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (owner_id, id, sole_name) DO UPDATE"
                  " SET name = excluded.name, type = excluded.type, flags = excluded.flags",
                  DB_ARGUMENTS(db_uuid(owner_id), db_uuid(mute->id), db_text(key_of(mute)),
                               db_text(mute->name), db_integer(mute->type),
                               db_integer(mute->flags)),
                  error);
}

bool mutes_silence(struct db *db, lludp_uuid owner_id, lludp_uuid sender_id, bool *is_muted,
                   struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT flags FROM mutes WHERE owner_id = $1 AND id = $2 AND sole_name = ''",
                 DB_ARGUMENTS(db_uuid(owner_id), db_uuid(sender_id)), error);
    *is_muted = db_next(rows) && !(db_column_integer(rows, 0) & MUTE_SPARES_TEXT);
    return db_finish(rows, error);
}

bool mutes_write_file(struct db *db, lludp_uuid owner_id, struct buffer *file, struct error *error)
{
    struct db_rows *rows = db_query(
        db, "SELECT type, id, name, flags FROM mutes WHERE owner_id = $1 ORDER BY id, sole_name",
        DB_ARGUMENTS(db_uuid(owner_id)), error);
    while (db_next(rows)) {
        const lludp_uuid id = db_column_uuid(rows, 1);
        char flags[sizeof "4294967295"] = "", line[2 * MUTE_MAX_NAME_BYTES];
        if (!lludp_uuid_is_null(id))
            snprintf(flags, sizeof flags, "%" PRIu32, (uint32_t)db_column_integer(rows, 3));
        snprintf(line, sizeof line, "%d %s %s|%s\n", (int)db_column_integer(rows, 0),
                 lludp_uuid_format(id).text, db_column_text(rows, 2), flags);
        buffer_append_text(file, line);
    }
    return db_finish(rows, error) && (!file->failed || error_no_memory(error));
}
