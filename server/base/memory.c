/* The controls of glibc's allocator. */
#include "base/memory.h"

#include <malloc.h>

enum {
    HEAPS = 2,
    /* glibc's own starting value. Setting it stops glibc from raising it, and the threshold for
     * trimming with it, whenever a large block is freed. */
    MAP_THRESHOLD_BYTES = 128 * 1024,
};

void memory_share_heaps(void)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, HEAPS);
    mallopt(M_MMAP_THRESHOLD, MAP_THRESHOLD_BYTES);
#endif
}

void memory_return_unused(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
