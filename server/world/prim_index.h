/* Finds prims by local id and by full id: two hash tables with linear probing. */
#pragma once

#include "world/prim.h"

enum prim_key { PRIM_KEY_LOCAL_ID, PRIM_KEY_ID, PRIM_KEY_COUNT };

/* All zeros is an empty index. */
struct prim_index {
    struct prim_slot *slots[PRIM_KEY_COUNT];
    size_t capacity;    /* a power of two */
    uint8_t secret[16]; /* archives choose ids, but cannot choose ids that collide */
};

void prim_index_free(struct prim_index *index);

/* Makes room for that many prims in all. */
bool prim_index_reserve(struct prim_index *index, size_t prim_count, struct error *error);

/* Needs room. False, with nothing changed, if either of the prim's ids is in use. */
bool prim_index_insert(struct prim_index *index, struct prim *prim);
void prim_index_remove(struct prim_index *index, const struct prim *prim);
/* Keeps the room. */
void prim_index_clear(struct prim_index *index);

struct prim *prim_index_find_local_id(const struct prim_index *index, uint32_t local_id);
struct prim *prim_index_find_id(const struct prim_index *index, lludp_uuid id);
