/* The assets that were read last, in memory, so that the HTTP and region threads can serve them
 * without the database and without a copy. An id's bytes never change, so nothing goes stale.
 *
 * Every function is thread-safe, and none checks anybody's rights. */
#pragma once

#include "grid/assets.h"

enum {
    ASSET_CACHE_BYTES = 64 << 20,
    ASSET_CACHE_HELD_MULTIPLE = 16, /* of the cache's size, with what readers still hold */
};

struct asset_cache;

/* NULL without memory. */
struct asset_cache *asset_cache_create(size_t limit_bytes);
/* Assets that are still held outlive it. Takes NULL. */
void asset_cache_destroy(struct asset_cache *cache);
void asset_cache_clear(struct asset_cache *cache);

/* Part of the asset that holds whichever of the bytes `first` to `last` exist, or NULL. The caller
 * holds it until asset_cache_release(). */
const struct asset *asset_cache_find(struct asset_cache *cache, lludp_uuid id, size_t first,
                                     size_t last);

/* The same, but reads what is missing, and fails as assets_load() does. ERROR_BUSY while too much
 * is held. */
const struct asset *asset_cache_load(struct asset_cache *cache, struct db *db, lludp_uuid id,
                                     size_t first, size_t last, struct error *error);

/* Takes what those two gave, or NULL, in the form of a callback. */
void asset_cache_release(void *asset);
