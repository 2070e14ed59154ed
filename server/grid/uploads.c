#include "grid/uploads.h"

#include "grid/asset_check.h"
#include "grid/inventory_notecard.h"
#include "grid/ledger.h"

static const int64_t DEFAULT_QUOTA_BYTES = (int64_t)UPLOADS_DEFAULT_QUOTA_MIB << 20;

bool uploads_read_quota(struct db *db, lludp_uuid account_id, struct upload_quota *quota,
                        struct error *error)
{
    *quota = (struct upload_quota){0, DEFAULT_QUOTA_BYTES};
    struct db_rows *rows = db_query(
        db, "SELECT used_bytes, coalesce(limit_bytes, $2) FROM upload_quotas WHERE account_id = $1",
        DB_ARGUMENTS(db_uuid(account_id), db_integer(DEFAULT_QUOTA_BYTES)), error);
    if (db_next(rows))
        *quota = (struct upload_quota){db_column_integer(rows, 0), db_column_integer(rows, 1)};
    return db_finish(rows, error);
}

bool uploads_set_quota(struct db *db, lludp_uuid account_id, int64_t limit_bytes,
                       struct error *error)
{
    return db_run(db,
                  "INSERT INTO upload_quotas (account_id, used_bytes, limit_bytes)"
                  " VALUES ($1, 0, $2) ON CONFLICT (account_id) DO UPDATE SET limit_bytes = $2",
                  DB_ARGUMENTS(db_uuid(account_id), db_integer(limit_bytes)), error);
}

bool uploads_check_room(struct db *db, lludp_uuid account_id, size_t size, struct error *error)
{
    struct upload_quota quota;
    if (!uploads_read_quota(db, account_id, &quota, error))
        return false;
    return quota.used_bytes + (int64_t)size + UPLOADS_OVERHEAD_BYTES <= quota.limit_bytes ||
           error_set_kind(error, ERROR_REFUSED,
                          "your uploads would exceed their quota of %lld MiB; ask the operator of "
                          "this grid for more",
                          (long long)(quota.limit_bytes >> 20));
}

bool uploads_check_debt(struct db *db, lludp_uuid account_id, struct error *error)
{
    struct upload_quota quota;
    return uploads_read_quota(db, account_id, &quota, error) &&
           (quota.used_bytes <= quota.limit_bytes ||
            error_set_kind(error, ERROR_REFUSED,
                           "your uploads and deleted objects are past their quota of %lld MiB; ask "
                           "the operator of this grid for more",
                           (long long)(quota.limit_bytes >> 20)));
}

static bool store_asset(struct db *db, const struct upload *upload, bool *is_new,
                        struct error *error)
{
    enum asset_outcome outcome;
    if (!assets_store(db, upload->asset_id, upload->type, upload->content, &outcome, error))
        return false;
    *is_new = outcome == ASSET_STORED;
    return outcome != ASSET_ID_TAKEN ||
           error_set_kind(error, ERROR_REFUSED, "the id %s already names another asset",
                          lludp_uuid_format(upload->asset_id).text);
}

static bool store_and_charge(struct db *db, void *context, struct error *error)
{
    const struct upload *upload = context;
    const int64_t cost_bytes = (int64_t)upload->content.size + UPLOADS_OVERHEAD_BYTES;
    if (upload->type == ASSET_NOTECARD && !upload->is_checked &&
        !notecard_check_items(db, upload->account_id, upload->content, upload->replaced_id, error))
        return false;
    bool is_new;
    /* If it came as a bake before, it must no longer make way for newer ones. */
    if (!store_asset(db, upload, &is_new, error) ||
        !db_run(db, "DELETE FROM uploaded_bakes WHERE asset_id = $1",
                DB_ARGUMENTS(db_uuid(upload->asset_id)), error))
        return false;
    const bool was_bake = db_changed_rows(db) > 0;
    return !(is_new || was_bake) ||
           ((upload->may_exceed_quota ||
             uploads_check_room(db, upload->account_id, upload->content.size, error)) &&
            (!upload->is_charged ||
             ledger_charge_fee(db, upload->account_id, TRANSFER_UPLOAD_FEE, "", error)) &&
            db_run(db,
                   "INSERT INTO upload_quotas (account_id, used_bytes) VALUES ($1, $2) ON CONFLICT"
                   " (account_id) DO UPDATE SET used_bytes = upload_quotas.used_bytes + $2",
                   DB_ARGUMENTS(db_uuid(upload->account_id), db_integer(cost_bytes)), error));
}

bool uploads_store(struct db *db, const struct upload *upload, struct error *error)
{
    struct upload copy = *upload;
    return (upload->is_checked || asset_check(upload->type, upload->content, error)) &&
           db_transaction(db, store_and_charge, &copy, error);
}

/* The null id if the account's spare bakes are within their limits. */
static bool find_surplus_bake(struct db *db, lludp_uuid account_id, lludp_uuid *asset_id,
                              struct error *error)
{
    struct db_rows *rows = db_query(db,
                                    "SELECT asset_id, size FROM uploaded_bakes"
                                    " WHERE account_id = $1 AND is_worn = 0 ORDER BY serial DESC",
                                    DB_ARGUMENTS(db_uuid(account_id)), error);
    *asset_id = (lludp_uuid){{0}};
    for (int64_t count = 1, bytes = 0; db_next(rows); count++) {
        bytes += db_column_integer(rows, 1);
        if (count > UPLOADS_SPARE_BAKES || bytes > UPLOADS_SPARE_BAKE_BYTES)
            *asset_id = db_column_uuid(rows, 0);
    }
    return db_finish(rows, error);
}

#define NEXT_SERIAL                                                                                \
    "(SELECT coalesce(max(serial), 0) + 1 FROM uploaded_bakes WHERE account_id = $1)"

static bool store_bake(struct db *db, void *context, struct error *error)
{
    const struct upload *upload = context;
    bool is_new;
    if (!store_asset(db, upload, &is_new, error))
        return false;
    if (is_new && !db_run(db,
                          "INSERT INTO uploaded_bakes (account_id, asset_id, size, is_worn, serial)"
                          " VALUES ($1, $2, $3, 0, " NEXT_SERIAL ")",
                          DB_ARGUMENTS(db_uuid(upload->account_id), db_uuid(upload->asset_id),
                                       db_integer((int64_t)upload->content.size)),
                          error))
        return false;
    for (lludp_uuid surplus; find_surplus_bake(db, upload->account_id, &surplus, error);) {
        if (lludp_uuid_is_null(surplus))
            return true;
        if (!assets_remove(db, surplus, error))
            break;
    }
    return false;
}

bool uploads_store_bake(struct db *db, const struct upload *upload, struct error *error)
{
    struct upload copy = *upload;
    copy.type = ASSET_TEXTURE;
    if (copy.content.size > UPLOADS_MAX_BAKE_BYTES)
        return error_set_kind(error, ERROR_REFUSED,
                              "the baked texture has %zu bytes; the limit is %d MiB",
                              copy.content.size, UPLOADS_MAX_BAKE_BYTES >> 20);
    return (copy.is_checked || asset_check(copy.type, copy.content, error)) &&
           db_transaction(db, store_bake, &copy, error);
}

struct wearing {
    lludp_uuid account_id;
    const lludp_uuid *ids;
    size_t count;
};

static bool mark_worn(struct db *db, void *context, struct error *error)
{
    const struct wearing *wearing = context;
    const struct db_value account = db_uuid(wearing->account_id);
    bool marked = db_run(db,
                         "UPDATE uploaded_bakes SET is_worn = 0, serial = " NEXT_SERIAL
                         " WHERE account_id = $1 AND is_worn = 1",
                         DB_ARGUMENTS(account), error);
    for (size_t i = 0; marked && i < wearing->count; i++)
        marked = db_run(
            db, "UPDATE uploaded_bakes SET is_worn = 1 WHERE account_id = $1 AND asset_id = $2",
            DB_ARGUMENTS(account, db_uuid(wearing->ids[i])), error);
    return marked;
}

bool uploads_keep_bakes(struct db *db, lludp_uuid account_id, const lludp_uuid *ids, size_t count,
                        struct error *error)
{
    return db_transaction(db, mark_worn, &(struct wearing){account_id, ids, count}, error);
}
