#include "load/id_table.h"

#include "load/measure.h"

#include <stdlib.h>

void id_table_init(struct id_table *table, uint32_t limit)
{
    *table = (struct id_table){.bits = 1, .limit = limit};
    while (1U << table->bits <= 2 * limit)
        table->bits++;
    table->slots = allocate((size_t)1 << table->bits, sizeof *table->slots);
}

void id_table_free(struct id_table *table)
{
    free(table->slots);
}

static struct id_slot *slot_of(const struct id_table *table, uint32_t id)
{
    const uint32_t golden_ratio = 0x9E3779B9, mask = (1U << table->bits) - 1;
    uint32_t at = id * golden_ratio >> (32 - table->bits);
    while (table->slots[at].id && table->slots[at].id != id)
        at = (at + 1) & mask;
    return &table->slots[at];
}

int32_t id_table_find(const struct id_table *table, uint32_t id)
{
    const struct id_slot *slot = slot_of(table, id);
    return slot->id ? slot->index : ID_ABSENT;
}

bool id_table_add(struct id_table *table, uint32_t id, int32_t index)
{
    if (id == 0 || table->count == table->limit)
        return false;
    *slot_of(table, id) = (struct id_slot){id, index};
    table->count++;
    return true;
}
