/* What an operator does to accounts that exist. */
#pragma once

#include "grid/accounts.h"

/* It lasts until the visitor returns. */
struct account_listing {
    lludp_uuid id;
    const char *first_name, *last_name, *email;
    bool is_admin, is_disabled, is_online;
    int64_t created_unix_s;
    int64_t arrived_unix_s; /* most recently; 0 if never */
};

struct account_page {
    const char *words; /* each is part of the name, in any letter case; "" for everyone */
    int64_t skipped, limit;
};

/* In order of name. */
bool accounts_list(struct db *db, struct account_page page,
                   void (*visit)(const struct account_listing *account, void *context),
                   void *context, struct error *error);

/* These two run inside the caller's transaction, and fail with ERROR_NOT_FOUND when there is no
 * such account. A new password and disabling both end its sessions on the web page. */

bool accounts_set_password(struct db *db, lludp_uuid id, const struct password_hash *password,
                           struct error *error);

/* A disabled account keeps all that it owns, and cannot log in. */
bool accounts_set_disabled(struct db *db, lludp_uuid id, bool is_disabled, struct error *error);
