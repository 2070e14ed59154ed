/* The web_sessions table. Expired rows are removed by the next login, so no timer runs for them. */
#include "grid/web_sessions.h"

#include "base/clock.h"
#include "base/text.h"

static const char PURPOSE[] = "session";

bool web_sessions_read_password(struct db *db, const struct account_name *name,
                                struct password_hash *password, struct error *error)
{
    const struct account_key key = account_name_key(name);
    struct db_rows *rows = db_query(db, "SELECT password_hash FROM accounts WHERE name_key = $1",
                                    DB_ARGUMENTS(db_text(key.text)), error);
    text_copy(password->text, sizeof password->text, db_next(rows) ? db_column_text(rows, 0) : "");
    return db_finish(rows, error);
}

static bool make_room(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db,
                  "DELETE FROM web_sessions WHERE expires_at <= $3"
                  " OR account_id = $1 AND token_hash NOT IN (SELECT token_hash FROM web_sessions"
                  " WHERE account_id = $1 ORDER BY expires_at DESC LIMIT $2)",
                  DB_ARGUMENTS(db_uuid(account_id), db_integer(WEB_SESSIONS_PER_ACCOUNT - 1),
                               db_integer(clock_unix_s())),
                  error);
}

bool web_sessions_begin(struct db *db, const struct web_session *session, struct error *error)
{
    const struct secret_hash hash = secret_hash(PURPOSE, session->token.text);
    return make_room(db, session->account_id, error) &&
           db_run(db,
                  "INSERT INTO web_sessions (token_hash, account_id, expires_at) SELECT $1, id, $2"
                  " FROM accounts WHERE id = $3 AND password_hash = $4 AND is_disabled = 0",
                  DB_ARGUMENTS(db_blob(&hash, sizeof hash), db_integer(session->expires_unix_s),
                               db_uuid(session->account_id), db_text(session->password.text)),
                  error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_REFUSED, "the account has just been changed; try again"));
}

bool web_sessions_find(struct db *db, const char *token, int64_t now_unix_s,
                       struct account *account, struct error *error)
{
    const struct secret_hash hash = secret_hash(PURPOSE, token);
    struct db_rows *rows = db_query(
        db, "SELECT account_id FROM web_sessions WHERE token_hash = $1 AND expires_at > $2",
        DB_ARGUMENTS(db_blob(&hash, sizeof hash), db_integer(now_unix_s)), error);
    const lludp_uuid account_id = db_next(rows) ? db_column_uuid(rows, 0) : (lludp_uuid){{0}};
    return db_finish(rows, error) && accounts_find(db, account_id, account, error);
}

bool web_sessions_end(struct db *db, const char *token, struct error *error)
{
    const struct secret_hash hash = secret_hash(PURPOSE, token);
    return db_run(db, "DELETE FROM web_sessions WHERE token_hash = $1",
                  DB_ARGUMENTS(db_blob(&hash, sizeof hash)), error);
}

bool web_sessions_end_all(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db, "DELETE FROM web_sessions WHERE account_id = $1",
                  DB_ARGUMENTS(db_uuid(account_id)), error);
}
