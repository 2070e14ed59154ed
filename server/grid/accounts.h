/* People's accounts. Names are unique in any letter case. */
#pragma once

#include "db/db.h"
#include "grid/password.h"

enum {
    ACCOUNT_NAME_PART_SIZE = 32, /* a first or last name, with its NUL */
    ACCOUNT_EMAIL_SIZE = 255,
    ACCOUNT_ADMIN_GOD_LEVEL = 250,
};

#define ACCOUNT_DISABLED_TEXT "This account has been disabled by the world's operator."

struct account_name {
    char first[ACCOUNT_NAME_PART_SIZE];
    char last[ACCOUNT_NAME_PART_SIZE];
};

/* With a null `region_id`, there is no such place yet. The region may no longer exist. */
struct account_place {
    lludp_uuid region_id;
    lludp_vec3 position;
    lludp_vec3 look_at;
};

enum account_place_kind { ACCOUNT_HOME = 0, ACCOUNT_LAST_PLACE = 1 };

struct account {
    lludp_uuid id;
    struct account_name name;
    uint8_t god_level;
    bool is_disabled;
    int64_t created_unix_s;
    struct account_place home;
    struct account_place last_place;
};

/* Refuses names that a viewer could not log in with. */
bool account_name_from_parts(const char *first, const char *last, struct account_name *name,
                             struct error *error);

/* Takes "First Last", "first.last", or "first" alone for the last name Resident. */
bool account_name_parse(const char *text, struct account_name *name, struct error *error);

/* Equal for names that count as the same. */
struct account_key {
    char text[2 * ACCOUNT_NAME_PART_SIZE];
};

struct account_key account_name_key(const struct account_name *name);

/* Empty, or something like an address. */
bool account_email_is_acceptable(const char *email, struct error *error);

struct new_account {
    struct account_name name;
    struct password_hash password;
    const char *email; /* or NULL */
    lludp_uuid id;     /* that it had in another world, or null */
    bool is_admin;     /* has god powers; the first one also owns the estate */
};

/* Fails as accounts_create would, before time is spent on hashing. */
bool accounts_check_name_is_free(struct db *db, const struct account_name *name,
                                 struct error *error);

/* Creates the account with its inventory and outfit. A name already taken is ERROR_REFUSED. */
bool accounts_create(struct db *db, const struct new_account *details, lludp_uuid *id,
                     struct error *error);

/* Slow: run it on GRID_HASHING. A wrong password, an unknown name and NULL for a name that did not
 * parse all take the same time and give the same ERROR_REFUSED. A disabled account is refused too,
 * but fills `account` if the password is right. */
bool accounts_authenticate(struct db *db, const struct account_name *name,
                           const struct password_digest *digest, struct account *account,
                           struct error *error);

/* These fail with ERROR_NOT_FOUND when there is no such account. */
bool accounts_find(struct db *db, lludp_uuid id, struct account *account, struct error *error);
bool accounts_find_by_name(struct db *db, const struct account_name *name, struct account *account,
                           struct error *error);
/* Also knows the library's owner, and the creators of imported content. */
bool accounts_find_name(struct db *db, lludp_uuid id, struct account_name *name,
                        struct error *error);
bool accounts_set_place(struct db *db, lludp_uuid id, enum account_place_kind kind,
                        const struct account_place *place, struct error *error);

/* For people to read: "First Last", or the id itself if it is no account's. */
struct account_label {
    char text[2 * ACCOUNT_NAME_PART_SIZE];
};

bool accounts_find_label(struct db *db, lludp_uuid id, struct account_label *label,
                         struct error *error);

bool accounts_count(struct db *db, int64_t *count, struct error *error);
bool accounts_count_since(struct db *db, int64_t unix_s, int64_t *count, struct error *error);
