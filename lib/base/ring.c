#include "base/ring.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16, KEPT_CAPACITY = 256 };

bool ring_grow(struct ring *ring)
{
    uint32_t capacity = ring->capacity ? ring->capacity * 2 : FIRST_CAPACITY;
    uint32_t *values = malloc(capacity * sizeof *values);
    if (!values)
        return false;
    for (uint32_t i = 0; i < ring->count; i++)
        values[i] = ring_at(ring, i);
    free(ring->values);
    *ring = (struct ring){.values = values, .capacity = capacity, .count = ring->count};
    return true;
}

void ring_free(struct ring *ring)
{
    free(ring->values);
    *ring = (struct ring){0};
}

void ring_trim(struct ring *ring)
{
    if (ring->count == 0 && ring->capacity > KEPT_CAPACITY)
        ring_free(ring);
}
