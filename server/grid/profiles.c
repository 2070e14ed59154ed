/* A profile has a row from its owner's first change to it. */
#include "grid/profiles.h"

#include "base/text.h"
#include "grid/friends.h"
#include "grid/groups.h"
#include "grid/visits.h"

static void read_row(struct db_rows *rows, struct profile *profile)
{
    struct profile_properties *properties = &profile->properties;
    struct profile_interests *interests = &profile->interests;
    profile->has_account = true;
    profile->created_unix_s = db_column_integer(rows, 0);
    properties->is_listed = db_column_integer(rows, 1);
    properties->is_mature = db_column_integer(rows, 2);
    properties->image_id = db_column_uuid(rows, 3);
    properties->first_life_image_id = db_column_uuid(rows, 4);
    text_copy(properties->about, sizeof properties->about, db_column_text(rows, 5));
    text_copy(properties->first_life_about, sizeof properties->first_life_about,
              db_column_text(rows, 6));
    text_copy(properties->url, sizeof properties->url, db_column_text(rows, 7));
    interests->wants_mask = (uint32_t)db_column_integer(rows, 8);
    interests->skills_mask = (uint32_t)db_column_integer(rows, 9);
    text_copy(interests->wants, sizeof interests->wants, db_column_text(rows, 10));
    text_copy(interests->skills, sizeof interests->skills, db_column_text(rows, 11));
    text_copy(interests->languages, sizeof interests->languages, db_column_text(rows, 12));
}

bool profiles_read(struct db *db, lludp_uuid reader_id, lludp_uuid subject_id,
                   struct profile *profile, struct error *error)
{
    *profile = (struct profile){0};
    struct db_rows *rows = db_query(
        db,
        "SELECT a.created_at, coalesce(p.is_listed, 1), p.is_mature, p.image_id,"
        " p.first_life_image_id, p.about, p.first_life_about, p.url, p.wants_mask, p.skills_mask,"
        " p.wants, p.skills, p.languages"
        " FROM accounts a LEFT JOIN profiles p ON p.account_id = a.id WHERE a.id = $1",
        DB_ARGUMENTS(db_uuid(subject_id)), error);
    if (db_next(rows))
        read_row(rows, profile);
    struct sight sight;
    struct whereabouts whereabouts;
    if (!db_finish(rows, error) || !friends_find_sight(db, reader_id, subject_id, &sight, error) ||
        !visits_find(db, subject_id, &whereabouts, error))
        return false;
    profile->is_seen_online = sight.sees_online && whereabouts.is_online;
    return true;
}

bool profiles_read_groups(struct db *db, lludp_uuid reader_id, lludp_uuid subject_id,
                          struct affiliations *groups, struct error *error)
{
    if (!groups_list_of(db, subject_id, groups, error))
        return false;
    if (lludp_uuid_equal(reader_id, subject_id))
        return true;
    size_t shown_count = 0;
    for (size_t i = 0; i < groups->count; i++) {
        struct affiliation group = groups->groups[i];
        group.powers = 0;
        group.accepts_notices = false;
        if (group.is_in_profile && group.is_listed)
            groups->groups[shown_count++] = group;
    }
    groups->count = shown_count;
    return true;
}

static bool make_row(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db,
                  "INSERT INTO profiles (account_id, is_listed, hides_online, is_mature, image_id,"
                  " about, first_life_image_id, first_life_about, url, wants_mask, wants,"
                  " skills_mask, skills, languages)"
                  " VALUES ($1, 1, 0, 0, $2, '', $2, '', '', 0, '', 0, '', '')"
                  " ON CONFLICT (account_id) DO NOTHING",
                  DB_ARGUMENTS(db_uuid(account_id), db_uuid((lludp_uuid){{0}})), error);
}

bool profiles_set_properties(struct db *db, lludp_uuid account_id,
                             const struct profile_properties *properties, struct error *error)
{
    return make_row(db, account_id, error) &&
           db_run(db,
                  "UPDATE profiles SET is_listed = $2, is_mature = $3, image_id = $4,"
                  " first_life_image_id = $5, about = $6, first_life_about = $7, url = $8"
                  " WHERE account_id = $1",
                  DB_ARGUMENTS(db_uuid(account_id), db_integer(properties->is_listed),
                               db_integer(properties->is_mature), db_uuid(properties->image_id),
                               db_uuid(properties->first_life_image_id), db_text(properties->about),
                               db_text(properties->first_life_about), db_text(properties->url)),
                  error);
}

bool profiles_set_interests(struct db *db, lludp_uuid account_id,
                            const struct profile_interests *interests, struct error *error)
{
    return make_row(db, account_id, error) &&
           db_run(db,
                  "UPDATE profiles SET wants_mask = $2, skills_mask = $3, wants = $4, skills = $5,"
                  " languages = $6 WHERE account_id = $1",
                  DB_ARGUMENTS(db_uuid(account_id), db_integer(interests->wants_mask),
                               db_integer(interests->skills_mask), db_text(interests->wants),
                               db_text(interests->skills), db_text(interests->languages)),
                  error);
}

bool profiles_read_user_info(struct db *db, lludp_uuid account_id, struct user_info *info,
                             struct error *error)
{
    *info = (struct user_info){0};
    struct db_rows *rows = db_query(db,
                                    "SELECT p.hides_online, a.email FROM accounts a"
                                    " LEFT JOIN profiles p ON p.account_id = a.id WHERE a.id = $1",
                                    DB_ARGUMENTS(db_uuid(account_id)), error);
    if (db_next(rows)) {
        info->hides_online = db_column_integer(rows, 0);
        text_copy(info->email, sizeof info->email, db_column_text(rows, 1));
    }
    return db_finish(rows, error);
}

bool profiles_hide_online(struct db *db, lludp_uuid account_id, bool hides, struct error *error)
{
    return make_row(db, account_id, error) &&
           db_run(db, "UPDATE profiles SET hides_online = $2 WHERE account_id = $1",
                  DB_ARGUMENTS(db_uuid(account_id), db_integer(hides)), error);
}

bool profiles_read_note(struct db *db, struct profile_note *note, struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT note FROM profile_notes WHERE author_id = $1 AND subject_id = $2",
                 DB_ARGUMENTS(db_uuid(note->author_id), db_uuid(note->subject_id)), error);
    text_copy(note->text, sizeof note->text, db_next(rows) ? db_column_text(rows, 0) : "");
    return db_finish(rows, error);
}

bool profiles_set_note(struct db *db, const struct profile_note *note, struct error *error)
{
    const struct db_value author = db_uuid(note->author_id), subject = db_uuid(note->subject_id);
    if (!*note->text)
        return db_run(db, "DELETE FROM profile_notes WHERE author_id = $1 AND subject_id = $2",
                      DB_ARGUMENTS(author, subject), error);
    int64_t other_count;
    if (!db_query_integer(
            db, "SELECT count(*) FROM profile_notes WHERE author_id = $1 AND subject_id <> $2",
            DB_ARGUMENTS(author, subject), &other_count, error))
        return false;
    if (other_count >= NOTES_PER_PERSON)
        return error_set_kind(error, ERROR_REFUSED,
                              "you have notes on %d people, which is the limit", NOTES_PER_PERSON);
    return db_run(db,
                  "INSERT INTO profile_notes (author_id, subject_id, note) VALUES ($1, $2, $3)"
                  " ON CONFLICT (author_id, subject_id) DO UPDATE SET note = $3",
                  DB_ARGUMENTS(author, subject, db_text(note->text)), error);
}
