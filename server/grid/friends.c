#include "grid/friends.h"

bool friends_find_sight(struct db *db, lludp_uuid watcher_id, lludp_uuid subject_id,
                        struct sight *sight, struct error *error)
{
    int64_t rights = FRIEND_SEES_ONLINE | FRIEND_FINDS_ON_MAP;
    if (!lludp_uuid_equal(watcher_id, subject_id) &&
        !db_query_integer(
            db,
            "SELECT COALESCE("
            " (SELECT rights FROM friendships WHERE account_id = $1 AND friend_id = $2),"
            " (SELECT 0 FROM profiles WHERE account_id = $1 AND hides_online = 1), $3)",
            DB_ARGUMENTS(db_uuid(subject_id), db_uuid(watcher_id), db_integer(FRIEND_SEES_ONLINE)),
            &rights, error))
        return false;
    *sight = (struct sight){.sees_online = rights & FRIEND_SEES_ONLINE,
                            .finds_on_map = rights & FRIEND_FINDS_ON_MAP};
    return true;
}
