#include "grid/group_bans.h"

#include "base/clock.h"

bool group_bans_find(struct db *db, lludp_uuid group_id, lludp_uuid account_id, bool *is_banned,
                     struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT 1 FROM group_bans WHERE group_id = $1 AND account_id = $2",
                 DB_ARGUMENTS(db_uuid(group_id), db_uuid(account_id)), error);
    *is_banned = db_next(rows);
    return db_finish(rows, error);
}

bool group_bans_add(struct db *db, const struct group_access *access, lludp_uuid account_id,
                    struct error *error)
{
    const struct db_value group_id = db_uuid(access->group.id);
    if (lludp_uuid_equal(account_id, access->actor_id))
        return error_set_kind(error, ERROR_REFUSED, "you cannot ban yourself");
    struct group_member member;
    int64_t count;
    return groups_check_powers(access, POWER_BAN_FROM_GROUP, error) &&
           groups_find_member(db, access->group.id, account_id, &member, error) &&
           (!member.is_member || groups_eject(db, access, account_id, error)) &&
           db_run(db,
                  "INSERT INTO group_bans (group_id, account_id, banned_at)"
                  " SELECT $1, id, $3 FROM accounts WHERE id = $2 ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(group_id, db_uuid(account_id), db_integer(clock_unix_s())), error) &&
           db_query_integer(db, "SELECT count(*) FROM group_bans WHERE group_id = $1",
                            DB_ARGUMENTS(group_id), &count, error) &&
           (count <= GROUP_MAX_BANS ||
            error_set_kind(error, ERROR_REFUSED, "a group bans at most %d people", GROUP_MAX_BANS));
}

bool group_bans_remove(struct db *db, const struct group_access *access, lludp_uuid account_id,
                       struct error *error)
{
    return groups_check_powers(access, POWER_BAN_FROM_GROUP, error) &&
           db_run(db, "DELETE FROM group_bans WHERE group_id = $1 AND account_id = $2",
                  DB_ARGUMENTS(db_uuid(access->group.id), db_uuid(account_id)), error);
}

bool group_bans_list(struct db *db, lludp_uuid group_id, lludp_uuid reader_id,
                     group_ban_visitor *visit, void *context, struct error *error)
{
    if (!groups_require(db, group_id, reader_id, 0, NULL, error))
        return false;
    struct db_rows *rows =
        db_query(db, "SELECT account_id, banned_at FROM group_bans WHERE group_id = $1",
                 DB_ARGUMENTS(db_uuid(group_id)), error);
    while (db_next(rows))
        visit(db_column_uuid(rows, 0), db_column_integer(rows, 1), context);
    return db_finish(rows, error);
}
