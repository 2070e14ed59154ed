/* A hash table from 64-bit keys to numbers other than 0. All zeros is an empty one. */
#pragma once

#include <lludp/types.h>

struct id_map {
    struct id_map_entry *entries;
    uint32_t capacity; /* a power of two */
    uint32_t count;
};

/* Different ids may share a key. */
static inline uint64_t id_map_key_of(lludp_uuid id)
{
    uint64_t halves[2];
    memcpy(halves, id.bytes, sizeof halves);
    return halves[0] * 0x9E3779B97F4A7C15U + halves[1];
}

/* 0 if the key is absent. */
uint32_t id_map_get(const struct id_map *map, uint64_t key);

/* False without memory, which replacing a value never needs. */
bool id_map_set(struct id_map *map, uint64_t key, uint32_t value);

void id_map_remove(struct id_map *map, uint64_t key);
void id_map_free(struct id_map *map);
