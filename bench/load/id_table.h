/* From an entity's local id to its place in an array. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ID_ABSENT = -1 };

struct id_table {
    struct id_slot {
        uint32_t id; /* 0 marks a free slot; no entity has it */
        int32_t index;
    } * slots;
    unsigned bits;
    uint32_t count, limit;
};

void id_table_init(struct id_table *table, uint32_t limit);
void id_table_free(struct id_table *table);

int32_t id_table_find(const struct id_table *table, uint32_t id);

/* For an id that is absent. False when the table holds its limit, or the id is 0. */
bool id_table_add(struct id_table *table, uint32_t id, int32_t index);
