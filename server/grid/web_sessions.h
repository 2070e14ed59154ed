/* Admins' sessions on the web page. They are rows, so every server knows them and a command can end
 * them. Only a hash of a session's token is stored. */
#pragma once

#include "grid/accounts.h"
#include "grid/secret.h"

enum { WEB_SESSIONS_PER_ACCOUNT = 20 }; /* past it those that would expire first go */

/* The account's stored password, or an empty text. Read it before the password is checked, so that
 * a change in the meantime lets no session begin. */
bool web_sessions_read_password(struct db *db, const struct account_name *name,
                                struct password_hash *password, struct error *error);

struct web_session {
    struct secret token;
    lludp_uuid account_id;
    struct password_hash password;
    int64_t expires_unix_s;
};

/* Within a transaction. ERROR_REFUSED unless the account is enabled and still has that password. */
bool web_sessions_begin(struct db *db, const struct web_session *session, struct error *error);

/* ERROR_NOT_FOUND if there is no such session, or it has expired. */
bool web_sessions_find(struct db *db, const char *token, int64_t now_unix_s,
                       struct account *account, struct error *error);

bool web_sessions_end(struct db *db, const char *token, struct error *error);
bool web_sessions_end_all(struct db *db, lludp_uuid account_id, struct error *error);
