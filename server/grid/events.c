/* Ids are random, so that one left in a viewer's list is not given to the next event. */
#include "grid/events.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/text.h"

enum { MINUTE_S = 60, DAY_S = 24 * 3600, LOWEST_ID = 100000000, ID_COUNT = 900000000 };

const struct event_category EVENT_CATEGORIES[] = {
    {18, "discussion", "Discussion"},
    {19, "sports", "Sports"},
    {20, "music", "Live Music"},
    {22, "commercial", "Commercial"},
    {23, "nightlife", "Nightlife/Entertainment"},
    {24, "games", "Games/Contests"},
    {25, "pageants", "Pageants"},
    {26, "education", "Education"},
    {27, "arts", "Arts and Culture"},
    {28, "charity", "Charity/Support Groups"},
    {29, "misc", "Miscellaneous"},
    {30, "dj", "Live DJ"},
    {0, "", ""},
};

const char *event_category_title(uint32_t number)
{
    const struct event_category *category = EVENT_CATEGORIES;
    while (category->number != 0 && category->number != number)
        category++;
    return category->title;
}

static int64_t end_of(const struct event *event)
{
    return event->start_unix_s + (int64_t)event->minutes * MINUTE_S;
}

static bool check(const struct event *event, int64_t now_unix_s, struct error *error)
{
    if (!*event->name || !text_is_printable(event->name))
        return error_set_kind(error, ERROR_REFUSED, "an event needs a name of one line");
    if (event->minutes == 0 || event->minutes > EVENT_MAX_MINUTES)
        return error_set_kind(error, ERROR_REFUSED, "an event lasts from 1 to %d minutes",
                              EVENT_MAX_MINUTES);
    if (event->start_unix_s > UINT32_MAX)
        return error_set_kind(error, ERROR_REFUSED, "viewers know no date after 2105");
    return end_of(event) > now_unix_s ||
           error_set_kind(error, ERROR_REFUSED, "that event would be over already");
}

static bool insert(struct db *db, const struct event *event, struct error *error)
{
    struct search_key key;
    search_key_make(&key, event->name, event->description);
    return db_run(db,
                  "INSERT INTO events (id, name, description, search_key, host_id, region_id, x, y,"
                  " z, category, rating, starts_at, ends_at, cover_charge) VALUES ($1, $2, $3, $4,"
                  " $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) ON CONFLICT (id) DO NOTHING",
                  DB_ARGUMENTS(db_integer(event->id), db_text(event->name),
                               db_text(event->description), db_text(key.text),
                               db_uuid(event->host_id), db_uuid(event->region_id),
                               db_real(event->position.x), db_real(event->position.y),
                               db_real(event->position.z), db_integer(event->category),
                               db_integer(event->rating), db_integer(event->start_unix_s),
                               db_integer(end_of(event)), db_integer(event->cover_charge)),
                  error);
}

bool events_add(struct db *db, struct event *event, int64_t now_unix_s, struct error *error)
{
    int64_t count = 0;
    if (!check(event, now_unix_s, error) ||
        !db_run(db, "DELETE FROM events WHERE ends_at < $1",
                DB_ARGUMENTS(db_integer(now_unix_s - (int64_t)EVENTS_KEPT_DAYS * DAY_S)), error) ||
        !db_query_integer(db, "SELECT count(*) FROM events", DB_NO_ARGUMENTS, &count, error))
        return false;
    if (count >= EVENTS_MAX)
        return error_set_kind(error, ERROR_REFUSED, "there are %d events already; remove some",
                              EVENTS_MAX);
    do {
        event->id = LOWEST_ID + random_below(ID_COUNT);
        if (!insert(db, event, error))
            return false;
    } while (db_changed_rows(db) == 0);
    return true;
}

static bool no_such_event(uint32_t id, struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "there is no event %" PRIu32, id);
}

bool events_remove(struct db *db, uint32_t id, struct error *error)
{
    return db_run(db, "DELETE FROM events WHERE id = $1", DB_ARGUMENTS(db_integer(id)), error) &&
           (db_changed_rows(db) > 0 || no_such_event(id, error));
}

#define RATING "CASE WHEN w.maturity > e.rating THEN w.maturity ELSE e.rating END"
#define FROM_EVENTS                                                                                \
    " FROM events e JOIN regions r ON r.id = e.region_id LEFT JOIN worlds w ON w.region_id = r.id"
#define SELECT_EVENTS                                                                              \
    "SELECT e.id, e.name, e.description, e.host_id, e.region_id, e.x, e.y, e.z, e.category,"       \
    " " RATING ", e.starts_at, e.ends_at, e.cover_charge, r.name, r.grid_x, r.grid_y" FROM_EVENTS
#define IN_ORDER " ORDER BY e.starts_at, e.id"

static void read_event(struct db_rows *rows, struct event *event)
{
    *event = (struct event){
        .id = (uint32_t)db_column_integer(rows, 0),
        .host_id = db_column_uuid(rows, 3),
        .region_id = db_column_uuid(rows, 4),
        .position = {(float)db_column_real(rows, 5), (float)db_column_real(rows, 6),
                     (float)db_column_real(rows, 7)},
        .category = (uint32_t)db_column_integer(rows, 8),
        .rating = (enum rating_choice)db_column_integer(rows, 9),
        .start_unix_s = db_column_integer(rows, 10),
        .cover_charge = (uint32_t)db_column_integer(rows, 12),
        .region_x_m = (uint32_t)db_column_integer(rows, 14) * REGIONS_CELL_M,
        .region_y_m = (uint32_t)db_column_integer(rows, 15) * REGIONS_CELL_M,
    };
    event->minutes = (uint32_t)((db_column_integer(rows, 11) - event->start_unix_s) / MINUTE_S);
    text_copy(event->name, sizeof event->name, db_column_text(rows, 1));
    text_copy(event->description, sizeof event->description, db_column_text(rows, 2));
    text_copy(event->region_name, sizeof event->region_name, db_column_text(rows, 13));
}

static bool visit_all(struct db_rows *rows, event_visitor *visit, void *context,
                      struct error *error)
{
    while (db_next(rows)) {
        struct event event;
        read_event(rows, &event);
        visit(&event, context);
    }
    return db_finish(rows, error);
}

bool events_find(struct db *db, uint32_t id, struct event *event, struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_EVENTS " WHERE e.id = $1", DB_ARGUMENTS(db_integer(id)), error);
    const bool is_found = db_next(rows);
    if (is_found)
        read_event(rows, event);
    return db_finish(rows, error) && (is_found || no_such_event(id, error));
}

bool events_list(struct db *db, struct event_period period, event_visitor *visit, void *context,
                 struct error *error)
{
    struct db_rows *rows = db_query(
        db, SELECT_EVENTS " WHERE e.ends_at > $1 AND e.starts_at < $2" IN_ORDER,
        DB_ARGUMENTS(db_integer(period.from_unix_s), db_integer(period.until_unix_s)), error);
    return visit_all(rows, visit, context, error);
}

static void read_hit(struct db_rows *rows, struct search_hit *hit)
{
    hit->event.id = (uint32_t)db_column_integer(rows, 2);
    hit->event.rating = (enum rating_choice)db_column_integer(rows, 3);
    hit->event.start_unix_s = db_column_integer(rows, 4);
}

bool events_search(struct db *db, const struct search *search, struct event_period period,
                   uint32_t category, struct search_page *page, struct error *error)
{
    /* clang-format off */
    const struct search_query query = {
        "SELECT e.host_id, e.name, e.id, " RATING ", e.starts_at" FROM_EVENTS
        " WHERE e.ends_at > $14 AND e.starts_at < $15 AND $16 IN (0, e.category)"
        " AND " SEARCH_RATES(RATING) " AND " SEARCH_MATCHES("e.search_key") IN_ORDER SEARCH_PAGE,
        DB_ARGUMENTS(db_integer(period.from_unix_s), db_integer(period.until_unix_s),
                     db_integer(category)),
        read_hit};
    /* clang-format on */
    return search_run(db, search, &query, page, error);
}

bool events_set_reminder(struct db *db, lludp_uuid account_id, uint32_t event_id, bool is_wanted,
                         int64_t now_unix_s, struct error *error)
{
    const struct db_arguments key = DB_ARGUMENTS(db_uuid(account_id), db_integer(event_id));
    if (!db_run(db, "DELETE FROM event_reminders WHERE account_id = $1 AND event_id = $2", key,
                error))
        return false;
    if (!is_wanted)
        return true;
    struct event event;
    int64_t count = 0;
    if (!events_find(db, event_id, &event, error) ||
        !db_query_integer(db,
                          "SELECT count(*) FROM event_reminders m JOIN events e"
                          " ON e.id = m.event_id WHERE m.account_id = $1 AND e.ends_at > $2",
                          DB_ARGUMENTS(db_uuid(account_id), db_integer(now_unix_s)), &count, error))
        return false;
    if (count >= EVENT_MAX_REMINDERS)
        return error_set_kind(error, ERROR_REFUSED, "you have %d reminders already",
                              EVENT_MAX_REMINDERS);
    return db_run(db, "INSERT INTO event_reminders (account_id, event_id) VALUES ($1, $2)", key,
                  error);
}

bool events_list_reminders(struct db *db, lludp_uuid account_id, int64_t now_unix_s,
                           event_visitor *visit, void *context, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_EVENTS " JOIN event_reminders m ON m.event_id = e.id"
                               " WHERE m.account_id = $1 AND e.ends_at > $2" IN_ORDER,
                 DB_ARGUMENTS(db_uuid(account_id), db_integer(now_unix_s)), error);
    return visit_all(rows, visit, context, error);
}
