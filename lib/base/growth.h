/* Copies public structs to and from a program, for which they may be shorter than they are now. */
#pragma once

#include "base/arithmetic.h"

/* What the source lacks is zero. */
static inline void copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
    if (to_size == LLUDP_LIBRARY_SIZE)
        to_size = from_size;
    const size_t shared = least(to_size, from_size);
    memcpy(to, from, shared);
    memset((uint8_t *)to + shared, 0, to_size - shared);
}
