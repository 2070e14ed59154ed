/* The simulation's own memory. It is mapped, not taken from the heap, so that whatever the heap
 * holds during a test is the library's. */
#pragma once

#include <lludp/types.h>

struct arena {
    uint8_t *start;
    size_t used;
};

struct arena arena_open(void);
void arena_close(struct arena arena);

/* Zeros, which last until the arena is closed. */
void *arena_take(struct arena *arena, size_t size);
lludp_bytes arena_copy(struct arena *arena, lludp_bytes bytes);
const char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What the whole process has allocated and not freed. */
size_t heap_bytes(void);
