/* The solids that a world's prims have needed lately. The least recently used make room.
 *
 * A parametric one is made on the spot, while the turn's ration lasts. Any other goes on a list of
 * wanted recipes, which the world's owner works off elsewhere. */
#pragma once

#include <sys/queue.h>

#include "geometry/recipe.h"

enum {
    SOLID_CACHE_MAX_BYTES = 64 << 20,
    SOLID_CACHE_MAX_ENTRIES = 32768,
    SOLID_CACHE_MAX_WANTED = 4096, /* past this a solid is awaited, and asked for again later */
    SOLID_CACHE_TURN_TRIANGLES = 20000,
    SOLID_CACHE_RETRY_MS = 60000, /* after which one that could not be made is wanted again */
    SOLID_CACHE_BUCKETS = 4096,
    SOLID_CACHE_KEY_BYTES = 16,
};

enum solidity {
    SOLIDITY_NONE, /* phantom, flexible, a tree or grass, or the physics shape type "none" */
    SOLIDITY_SOLID,
    SOLIDITY_AWAITED, /* its shape is on the way; ask again at the next step */
    SOLIDITY_UNKNOWN, /* its asset is missing or unusable */
};

TAILQ_HEAD(cached_solids, cached_solid);

struct solid_cache {
    SLIST_HEAD(solid_bucket, cached_solid) buckets[SOLID_CACHE_BUCKETS];
    uint8_t hash_key[SOLID_CACHE_KEY_BYTES];
    struct cached_solids settled; /* the least recently used first */
    struct cached_solids wanted;  /* the oldest first */
    size_t settled_count, settled_bytes;
    size_t wanted_count;
    int64_t triangles_left;
    uint64_t now_ms;
};

void solid_cache_init(struct solid_cache *cache);
void solid_cache_free(struct solid_cache *cache);

/* Sets `solid` only if the result is SOLIDITY_SOLID. It lasts until the next call. */
enum solidity solid_cache_get(struct solid_cache *cache, const struct recipe *recipe,
                              struct solid **solid);

/* Renews the ration. Until the first call there is no limit. */
void solid_cache_begin_turn(struct solid_cache *cache, uint64_t now_ms);

/* Gives the count of the recipes that have been wanted longest. They stay so until delivered. */
size_t solid_cache_list_wanted(const struct solid_cache *cache, struct recipe *recipes,
                               size_t capacity);
/* Takes `solid`, which is NULL if it could not be made. */
void solid_cache_deliver(struct solid_cache *cache, const struct recipe *recipe,
                         struct solid *solid);
