/* Every entry is in its bucket and on one of the two lists. Only settled ones are evicted. */
#include "world/solid_cache.h"

#include <sodium.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/random.h"

enum {
    SHAPE_BYTES = offsetof(lludp_shape, path_skew) + 1, /* without its padding */
    HULL_TRIANGLES = 4000,                              /* that take as long to make as a hull */
};

_Static_assert(SOLID_CACHE_KEY_BYTES == crypto_shorthash_KEYBYTES, "the key must fit the hash");

/* A recipe that can be hashed and compared as bytes. */
struct key {
    uint8_t shape[SHAPE_BYTES];
    lludp_uuid asset_id;
    uint8_t sculpt_type, is_convex;
};

struct cached_solid {
    SLIST_ENTRY(cached_solid) in_bucket;
    TAILQ_ENTRY(cached_solid) in_list;
    struct key key;
    struct solid *solid;
    bool is_settled;
    bool has_failed; /* it stays unknown while it is tried again */
    uint64_t settled_ms;
};

void solid_cache_init(struct solid_cache *cache)
{
    *cache = (struct solid_cache){.triangles_left = INT64_MAX};
    random_bytes(cache->hash_key, sizeof cache->hash_key);
    TAILQ_INIT(&cache->settled);
    TAILQ_INIT(&cache->wanted);
}

void solid_cache_free(struct solid_cache *cache)
{
    for (size_t i = 0; i < SOLID_CACHE_BUCKETS; i++) {
        while (!SLIST_EMPTY(&cache->buckets[i])) {
            struct cached_solid *entry = SLIST_FIRST(&cache->buckets[i]);
            SLIST_REMOVE_HEAD(&cache->buckets[i], in_bucket);
            solid_destroy(entry->solid);
            free(entry);
        }
    }
}

static struct key key_of(const struct recipe *recipe)
{
    struct key key = {{0}, recipe->asset_id, recipe->sculpt_type, recipe->is_convex};
    memcpy(key.shape, &recipe->shape, sizeof key.shape);
    return key;
}

static struct solid_bucket *bucket_of(struct solid_cache *cache, const struct key *key)
{
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)key, sizeof *key, cache->hash_key);
    return &cache->buckets[hash % SOLID_CACHE_BUCKETS];
}

static struct cached_solid *find(struct solid_cache *cache, const struct key *key)
{
    struct cached_solid *entry = SLIST_FIRST(bucket_of(cache, key));
    while (entry && memcmp(&entry->key, key, sizeof *key) != 0)
        entry = SLIST_NEXT(entry, in_bucket);
    return entry;
}

static size_t bytes_of(const struct cached_solid *entry)
{
    return sizeof *entry + (entry->solid ? solid_size_bytes(entry->solid) : 0);
}

static void unsettle(struct solid_cache *cache, struct cached_solid *entry)
{
    TAILQ_REMOVE(&cache->settled, entry, in_list);
    entry->is_settled = false;
    cache->settled_count--;
    cache->settled_bytes -= bytes_of(entry);
}

static void settle(struct solid_cache *cache, struct cached_solid *entry, struct solid *solid)
{
    entry->solid = solid;
    entry->is_settled = true;
    entry->has_failed = !solid;
    entry->settled_ms = cache->now_ms;
    TAILQ_INSERT_TAIL(&cache->settled, entry, in_list);
    cache->settled_count++;
    cache->settled_bytes += bytes_of(entry);

    struct cached_solid *next = TAILQ_FIRST(&cache->settled);
    while (next != entry && (cache->settled_count > SOLID_CACHE_MAX_ENTRIES ||
                             cache->settled_bytes > SOLID_CACHE_MAX_BYTES)) {
        struct cached_solid *oldest = next;
        next = TAILQ_NEXT(oldest, in_list);
        unsettle(cache, oldest);
        SLIST_REMOVE(bucket_of(cache, &oldest->key), oldest, cached_solid, in_bucket);
        solid_destroy(oldest->solid);
        free(oldest);
    }
}

static void want(struct solid_cache *cache, struct cached_solid *entry)
{
    TAILQ_INSERT_TAIL(&cache->wanted, entry, in_list);
    cache->wanted_count++;
}

/* NULL if there is no room. */
static struct cached_solid *add(struct solid_cache *cache, const struct recipe *recipe)
{
    const bool is_made_here = recipe->sculpt_type == 0 && cache->triangles_left > 0;
    struct cached_solid *entry = is_made_here || cache->wanted_count < SOLID_CACHE_MAX_WANTED
                                     ? calloc(1, sizeof *entry)
                                     : NULL;
    if (!entry)
        return NULL;
    entry->key = key_of(recipe);
    SLIST_INSERT_HEAD(bucket_of(cache, &entry->key), entry, in_bucket);
    if (!is_made_here) {
        want(cache, entry);
        return entry;
    }
    settle(cache, entry, recipe_extrude(recipe));
    cache->triangles_left -= entry->solid ? entry->solid->triangle_count : 0;
    cache->triangles_left -= recipe->is_convex || !entry->solid ? HULL_TRIANGLES : 0;
    return entry;
}

static void use(struct solid_cache *cache, struct cached_solid *entry)
{
    if (entry->has_failed && cache->now_ms - entry->settled_ms >= SOLID_CACHE_RETRY_MS &&
        cache->wanted_count < SOLID_CACHE_MAX_WANTED) {
        unsettle(cache, entry);
        want(cache, entry);
        return;
    }
    TAILQ_REMOVE(&cache->settled, entry, in_list);
    TAILQ_INSERT_TAIL(&cache->settled, entry, in_list);
}

enum solidity solid_cache_get(struct solid_cache *cache, const struct recipe *recipe,
                              struct solid **solid)
{
    const struct key key = key_of(recipe);
    struct cached_solid *entry = find(cache, &key);
    if (!entry)
        entry = add(cache, recipe);
    else if (entry->is_settled)
        use(cache, entry);
    if (!entry || !entry->solid)
        return entry && entry->has_failed ? SOLIDITY_UNKNOWN : SOLIDITY_AWAITED;
    *solid = entry->solid;
    return SOLIDITY_SOLID;
}

void solid_cache_begin_turn(struct solid_cache *cache, uint64_t now_ms)
{
    cache->triangles_left = SOLID_CACHE_TURN_TRIANGLES;
    cache->now_ms = now_ms;
}

size_t solid_cache_list_wanted(const struct solid_cache *cache, struct recipe *recipes,
                               size_t capacity)
{
    size_t count = 0;
    for (const struct cached_solid *entry = TAILQ_FIRST(&cache->wanted); entry && count < capacity;
         entry = TAILQ_NEXT(entry, in_list)) {
        const struct key *key = &entry->key;
        recipes[count] = (struct recipe){{0}, key->asset_id, key->sculpt_type, key->is_convex};
        memcpy(&recipes[count++].shape, key->shape, sizeof key->shape);
    }
    return count;
}

void solid_cache_deliver(struct solid_cache *cache, const struct recipe *recipe,
                         struct solid *solid)
{
    const struct key key = key_of(recipe);
    struct cached_solid *entry = find(cache, &key);
    if (!entry || entry->is_settled) {
        solid_destroy(solid);
        return;
    }
    TAILQ_REMOVE(&cache->wanted, entry, in_list);
    cache->wanted_count--;
    settle(cache, entry, solid);
}
