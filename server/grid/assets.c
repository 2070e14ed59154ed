/* Assets, as a table of ids over contents that are keyed by their hash and cut into chunks. */
#include "grid/assets.h"

#include <stdlib.h>
#include <sys/param.h>

#include <sodium.h>

#include "base/clock.h"
#include "base/random.h"
#include "content/content.h"

struct storing {
    lludp_uuid id;
    enum asset_type type;
    lludp_bytes content;
    uint8_t hash[crypto_generichash_BYTES];
    enum asset_outcome outcome;
};

static bool store_content(struct db *db, const struct storing *asset, struct error *error)
{
    const struct db_value hash = db_blob(asset->hash, sizeof asset->hash);
    const lludp_bytes content = asset->content;
    if (!db_run(db,
                "INSERT INTO asset_contents (hash, size) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                DB_ARGUMENTS(hash, db_integer((int64_t)content.size)), error))
        return false;
    if (db_changed_rows(db) == 0)
        return true;
    for (size_t start = 0; start < content.size; start += ASSET_CHUNK_BYTES) {
        size_t size = MIN(content.size - start, ASSET_CHUNK_BYTES);
        if (!db_run(
                db, "INSERT INTO asset_chunks (content_hash, start, data) VALUES ($1, $2, $3)",
                DB_ARGUMENTS(hash, db_integer((int64_t)start), db_blob(content.data + start, size)),
                error))
            return false;
    }
    return true;
}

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

    return store_content(db, asset, error) &&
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

    /* Archives carry other servers' versions of the viewer's standard assets. */
    const struct content_asset *built_in = content_find(id);
    if (built_in) {
        *outcome = built_in->type == type ? ASSET_ALREADY_STORED : ASSET_ID_TAKEN;
        return true;
    }

    struct storing asset = {.id = id, .type = type, .content = content};
    random_start();
    crypto_generichash(asset.hash, sizeof asset.hash, content.data, content.size, NULL, 0);
    if (!db_transaction(db, store, &asset, error))
        return false;
    *outcome = asset.outcome;
    return true;
}

static bool no_such_asset(lludp_uuid id, struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "there is no asset %s",
                          lludp_uuid_format(id).text);
}

/* Widens the span to whole chunks, and makes room for it. */
static bool make_room(struct asset *asset, size_t first, size_t last)
{
    size_t end = MIN(last - last % ASSET_CHUNK_BYTES + ASSET_CHUNK_BYTES, asset->whole_size);
    asset->offset = MIN(first - first % ASSET_CHUNK_BYTES, end);
    asset->size = end - asset->offset;
    asset->data = malloc(asset->size + 1);
    return asset->data != NULL;
}

static bool copy_built_in(const struct content_asset *built_in, size_t first, size_t last,
                          struct asset *asset, struct error *error)
{
    asset->type = (enum asset_type)built_in->type;
    asset->whole_size = built_in->bytes.size;
    if (!make_room(asset, first, last))
        return error_no_memory(error);
    memcpy(asset->data, built_in->bytes.data + asset->offset, asset->size);
    return true;
}

/* One statement, so that a removal is seen whole or not at all. */
bool assets_load_part(struct db *db, lludp_uuid id, size_t first, size_t last, struct asset *asset,
                      struct error *error)
{
    *asset = (struct asset){0};
    first = MIN(first, ASSET_MAX_BYTES);
    last = MIN(last, ASSET_MAX_BYTES);
    const struct content_asset *built_in = content_find(id);
    if (built_in)
        return copy_built_in(built_in, first, last, asset, error);

    struct db_rows *rows = db_query(
        db,
        "SELECT a.type, c.size, k.start, k.data FROM assets a"
        " JOIN asset_contents c ON c.hash = a.content_hash"
        " LEFT JOIN asset_chunks k ON k.content_hash = c.hash AND k.start BETWEEN $2 AND $3"
        " WHERE a.id = $1",
        DB_ARGUMENTS(db_uuid(id), db_integer((int64_t)(first - first % ASSET_CHUNK_BYTES)),
                     db_integer((int64_t)last)),
        error);
    if (!db_next(rows))
        return db_finish(rows, error) && no_such_asset(id, error);

    asset->type = (enum asset_type)db_column_integer(rows, 0);
    asset->whole_size = (size_t)db_column_integer(rows, 1);
    size_t filled = 0;
    for (bool more = make_room(asset, first, last); more; more = db_next(rows)) {
        const size_t at = (size_t)db_column_integer(rows, 2) - asset->offset;
        const lludp_bytes chunk = db_column_blob(rows, 3);
        if (chunk.size > 0 && at < asset->size && chunk.size <= asset->size - at) {
            memcpy(asset->data + at, chunk.data, chunk.size);
            filled += chunk.size;
        }
    }
    bool loaded = db_finish(rows, error) && (asset->data || error_no_memory(error)) &&
                  (filled == asset->size ||
                   error_set(error, "part of asset %s is missing; restore the data from a backup",
                             lludp_uuid_format(id).text));
    if (!loaded) {
        free(asset->data);
        *asset = (struct asset){0};
    }
    return loaded;
}

bool assets_load(struct db *db, lludp_uuid id, struct asset *asset, struct error *error)
{
    return assets_load_part(db, id, 0, ASSET_MAX_BYTES, asset, error);
}

bool assets_find_type(struct db *db, lludp_uuid id, enum asset_type *type, struct error *error)
{
    struct asset asset;
    if (!assets_load_part(db, id, ASSET_MAX_BYTES, ASSET_MAX_BYTES, &asset, error))
        return false;
    free(asset.data);
    *type = asset.type;
    return true;
}

static bool remove_asset(struct db *db, void *context, struct error *error)
{
    const struct db_value id = db_uuid(*(const lludp_uuid *)context);
    uint8_t hash[crypto_generichash_BYTES] = {0};
    struct db_rows *rows =
        db_query(db, "SELECT content_hash FROM assets WHERE id = $1", DB_ARGUMENTS(id), error);
    if (db_next(rows) && db_column_blob(rows, 0).size == sizeof hash)
        memcpy(hash, db_column_blob(rows, 0).data, sizeof hash);
    return db_finish(rows, error) &&
           db_run(db, "DELETE FROM assets WHERE id = $1", DB_ARGUMENTS(id), error) &&
           db_run(db,
                  "DELETE FROM asset_contents WHERE hash = $1"
                  " AND NOT EXISTS (SELECT 1 FROM assets WHERE content_hash = $1)",
                  DB_ARGUMENTS(db_blob(hash, sizeof hash)), error);
}

bool assets_remove(struct db *db, lludp_uuid id, struct error *error)
{
    return db_transaction(db, remove_asset, &id, error);
}
