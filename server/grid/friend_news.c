#include "grid/friend_news.h"

#include "grid/friends.h"

bool friend_news_post(struct db *db, lludp_uuid recipient_id, const struct friend_news *news,
                      struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "event", lludp_llsd_integer((int32_t)news->event));
    lludp_llsd_set(body, "from_id", lludp_llsd_uuid(news->from_id));
    lludp_llsd_set(body, "grantee_id", lludp_llsd_uuid(news->grantee_id));
    lludp_llsd_set(body, "rights", lludp_llsd_integer((int32_t)news->rights));
    const bool is_posted =
        post_to_recipient(db, &(struct notice){NOTICE_FRIEND, recipient_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

struct friend_news friend_news_unpack(const lludp_llsd *body)
{
    return (struct friend_news){
        .event = (enum friend_event)lludp_llsd_as_integer(lludp_llsd_get(body, "event")),
        .from_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "from_id")),
        .grantee_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "grantee_id")),
        .rights = (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(body, "rights")),
    };
}

struct presence_body {
    lludp_llsd *map, *watchers, *subjects;
};

static struct presence_body start_body(bool is_online)
{
    struct presence_body body = {.map = lludp_llsd_map()};
    lludp_llsd_set(body.map, "is_online", lludp_llsd_boolean(is_online));
    body.watchers = lludp_llsd_set(body.map, "watchers", lludp_llsd_array());
    body.subjects = lludp_llsd_set(body.map, "subjects", lludp_llsd_array());
    return body;
}

static bool post_to_watcher(struct db *db, lludp_uuid watcher_id, struct presence_body body,
                            struct error *error)
{
    lludp_llsd_append(body.watchers, lludp_llsd_uuid(watcher_id));
    return post_to_recipient(db, &(struct notice){NOTICE_PRESENCE, watcher_id, body.map}, NULL,
                             error);
}

bool friend_news_post_presence(struct db *db, lludp_uuid watcher_id, lludp_uuid subject_id,
                               bool is_online, struct error *error)
{
    const struct presence_body body = start_body(is_online);
    lludp_llsd_append(body.subjects, lludp_llsd_uuid(subject_id));
    const bool is_posted = post_to_watcher(db, watcher_id, body, error);
    lludp_llsd_free(body.map);
    return is_posted;
}

bool friend_news_announce(struct db *db, lludp_uuid account_id, bool is_online, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT v.region_id, f.friend_id FROM friendships f"
                 " JOIN visits v ON v.account_id = f.friend_id"
                 " WHERE f.account_id = $1 AND (f.rights & $2) <> 0 AND v.region_id IS NOT NULL"
                 " ORDER BY v.region_id",
                 DB_ARGUMENTS(db_uuid(account_id), db_integer(FRIEND_SEES_ONLINE)), error);
    bool has_row = db_next(rows), is_posted = true;
    while (has_row && is_posted) {
        const lludp_uuid region_id = db_column_uuid(rows, 0);
        const struct presence_body body = start_body(is_online);
        lludp_llsd_append(body.subjects, lludp_llsd_uuid(account_id));
        for (; has_row && lludp_uuid_equal(db_column_uuid(rows, 0), region_id);
             has_row = db_next(rows))
            lludp_llsd_append(body.watchers, lludp_llsd_uuid(db_column_uuid(rows, 1)));
        is_posted = post_to_region(
            db, region_id, &(struct notice){.kind = NOTICE_PRESENCE, .body = body.map}, error);
        lludp_llsd_free(body.map);
    }
    return db_finish(rows, error) && is_posted;
}

bool friend_news_list_online(struct db *db, lludp_uuid account_id, struct error *error)
{
    const struct presence_body body = start_body(true);
    struct db_rows *rows = db_query(
        db,
        "SELECT f.account_id FROM friendships f JOIN visits v ON v.account_id = f.account_id"
        " WHERE f.friend_id = $1 AND (f.rights & $2) <> 0 AND v.region_id IS NOT NULL",
        DB_ARGUMENTS(db_uuid(account_id), db_integer(FRIEND_SEES_ONLINE)), error);
    while (db_next(rows))
        lludp_llsd_append(body.subjects, lludp_llsd_uuid(db_column_uuid(rows, 0)));
    const bool is_posted = db_finish(rows, error) && (lludp_llsd_count(body.subjects) == 0 ||
                                                      post_to_watcher(db, account_id, body, error));
    lludp_llsd_free(body.map);
    return is_posted;
}
