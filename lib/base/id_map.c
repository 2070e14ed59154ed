/* Open addressing with linear probing, at most half full. */
#include "base/id_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct id_map_entry {
    uint64_t key;
    uint32_t value;
};

/* Viewers choose some keys, and could choose them all to collide. The table's address, which they
 * cannot know, is the seed. */
static uint32_t home_of(const struct id_map *map, uint64_t key)
{
    key = (key ^ (uintptr_t)map->entries) * 0xBF58476D1CE4E5B9U;
    key ^= key >> 32;
    return (uint32_t)((key * 0x9E3779B97F4A7C15U) >> 32) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it would go. */
static struct id_map_entry *entry_for(const struct id_map *map, uint64_t key)
{
    uint32_t index = home_of(map, key);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static bool grow(struct id_map *map)
{
    struct id_map grown = {.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY,
                           .count = map->count};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value)
            *entry_for(&grown, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = grown;
    return true;
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? entry_for(map, key)->value : 0;
}

bool id_map_set(struct id_map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2 && !id_map_get(map, key) && !grow(map))
        return false;
    struct id_map_entry *entry = entry_for(map, key);
    map->count += entry->value == 0;
    *entry = (struct id_map_entry){key, value};
    return true;
}

void id_map_remove(struct id_map *map, uint64_t key)
{
    if (!id_map_get(map, key))
        return;
    if (--map->count == 0) {
        id_map_free(map);
        return;
    }
    /* Later entries of the run move back, so that no search stops short at the hole. */
    uint32_t mask = map->capacity - 1;
    uint32_t hole = (uint32_t)(entry_for(map, key) - map->entries);
    for (uint32_t next = (hole + 1) & mask; map->entries[next].value; next = (next + 1) & mask) {
        uint32_t displacement = (next - home_of(map, map->entries[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole].value = 0;
}

void id_map_free(struct id_map *map)
{
    free(map->entries);
    *map = (struct id_map){0};
}
