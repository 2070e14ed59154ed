/* Assets, as a table of ids over a table of contents keyed by their hash. */
#include "grid/assets.h"

#include <stdlib.h>

#include <sodium.h>

#include "base/clock.h"
#include "base/random.h"

struct storing {
    lludp_uuid id;
    enum asset_type type;
    lludp_bytes content;
    uint8_t hash[crypto_generichash_BYTES];
    enum asset_outcome outcome;
};

static bool store(struct db *db, void *context, struct error *error)
{
    struct storing *asset = context;
    const struct db_value id = db_uuid(asset->id), type = db_integer(asset->type);
    const struct db_value hash = db_blob(asset->hash, sizeof asset->hash);

    struct db_rows *rows = db_query(db,
                                    "SELECT CASE WHEN type = $2 AND content_hash = $3 THEN 1 ELSE 0"
                                    " END FROM assets WHERE id = $1",
                                    DB_ARGUMENTS(id, type, hash), error);
    asset->outcome = ASSET_STORED;
    if (db_next(rows))
        asset->outcome = db_column_integer(rows, 0) ? ASSET_ALREADY_STORED : ASSET_ID_TAKEN;
    if (!db_finish(rows, error))
        return false;
    if (asset->outcome != ASSET_STORED)
        return true;

    return db_run(db,
                  "INSERT INTO asset_contents (hash, data) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(hash, db_blob(asset->content.data, asset->content.size)), error) &&
           db_run(db,
                  "INSERT INTO assets (id, type, content_hash, created_at) VALUES ($1, $2, $3, $4)",
                  DB_ARGUMENTS(id, type, hash, db_integer(clock_unix_s())), error);
}

bool assets_store(struct db *db, lludp_uuid id, enum asset_type type, lludp_bytes content,
                  enum asset_outcome *outcome, struct error *error)
{
    if (lludp_uuid_is_null(id))
        return error_set_kind(error, ERROR_REFUSED, "an asset cannot have the null id");
    if (content.size > ASSET_MAX_BYTES)
        return error_set_kind(error, ERROR_REFUSED, "asset %s has %zu bytes; the limit is %d MiB",
                              lludp_uuid_format(id).text, content.size, ASSET_MAX_BYTES >> 20);

    struct storing asset = {.id = id, .type = type, .content = content};
    random_start();
    crypto_generichash(asset.hash, sizeof asset.hash, content.data, content.size, NULL, 0);
    if (!db_transaction(db, store, &asset, error))
        return false;
    *outcome = asset.outcome;
    return true;
}

bool assets_load(struct db *db, lludp_uuid id, struct asset *asset, struct error *error)
{
    *asset = (struct asset){0};
    struct db_rows *rows = db_query(
        db,
        "SELECT type, data FROM assets JOIN asset_contents ON hash = content_hash WHERE id = $1",
        DB_ARGUMENTS(db_uuid(id)), error);
    if (!db_next(rows))
        return db_finish(rows, error) &&
               error_set_kind(error, ERROR_NOT_FOUND, "there is no asset %s",
                              lludp_uuid_format(id).text);

    const lludp_bytes content = db_column_blob(rows, 1);
    asset->type = (enum asset_type)db_column_integer(rows, 0);
    asset->size = content.size;
    asset->data = malloc(content.size + 1);
    if (asset->data && content.size > 0)
        memcpy(asset->data, content.data, content.size);
    return db_finish(rows, error) && (asset->data || error_no_memory(error));
}
