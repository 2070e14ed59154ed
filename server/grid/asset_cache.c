/* A hash table of parts of assets, in order of use. The table holds one reference to each. */
#include "grid/asset_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

enum {
    BUCKET_COUNT = 1 << 14,
    ENTRY_OVERHEAD_BYTES = 1024, /* which also keeps the chains short */
    LARGEST_SHARE = 4,           /* one entry may fill a quarter */
};

/* Of every entry that lives, in a table or only in a reader's hands. It may outlive its cache. */
static atomic_size_t held_bytes;

struct entry {
    struct asset asset; /* first, so that it leads to its entry */
    lludp_uuid id;
    atomic_uint references;
    LIST_ENTRY(entry) in_bucket;
    TAILQ_ENTRY(entry) by_use;
};

LIST_HEAD(bucket, entry);

struct asset_cache {
    pthread_mutex_t lock;
    size_t bytes, limit_bytes;
    TAILQ_HEAD(, entry) by_use; /* the longest unused first */
    struct bucket buckets[BUCKET_COUNT];
};

struct asset_cache *asset_cache_create(size_t limit_bytes)
{
    struct asset_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    cache->limit_bytes = limit_bytes;
    TAILQ_INIT(&cache->by_use);
    return cache;
}

static size_t cost_of(const struct entry *entry)
{
    return entry->asset.size + ENTRY_OVERHEAD_BYTES;
}

void asset_cache_release(void *asset)
{
    struct entry *entry = asset;
    if (entry && atomic_fetch_sub(&entry->references, 1) == 1) {
        held_bytes -= cost_of(entry);
        free(entry->asset.data);
        free(entry);
    }
}

static void evict(struct asset_cache *cache, struct entry *entry)
{
    LIST_REMOVE(entry, in_bucket);
    TAILQ_REMOVE(&cache->by_use, entry, by_use);
    cache->bytes -= cost_of(entry);
    asset_cache_release(entry);
}

static void shrink(struct asset_cache *cache, size_t bytes)
{
    for (struct entry *entry = TAILQ_FIRST(&cache->by_use), *next; cache->bytes > bytes;
         entry = next) {
        next = TAILQ_NEXT(entry, by_use);
        evict(cache, entry);
    }
}

void asset_cache_clear(struct asset_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    shrink(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

void asset_cache_destroy(struct asset_cache *cache)
{
    if (!cache)
        return;
    asset_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static struct bucket *bucket_of(struct asset_cache *cache, lludp_uuid id)
{
    uint64_t halves[2];
    memcpy(halves, id.bytes, sizeof halves);
    uint64_t mixed = halves[0] ^ halves[1];
    return &cache->buckets[((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15U >> 32) % BUCKET_COUNT];
}

static bool covers(const struct asset *asset, size_t first, size_t last)
{
    return first >= asset->whole_size ||
           (first >= asset->offset &&
            MIN(last, asset->whole_size - 1) < asset->offset + asset->size);
}

const struct asset *asset_cache_find(struct asset_cache *cache, lludp_uuid id, size_t first,
                                     size_t last)
{
    pthread_mutex_lock(&cache->lock);
    struct entry *entry = LIST_FIRST(bucket_of(cache, id));
    while (entry && !(lludp_uuid_equal(entry->id, id) && covers(&entry->asset, first, last)))
        entry = LIST_NEXT(entry, in_bucket);
    if (entry) {
        atomic_fetch_add(&entry->references, 1);
        TAILQ_REMOVE(&cache->by_use, entry, by_use);
        TAILQ_INSERT_TAIL(&cache->by_use, entry, by_use);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry ? &entry->asset : NULL;
}

/* It replaces the parts of the same asset that lie within it. */
static void insert(struct asset_cache *cache, struct entry *added)
{
    struct bucket *bucket = bucket_of(cache, added->id);
    for (struct entry *entry = LIST_FIRST(bucket), *next; entry; entry = next) {
        const struct asset *part = &entry->asset;
        next = LIST_NEXT(entry, in_bucket);
        if (lludp_uuid_equal(entry->id, added->id) &&
            covers(&added->asset, part->offset, part->offset + part->size - 1))
            evict(cache, entry);
    }
    shrink(cache, cache->limit_bytes - cost_of(added));
    atomic_fetch_add(&added->references, 1);
    LIST_INSERT_HEAD(bucket, added, in_bucket);
    TAILQ_INSERT_TAIL(&cache->by_use, added, by_use);
    cache->bytes += cost_of(added);
}

const struct asset *asset_cache_load(struct asset_cache *cache, struct db *db, lludp_uuid id,
                                     size_t first, size_t last, struct error *error)
{
    const struct asset *found = asset_cache_find(cache, id, first, last);
    if (found)
        return found;
    if (held_bytes >= ASSET_CACHE_HELD_MULTIPLE * cache->limit_bytes) {
        error_set_kind(error, ERROR_BUSY, "too many downloads are under way; try again");
        return NULL;
    }
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) {
        error_no_memory(error);
        return NULL;
    }
    if (!assets_load_part(db, id, first, last, &entry->asset, error)) {
        free(entry);
        return NULL;
    }
    entry->id = id;
    held_bytes += cost_of(entry);
    atomic_init(&entry->references, 1);
    if (cost_of(entry) <= cache->limit_bytes / LARGEST_SHARE) {
        pthread_mutex_lock(&cache->lock);
        insert(cache, entry);
        pthread_mutex_unlock(&cache->lock);
    }
    return &entry->asset;
}
