#include "grid/friends.h"

#include <stdlib.h>
#include <string.h>

#include "grid/friend_news.h"
#include "grid/standing.h"
#include "grid/visits.h"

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

#define FRIENDSHIPS_OF_ACCOUNT                                                                     \
    "SELECT mine.friend_id, mine.rights, theirs.rights FROM friendships mine"                      \
    " JOIN friendships theirs"                                                                     \
    " ON theirs.account_id = mine.friend_id AND theirs.friend_id = mine.account_id"                \
    " WHERE mine.account_id = $1"

static struct friendship read_friendship(struct db_rows *rows)
{
    return (struct friendship){true, db_column_uuid(rows, 0), (uint32_t)db_column_integer(rows, 1),
                               (uint32_t)db_column_integer(rows, 2)};
}

bool friends_find(struct db *db, lludp_uuid account_id, lludp_uuid friend_id,
                  struct friendship *friendship, struct error *error)
{
    struct db_rows *rows = db_query(db, FRIENDSHIPS_OF_ACCOUNT " AND mine.friend_id = $2",
                                    DB_ARGUMENTS(db_uuid(account_id), db_uuid(friend_id)), error);
    *friendship = db_next(rows) ? read_friendship(rows) : (struct friendship){0};
    return db_finish(rows, error);
}

bool friends_list(struct db *db, lludp_uuid account_id,
                  void (*visit)(const struct friendship *friendship, void *context), void *context,
                  struct error *error)
{
    struct db_rows *rows =
        db_query(db, FRIENDSHIPS_OF_ACCOUNT, DB_ARGUMENTS(db_uuid(account_id)), error);
    while (db_next(rows)) {
        const struct friendship friendship = read_friendship(rows);
        visit(&friendship, context);
    }
    return db_finish(rows, error);
}

bool friends_list_trusting(struct db *db, lludp_uuid account_id, lludp_uuid **ids, size_t *count,
                           struct error *error)
{
    lludp_uuid found[FRIENDS_PER_PERSON];
    size_t found_count = 0;
    *ids = NULL;
    *count = 0;
    struct db_rows *rows =
        db_query(db,
                 "SELECT account_id FROM friendships WHERE friend_id = $1 AND (rights & $2) <> 0"
                 " ORDER BY account_id",
                 DB_ARGUMENTS(db_uuid(account_id), db_integer(FRIEND_EDITS_OBJECTS)), error);
    while (found_count < FRIENDS_PER_PERSON && db_next(rows))
        found[found_count++] = db_column_uuid(rows, 0);
    if (!db_finish(rows, error))
        return false;
    if (found_count == 0)
        return true;
    *ids = malloc(found_count * sizeof **ids);
    if (!*ids)
        return error_no_memory(error);
    memcpy(*ids, found, found_count * sizeof **ids);
    *count = found_count;
    return true;
}

static bool check_room_of(struct db *db, lludp_uuid account_id, const char *who,
                          struct error *error)
{
    int64_t count;
    return db_query_integer(db, "SELECT count(*) FROM friendships WHERE account_id = $1",
                            DB_ARGUMENTS(db_uuid(account_id)), &count, error) &&
           (count < FRIENDS_PER_PERSON ||
            error_set_kind(error, ERROR_REFUSED, "%s have %d friends, which is the limit", who,
                           FRIENDS_PER_PERSON));
}

bool friends_check_room(struct db *db, lludp_uuid account_id, lludp_uuid other_id,
                        struct error *error)
{
    return check_room_of(db, account_id, "you", error) &&
           check_room_of(db, other_id, "they", error);
}

bool friends_begin(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, struct error *error)
{
    return friends_check_room(db, account_id, friend_id, error) &&
           db_run(db,
                  "INSERT INTO friendships (account_id, friend_id, rights)"
                  " VALUES ($1, $2, $3), ($2, $1, $3)",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(friend_id),
                               db_integer(FRIEND_SEES_ONLINE)),
                  error);
}

/* This goes before the news, so that what a viewer does about the news is judged by it. */
static bool renew_standing(struct db *db, lludp_uuid account_id, uint32_t changed_rights,
                           struct error *error)
{
    return !(changed_rights & FRIEND_EDITS_OBJECTS) || standing_post(db, account_id, error);
}

bool friends_end(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, struct error *error)
{
    struct friendship friendship;
    if (!friends_find(db, account_id, friend_id, &friendship, error))
        return false;
    if (!friendship.exists)
        return true;
    const struct friend_news news = {.event = FRIEND_ENDED, .from_id = account_id};
    return db_run(db,
                  "DELETE FROM friendships WHERE (account_id = $1 AND friend_id = $2)"
                  " OR (account_id = $2 AND friend_id = $1)",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(friend_id)), error) &&
           renew_standing(db, account_id, friendship.held_rights, error) &&
           renew_standing(db, friend_id, friendship.given_rights, error) &&
           friend_news_post(db, friend_id, &news, error);
}

bool friends_grant(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, uint32_t rights,
                   struct error *error)
{
    struct friendship before;
    if (rights & ~(uint32_t)FRIEND_ALL_RIGHTS)
        return error_set_kind(error, ERROR_REFUSED, "there is no such right");
    if (!friends_find(db, account_id, friend_id, &before, error))
        return false;
    if (!before.exists)
        return error_set_kind(error, ERROR_REFUSED, "you are not friends");

    const uint32_t changed = before.given_rights ^ rights;
    const struct friend_news news = {FRIEND_GRANTED, account_id, friend_id, rights};
    if (!friend_news_post(db, account_id, &news, error))
        return false;
    if (!changed)
        return true;
    return db_run(db, "UPDATE friendships SET rights = $3 WHERE account_id = $1 AND friend_id = $2",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(friend_id), db_integer(rights)),
                  error) &&
           renew_standing(db, friend_id, changed, error) &&
           friend_news_post(db, friend_id, &news, error) &&
           (!(changed & FRIEND_SEES_ONLINE) ||
            friend_news_post_presence(db, friend_id, account_id, rights & FRIEND_SEES_ONLINE,
                                      error));
}

bool friends_report(struct db *db, lludp_uuid account_id, lludp_uuid friend_id, struct error *error)
{
    struct friendship friendship;
    struct whereabouts whereabouts;
    if (!friends_find(db, account_id, friend_id, &friendship, error) ||
        !visits_find(db, friend_id, &whereabouts, error))
        return false;
    if (!friendship.exists)
        return friend_news_post(db, account_id,
                                &(struct friend_news){.event = FRIEND_ENDED, .from_id = friend_id},
                                error);
    return !(whereabouts.is_online && friendship.held_rights & FRIEND_SEES_ONLINE) ||
           friend_news_post_presence(db, account_id, friend_id, true, error);
}
