/* Finds prims by local id and by full id. The tables are never more than half full. */
#include "world/prim_index.h"

#include <sodium.h>
#include <stdlib.h>

#include "base/random.h"

enum { MIN_CAPACITY = 64 };

/* With the hash at hand, neither a search nor growing need visit other prims, which in a large
 * region are seldom in the processor's cache. */
struct prim_slot {
    struct prim *prim; /* NULL if the slot is empty */
    uint32_t hash;
};

/* 2^64 divided by the golden ratio, which spreads consecutive numbers evenly. */
static const uint64_t FIBONACCI_FACTOR = 0x9E3779B97F4A7C15U;

_Static_assert(sizeof((struct prim_index){0}).secret == crypto_shorthash_KEYBYTES, "key size");

static uint32_t hash_of(const struct prim_index *index, enum prim_key key, const struct prim *prim)
{
    uint64_t hash = prim->local_id * FIBONACCI_FACTOR;
    if (key == PRIM_KEY_ID)
        crypto_shorthash((unsigned char *)&hash, prim->id.bytes, sizeof prim->id, index->secret);
    return (uint32_t)(hash >> 32);
}

static bool has_same_key(enum prim_key key, const struct prim *a, const struct prim *b)
{
    return key == PRIM_KEY_ID ? lludp_uuid_equal(a->id, b->id) : a->local_id == b->local_id;
}

/* The slot of the prim whose id of that kind is the same as `like`'s, or else the empty one where
 * it would go. */
static struct prim_slot *probe(const struct prim_index *index, enum prim_key key,
                               const struct prim *like, uint32_t hash)
{
    for (size_t i = (size_t)((uint64_t)hash * index->capacity >> 32);; i++) {
        struct prim_slot *slot = &index->slots[key][i & (index->capacity - 1)];
        if (!slot->prim || (slot->hash == hash && has_same_key(key, slot->prim, like)))
            return slot;
    }
}

static struct prim_slot *find_slot(const struct prim_index *index, enum prim_key key,
                                   const struct prim *like)
{
    return probe(index, key, like, hash_of(index, key, like));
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
    if (index->capacity == 0)
        random_bytes(index->secret, sizeof index->secret);
    struct prim_index larger = {.capacity = MIN_CAPACITY};
    memcpy(larger.secret, index->secret, sizeof larger.secret);
    while (larger.capacity < prim_count * 2)
        larger.capacity *= 2;
    for (enum prim_key key = 0; key < PRIM_KEY_COUNT; key++) {
        larger.slots[key] = calloc(larger.capacity, sizeof(struct prim_slot));
        if (!larger.slots[key]) {
            prim_index_free(&larger);
            return error_no_memory(error);
        }
        for (size_t i = 0; i < index->capacity; i++) {
            const struct prim_slot slot = index->slots[key][i];
            if (slot.prim)
                *probe(&larger, key, slot.prim, slot.hash) = slot;
        }
    }
    prim_index_free(index);
    *index = larger;
    return true;
}

bool prim_index_insert(struct prim_index *index, struct prim *prim)
{
    const uint32_t local_id_hash = hash_of(index, PRIM_KEY_LOCAL_ID, prim);
    const uint32_t id_hash = hash_of(index, PRIM_KEY_ID, prim);
    struct prim_slot *by_local_id = probe(index, PRIM_KEY_LOCAL_ID, prim, local_id_hash);
    struct prim_slot *by_id = probe(index, PRIM_KEY_ID, prim, id_hash);
    if (by_local_id->prim || by_id->prim)
        return false;
    *by_local_id = (struct prim_slot){prim, local_id_hash};
    *by_id = (struct prim_slot){prim, id_hash};
    return true;
}

/* The prims that follow in the same run are placed again, so that no search ends at the gap. */
static void vacate(struct prim_index *index, enum prim_key key, const struct prim *prim)
{
    struct prim_slot *const slots = index->slots[key];
    const size_t mask = index->capacity - 1;
    const size_t gap = (size_t)(find_slot(index, key, prim) - slots);
    slots[gap].prim = NULL;
    for (size_t i = (gap + 1) & mask; slots[i].prim; i = (i + 1) & mask) {
        const struct prim_slot follower = slots[i];
        slots[i].prim = NULL;
        *probe(index, key, follower.prim, follower.hash) = follower;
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
        memset(index->slots[key], 0, index->capacity * sizeof(struct prim_slot));
}

struct prim *prim_index_find_local_id(const struct prim_index *index, uint32_t local_id)
{
    const struct prim like = {.local_id = local_id};
    return index->capacity ? find_slot(index, PRIM_KEY_LOCAL_ID, &like)->prim : NULL;
}

struct prim *prim_index_find_id(const struct prim_index *index, lludp_uuid id)
{
    const struct prim like = {.id = id};
    return index->capacity ? find_slot(index, PRIM_KEY_ID, &like)->prim : NULL;
}
