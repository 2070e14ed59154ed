/* Finds prims by local id and by full id. The tables are never more than half full. */
#include "world/prim_index.h"

#include <sodium.h>
#include <stdlib.h>

#include "base/random.h"

enum { MIN_CAPACITY = 64 };

/* 2^64 divided by the golden ratio, which spreads consecutive numbers evenly. */
static const uint64_t FIBONACCI_FACTOR = 0x9E3779B97F4A7C15U;

_Static_assert(sizeof((struct prim_index){0}).secret == crypto_shorthash_KEYBYTES, "key size");

/* Where the search starts for a prim whose id of that kind is the same as `like`'s. */
static size_t home_slot(const struct prim_index *index, enum prim_key key, const struct prim *like)
{
    uint64_t hash = like->local_id * FIBONACCI_FACTOR;
    if (key == PRIM_KEY_ID)
        crypto_shorthash((unsigned char *)&hash, like->id.bytes, sizeof like->id, index->secret);
    return (size_t)((hash >> 32) * index->capacity >> 32);
}

/* The slot that holds such a prim, or the empty one where it would go. */
static struct prim **find_slot(const struct prim_index *index, enum prim_key key,
                               const struct prim *like)
{
    for (size_t i = home_slot(index, key, like);; i = (i + 1) & (index->capacity - 1)) {
        struct prim **slot = &index->slots[key][i];
        if (!*slot || (key == PRIM_KEY_ID ? lludp_uuid_equal((*slot)->id, like->id)
                                          : (*slot)->local_id == like->local_id))
            return slot;
    }
}

void prim_index_free(struct prim_index *index)
{
    for (enum prim_key key = 0; key < PRIM_KEY_COUNT; key++)
        free(index->slots[key]);
    *index = (struct prim_index){0};
}

bool prim_index_reserve(struct prim_index *index, size_t prim_count, struct error *error)
{
    if (prim_count * 2 <= index->capacity)
        return true;
    struct prim_index larger = {.capacity = MIN_CAPACITY};
    while (larger.capacity < prim_count * 2)
        larger.capacity *= 2;
    random_bytes(larger.secret, sizeof larger.secret);
    for (enum prim_key key = 0; key < PRIM_KEY_COUNT; key++) {
        larger.slots[key] = calloc(larger.capacity, sizeof(struct prim *));
        if (!larger.slots[key]) {
            prim_index_free(&larger);
            return error_no_memory(error);
        }
    }
    for (size_t i = 0; i < index->capacity; i++) {
        if (index->slots[PRIM_KEY_ID][i])
            prim_index_insert(&larger, index->slots[PRIM_KEY_ID][i]);
    }
    prim_index_free(index);
    *index = larger;
    return true;
}

bool prim_index_insert(struct prim_index *index, struct prim *prim)
{
    struct prim **by_local_id = find_slot(index, PRIM_KEY_LOCAL_ID, prim);
    struct prim **by_id = find_slot(index, PRIM_KEY_ID, prim);
    if (*by_local_id || *by_id)
        return false;
    *by_local_id = *by_id = prim;
    return true;
}

/* The prims that follow in the same run are placed again, so that no search ends at the gap. */
static void vacate(struct prim_index *index, enum prim_key key, const struct prim *prim)
{
    struct prim **const slots = index->slots[key];
    size_t i = (size_t)(find_slot(index, key, prim) - slots);
    slots[i] = NULL;
    while (i = (i + 1) & (index->capacity - 1), slots[i]) {
        struct prim *follower = slots[i];
        slots[i] = NULL;
        *find_slot(index, key, follower) = follower;
    }
}

void prim_index_remove(struct prim_index *index, const struct prim *prim)
{
    for (enum prim_key key = 0; key < PRIM_KEY_COUNT; key++)
        vacate(index, key, prim);
}

void prim_index_clear(struct prim_index *index)
{
    for (enum prim_key key = 0; key < PRIM_KEY_COUNT && index->capacity > 0; key++)
        memset(index->slots[key], 0, index->capacity * sizeof(struct prim *));
}

struct prim *prim_index_find_local_id(const struct prim_index *index, uint32_t local_id)
{
    const struct prim like = {.local_id = local_id};
    return index->capacity ? *find_slot(index, PRIM_KEY_LOCAL_ID, &like) : NULL;
}

struct prim *prim_index_find_id(const struct prim_index *index, lludp_uuid id)
{
    const struct prim like = {.id = id};
    return index->capacity ? *find_slot(index, PRIM_KEY_ID, &like) : NULL;
}
