/* Sequence numbers. Viewers wrap them at 2^24, so only that many bits are ever compared. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SEQUENCE_MASK = (1 << 24) - 1 };

/* How far `later` is ahead of `earlier`, going forward through the wrap. */
static inline uint32_t sequence_lead(uint32_t later, uint32_t earlier)
{
    return (later - earlier) & SEQUENCE_MASK;
}

static inline bool sequence_is_after(uint32_t sequence, uint32_t other)
{
    uint32_t lead = sequence_lead(sequence, other);
    return lead != 0 && lead <= SEQUENCE_MASK / 2;
}
