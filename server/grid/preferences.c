/* Preferences, as one row for each account that has set any. */
#include "grid/preferences.h"

#include <math.h>

#include "base/permissions.h"
#include "base/text.h"
#include "grid/post.h"
#include "grid/visits.h"

static const char *const RATING_NAMES[] = {
    [RATING_GENERAL] = "PG", [RATING_MODERATE] = "M", [RATING_ADULT] = "A"};

const char *rating_choice_name(enum rating_choice rating)
{
    return RATING_NAMES[rating <= RATING_ADULT ? rating : RATING_GENERAL];
}

bool rating_choice_parse(const char *name, enum rating_choice *rating)
{
    for (enum rating_choice each = RATING_GENERAL; each <= RATING_ADULT; each++) {
        if (strcmp(name, RATING_NAMES[each]) == 0) {
            *rating = each;
            return true;
        }
    }
    return false;
}

bool preferences_load(struct db *db, lludp_uuid account_id, struct preferences *preferences,
                      struct error *error)
{
    *preferences = (struct preferences){.next_owner_mask = PERMISSION_MOVE | PERMISSION_TRANSFER,
                                        .rating = RATING_ADULT};
    struct db_rows *rows =
        db_query(db,
                 "SELECT hover_height_m, group_mask, everyone_mask, next_owner_mask, rating,"
                 " language, language_is_public FROM account_preferences WHERE account_id = $1",
                 DB_ARGUMENTS(db_uuid(account_id)), error);
    if (db_next(rows)) {
        preferences->hover_height_m = (float)db_column_real(rows, 0);
        preferences->group_mask = (uint32_t)db_column_integer(rows, 1);
        preferences->everyone_mask = (uint32_t)db_column_integer(rows, 2);
        preferences->next_owner_mask = (uint32_t)db_column_integer(rows, 3);
        preferences->rating = (enum rating_choice)db_column_integer(rows, 4);
        text_copy(preferences->language, sizeof preferences->language, db_column_text(rows, 5));
        preferences->language_is_public = db_column_integer(rows, 6);
    }
    return db_finish(rows, error);
}

bool preferences_equal(const struct preferences *a, const struct preferences *b)
{
    return a->hover_height_m == b->hover_height_m && a->group_mask == b->group_mask &&
           a->everyone_mask == b->everyone_mask && a->next_owner_mask == b->next_owner_mask &&
           a->rating == b->rating && strcmp(a->language, b->language) == 0 &&
           a->language_is_public == b->language_is_public;
}

static bool is_language_tag(const char *text)
{
    static const char ALLOWED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    return text[strspn(text, ALLOWED)] == '\0';
}

bool preferences_save(struct db *db, lludp_uuid account_id, const struct preferences *preferences,
                      struct error *error)
{
    if (!(fabsf(preferences->hover_height_m) <= PREFERENCES_MAX_HOVER_M))
        return error_set_kind(error, ERROR_REFUSED, "the hover height must be within %d m of zero",
                              PREFERENCES_MAX_HOVER_M);
    if (!is_language_tag(preferences->language))
        return error_set_kind(error, ERROR_REFUSED, "the language must be a tag such as en-us");
    return db_run(
        db,
        "INSERT INTO account_preferences (account_id, hover_height_m, group_mask, everyone_mask,"
        " next_owner_mask, rating, language, language_is_public)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (account_id) DO UPDATE SET"
        " hover_height_m = $2, group_mask = $3, everyone_mask = $4, next_owner_mask = $5,"
        " rating = $6, language = $7, language_is_public = $8",
        DB_ARGUMENTS(db_uuid(account_id), db_real(preferences->hover_height_m),
                     db_integer(preferences->group_mask), db_integer(preferences->everyone_mask),
                     db_integer(preferences->next_owner_mask), db_integer(preferences->rating),
                     db_text(preferences->language), db_integer(preferences->language_is_public)),
        error);
}

bool preferences_post(struct db *db, lludp_uuid account_id, lludp_uuid region_id,
                      const struct preferences *preferences, struct error *error)
{
    struct whereabouts whereabouts;
    if (!visits_find(db, account_id, &whereabouts, error))
        return false;
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "rating", lludp_llsd_integer((int32_t)preferences->rating));
    lludp_llsd_set(body, "hover_height_m", lludp_llsd_real(preferences->hover_height_m));
    const struct notice notice = {NOTICE_PREFERENCES, account_id, body};
    const bool is_posted =
        (lludp_uuid_is_null(region_id) || post_to_region(db, region_id, &notice, error)) &&
        (!whereabouts.is_online || lludp_uuid_equal(whereabouts.region_id, region_id) ||
         post_to_region(db, whereabouts.region_id, &notice, error));
    lludp_llsd_free(body);
    return is_posted;
}
