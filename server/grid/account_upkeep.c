#include "grid/account_upkeep.h"

#include "grid/search.h"
#include "grid/visits.h"
#include "grid/web_sessions.h"

bool accounts_list(struct db *db, struct account_page page,
                   void (*visit)(const struct account_listing *account, void *context),
                   void *context, struct error *error)
{
    struct search search;
    if (!search_prepare(&search, page.words, 0, 0, error))
        return false;
    struct db_value values[SEARCH_MAX_WORDS + 2] = {[SEARCH_MAX_WORDS] = db_integer(page.limit),
                                                    db_integer(page.skipped)};
    for (size_t i = 0; i < SEARCH_MAX_WORDS; i++)
        values[i] = db_text(i < search.word_count ? search.patterns[i] : "%");
    struct db_rows *rows =
        db_query(db,
                 "SELECT accounts.id, first_name, last_name, email, god_level, is_disabled,"
                 " visits.region_id, created_at, arrived_at"
                 " FROM accounts LEFT JOIN visits ON account_id = accounts.id"
                 " WHERE " SEARCH_MATCHES("name_key") " ORDER BY name_key LIMIT $9 OFFSET $10",
                 (struct db_arguments){values, sizeof values / sizeof values[0]}, error);
    while (db_next(rows)) {
        const struct account_listing account = {
            .id = db_column_uuid(rows, 0),
            .first_name = db_column_text(rows, 1),
            .last_name = db_column_text(rows, 2),
            .email = db_column_text(rows, 3),
            .is_admin = db_column_integer(rows, 4) > 0,
            .is_disabled = db_column_integer(rows, 5) != 0,
            .is_online = !lludp_uuid_is_null(db_column_uuid(rows, 6)),
            .created_unix_s = db_column_integer(rows, 7),
            .arrived_unix_s = db_column_integer(rows, 8),
        };
        visit(&account, context);
    }
    return db_finish(rows, error);
}

static bool set_column(struct db *db, const char *sql, lludp_uuid id, struct db_value value,
                       struct error *error)
{
    return db_run(db, sql, DB_ARGUMENTS(db_uuid(id), value), error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no such account"));
}

bool accounts_set_password(struct db *db, lludp_uuid id, const struct password_hash *password,
                           struct error *error)
{
    return set_column(db, "UPDATE accounts SET password_hash = $2 WHERE id = $1", id,
                      db_text(password->text), error) &&
           web_sessions_end_all(db, id, error);
}

struct disabling {
    lludp_uuid id;
    bool is_disabled;
};

static bool write_disabling(struct db *db, void *context, struct error *error)
{
    const struct disabling *change = context;
    return set_column(db, "UPDATE accounts SET is_disabled = $2 WHERE id = $1", change->id,
                      db_integer(change->is_disabled), error) &&
           (!change->is_disabled || (visits_revoke(db, change->id, ACCOUNT_DISABLED_TEXT, error) &&
                                     web_sessions_end_all(db, change->id, error)));
}

bool accounts_set_disabled(struct db *db, lludp_uuid id, bool is_disabled, struct error *error)
{
    return db_transaction(db, write_disabling, &(struct disabling){id, is_disabled}, error);
}
