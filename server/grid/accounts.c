/* Creating, finding and authenticating accounts. */
#include "grid/accounts.h"

#include <stdio.h>

#include <math.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/creators.h"
#include "grid/estate.h"
#include "grid/inventory.h"
#include "grid/library.h"

/* One row for each of the account's places, or a single one if it has none. */
#define SELECT_ACCOUNT                                                                             \
    "SELECT id, first_name, last_name, god_level, created_at, password_hash,"                      \
    " kind, region_id, x, y, z, look_x, look_y, look_z, is_disabled"                               \
    " FROM accounts LEFT JOIN account_places ON account_id = id"

static lludp_vec3 read_vector(struct db_rows *rows, int column)
{
    return (lludp_vec3){(float)db_column_real(rows, column),
                        (float)db_column_real(rows, column + 1),
                        (float)db_column_real(rows, column + 2)};
}

/* Reads and finishes the rows of SELECT_ACCOUNT. */
static bool read_account(struct db_rows *rows, struct account *account, struct password_hash *hash,
                         struct error *error)
{
    *account = (struct account){0};
    while (db_next(rows)) {
        account->id = db_column_uuid(rows, 0);
        text_copy(account->name.first, sizeof account->name.first, db_column_text(rows, 1));
        text_copy(account->name.last, sizeof account->name.last, db_column_text(rows, 2));
        account->god_level = (uint8_t)db_column_integer(rows, 3);
        account->created_unix_s = db_column_integer(rows, 4);
        account->is_disabled = db_column_integer(rows, 14) != 0;
        if (hash)
            text_copy(hash->text, sizeof hash->text, db_column_text(rows, 5));
        struct account_place *place =
            db_column_integer(rows, 6) == ACCOUNT_HOME ? &account->home : &account->last_place;
        *place = (struct account_place){db_column_uuid(rows, 7), read_vector(rows, 8),
                                        read_vector(rows, 11)};
    }
    return db_finish(rows, error) &&
           (!lludp_uuid_is_null(account->id) ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no such account"));
}

bool accounts_find(struct db *db, lludp_uuid id, struct account *account, struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_ACCOUNT " WHERE id = $1", DB_ARGUMENTS(db_uuid(id)), error);
    return read_account(rows, account, NULL, error);
}

bool accounts_find_name(struct db *db, lludp_uuid id, struct account_name *name,
                        struct error *error)
{
    struct account account = {.name = {"Skerry", "Library"}};
    if (!lludp_uuid_equal(id, INVENTORY_LIBRARY_OWNER) && !accounts_find(db, id, &account, error))
        return error->kind == ERROR_NOT_FOUND && creators_find_name(db, id, name, error);
    *name = account.name;
    return true;
}

static bool find_with_hash(struct db *db, const struct account_name *name, struct account *account,
                           struct password_hash *hash, struct error *error)
{
    const struct account_key key = account_name_key(name);
    struct db_rows *rows =
        db_query(db, SELECT_ACCOUNT " WHERE name_key = $1", DB_ARGUMENTS(db_text(key.text)), error);
    return read_account(rows, account, hash, error);
}

bool accounts_find_by_name(struct db *db, const struct account_name *name, struct account *account,
                           struct error *error)
{
    return find_with_hash(db, name, account, NULL, error);
}

bool accounts_authenticate(struct db *db, const struct account_name *name,
                           const struct password_digest *digest, struct account *account,
                           struct error *error)
{
    struct account found = {0};
    struct password_hash hash;
    const bool exists = name && find_with_hash(db, name, &found, &hash, error);
    if (name && !exists && error->kind != ERROR_NOT_FOUND)
        return false;
    if (!password_check(exists ? &hash : NULL, digest, error))
        return false;
    *account = found;
    return !found.is_disabled || error_set_kind(error, ERROR_REFUSED, "this account is disabled");
}

bool accounts_check_name_is_free(struct db *db, const struct account_name *name,
                                 struct error *error)
{
    struct account other;
    if (!accounts_find_by_name(db, name, &other, error))
        return error->kind == ERROR_NOT_FOUND;
    return error_set_kind(error, ERROR_REFUSED,
                          "there is already an account called %s %s; choose another name",
                          other.name.first, other.name.last);
}

/* Ownership goes by id alone, so it may be no group's either. */
static bool check_id_is_free(struct db *db, lludp_uuid id, struct error *error)
{
    int64_t count;
    return db_query_integer(db,
                            "SELECT (SELECT count(*) FROM accounts WHERE id = $1)"
                            " + (SELECT count(*) FROM groups WHERE id = $1)"
                            " + (SELECT count(*) FROM purses WHERE holder_id = $1)",
                            DB_ARGUMENTS(db_uuid(id)), &count, error) &&
           ((count == 0 && !lludp_uuid_equal(id, INVENTORY_LIBRARY_OWNER)) ||
            error_set_kind(error, ERROR_REFUSED, "the id %s is in use; give another, or none",
                           lludp_uuid_format(id).text));
}

struct creation {
    const struct new_account *details;
    lludp_uuid id;
};

static bool create_account(struct db *db, void *context, struct error *error)
{
    const struct creation *creation = context;
    const struct new_account *details = creation->details;
    const char *email = details->email ? details->email : "";
    const struct account_key key = account_name_key(&details->name);
    return account_email_is_acceptable(email, error) &&
           accounts_check_name_is_free(db, &details->name, error) &&
           (lludp_uuid_is_null(details->id) || check_id_is_free(db, details->id, error)) &&
           db_run(db,
                  "INSERT INTO accounts (id, first_name, last_name, name_key, password_hash, email,"
                  " god_level, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  DB_ARGUMENTS(db_uuid(creation->id), db_text(details->name.first),
                               db_text(details->name.last), db_text(key.text),
                               db_text(details->password.text), db_text(email),
                               db_integer(details->is_admin ? ACCOUNT_ADMIN_GOD_LEVEL : 0),
                               db_integer(clock_unix_s())),
                  error) &&
           inventory_create_skeleton(db, creation->id, error) &&
           library_give_outfit(db, creation->id, error) &&
           (!details->is_admin || estate_claim_unowned(db, creation->id, error));
}

bool accounts_create(struct db *db, const struct new_account *details, lludp_uuid *id,
                     struct error *error)
{
    struct creation creation = {details,
                                lludp_uuid_is_null(details->id) ? random_uuid() : details->id};
    *id = creation.id;
    return db_transaction(db, create_account, &creation, error);
}

static bool is_finite(lludp_vec3 vector)
{
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

bool accounts_find_label(struct db *db, lludp_uuid id, struct account_label *label,
                         struct error *error)
{
    struct account_name name;
    const bool is_found = accounts_find_name(db, id, &name, error);
    if (is_found)
        snprintf(label->text, sizeof label->text, "%s %s", name.first, name.last);
    else
        text_copy(label->text, sizeof label->text, lludp_uuid_format(id).text);
    return is_found || error->kind == ERROR_NOT_FOUND;
}

bool accounts_set_place(struct db *db, lludp_uuid id, enum account_place_kind kind,
                        const struct account_place *place, struct error *error)
{
    const lludp_vec3 at = place->position, look = place->look_at;
    if (!is_finite(at) || !is_finite(look))
        return error_set_kind(error, ERROR_REFUSED, "the place's coordinates are not finite");
    return db_run(db,
                  "INSERT INTO account_places"
                  " (account_id, kind, region_id, x, y, z, look_x, look_y, look_z)"
                  " SELECT id, $2, $3, $4, $5, $6, $7, $8, $9 FROM accounts WHERE id = $1"
                  " ON CONFLICT (account_id, kind) DO UPDATE SET region_id = $3,"
                  " x = $4, y = $5, z = $6, look_x = $7, look_y = $8, look_z = $9",
                  DB_ARGUMENTS(db_uuid(id), db_integer(kind), db_uuid(place->region_id),
                               db_real(at.x), db_real(at.y), db_real(at.z), db_real(look.x),
                               db_real(look.y), db_real(look.z)),
                  error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no such account"));
}

bool accounts_count(struct db *db, int64_t *count, struct error *error)
{
    return db_query_integer(db, "SELECT count(*) FROM accounts", DB_NO_ARGUMENTS, count, error);
}

bool accounts_count_since(struct db *db, int64_t unix_s, int64_t *count, struct error *error)
{
    return db_query_integer(db, "SELECT count(*) FROM accounts WHERE created_at >= $1",
                            DB_ARGUMENTS(db_integer(unix_s)), count, error);
}
