/* A first-in, first-out queue of numbers that grows as needed. All zeros is an empty one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ring {
    uint32_t *values;
    uint32_t capacity; /* a power of two */
    uint32_t first;
    uint32_t count;
};

bool ring_grow(struct ring *ring);
void ring_free(struct ring *ring);

/* Gives back the memory that a burst took, once the ring is empty. */
void ring_trim(struct ring *ring);

/* False without memory. */
static inline bool ring_push(struct ring *ring, uint32_t value)
{
    if (ring->count == ring->capacity && !ring_grow(ring))
        return false;
    ring->values[(ring->first + ring->count++) & (ring->capacity - 1)] = value;
    return true;
}

static inline uint32_t ring_at(const struct ring *ring, uint32_t index)
{
    return ring->values[(ring->first + index) & (ring->capacity - 1)];
}

static inline uint32_t ring_pop(struct ring *ring)
{
    uint32_t value = ring->values[ring->first];
    ring->first = (ring->first + 1) & (ring->capacity - 1);
    ring->count--;
    return value;
}
