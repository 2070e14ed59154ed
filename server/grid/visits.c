#include "grid/visits.h"

#include "base/clock.h"
#include "grid/friend_news.h"
#include "grid/post.h"

bool visits_find(struct db *db, lludp_uuid account_id, struct whereabouts *whereabouts,
                 struct error *error)
{
    *whereabouts = (struct whereabouts){0};
    struct db_rows *rows =
        db_query(db, "SELECT region_id, arrived_at, session_id FROM visits WHERE account_id = $1",
                 DB_ARGUMENTS(db_uuid(account_id)), error);
    if (db_next(rows)) {
        whereabouts->region_id = db_column_uuid(rows, 0);
        whereabouts->is_online = !lludp_uuid_is_null(whereabouts->region_id);
        whereabouts->arrived_unix_s = db_column_integer(rows, 1);
        whereabouts->session_id = db_column_uuid(rows, 2);
    }
    return db_finish(rows, error);
}

bool visits_post_end(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                     const char *reason, struct error *error)
{
    if (lludp_uuid_is_null(session_id))
        return true;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(session_id));
    lludp_llsd_set(body, "reason", lludp_llsd_string(reason));
    const bool is_posted =
        post_to_all_regions(db, &(struct notice){NOTICE_SESSION_ENDED, account_id, body}, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool visits_claim(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                  struct whereabouts *earlier, struct error *error)
{
    return visits_find(db, account_id, earlier, error) &&
           db_run(db,
                  "INSERT INTO visits (account_id, session_id, arrived_at) VALUES ($1, $2, 0)"
                  " ON CONFLICT (account_id) DO UPDATE SET session_id = excluded.session_id",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(session_id)), error) &&
           visits_post_end(db, account_id, earlier->session_id, VISITS_REPLACED, error);
}

bool visits_release(struct db *db, lludp_uuid account_id, lludp_uuid session_id,
                    struct error *error)
{
    return db_run(db,
                  "UPDATE visits SET session_id = NULL WHERE account_id = $1 AND session_id = $2",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(session_id)), error);
}

bool visits_revoke(struct db *db, lludp_uuid account_id, const char *reason, struct error *error)
{
    struct whereabouts now;
    return visits_find(db, account_id, &now, error) &&
           visits_release(db, account_id, now.session_id, error) &&
           visits_post_end(db, account_id, now.session_id, reason, error);
}

bool visits_begin(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error)
{
    struct whereabouts before;
    return visits_find(db, account_id, &before, error) &&
           db_run(db,
                  "INSERT INTO visits (account_id, region_id, arrived_at) VALUES ($1, $2, $3)"
                  " ON CONFLICT (account_id)"
                  " DO UPDATE SET region_id = excluded.region_id, arrived_at = excluded.arrived_at",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(region_id), db_integer(clock_unix_s())),
                  error) &&
           (before.is_online || friend_news_announce(db, account_id, true, error)) &&
           friend_news_list_online(db, account_id, error);
}

bool visits_end(struct db *db, lludp_uuid account_id, lludp_uuid region_id, struct error *error)
{
    return db_run(db, "UPDATE visits SET region_id = NULL WHERE account_id = $1 AND region_id = $2",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid(region_id)), error) &&
           (db_changed_rows(db) == 0 || friend_news_announce(db, account_id, false, error));
}

bool visits_end_all(struct db *db, lludp_uuid region_id, struct error *error)
{
    for (;;) {
        struct db_rows *rows =
            db_query(db, "SELECT account_id FROM visits WHERE region_id = $1 LIMIT 1",
                     DB_ARGUMENTS(db_uuid(region_id)), error);
        const bool is_found = db_next(rows);
        const lludp_uuid account_id = is_found ? db_column_uuid(rows, 0) : (lludp_uuid){{0}};
        if (!db_finish(rows, error))
            return false;
        if (!is_found)
            return true;
        if (!visits_end(db, account_id, region_id, error))
            return false;
    }
}
