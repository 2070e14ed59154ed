/* A bump allocator over one mapping, whose pages cost nothing until they are touched. */
#include "lib/sim/arena.h"

#include "support/testing.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/mman.h>

enum { ARENA_SIZE = 512 << 20, FORMAT_MAX = 512 };

/* Defined by the sanitizers, which replace the allocator that mallinfo2() describes. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

struct arena arena_open(void)
{
    void *start = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(start != MAP_FAILED);
    return (struct arena){.start = start};
}

void arena_close(struct arena arena)
{
    munmap(arena.start, ARENA_SIZE);
}

void *arena_take(struct arena *arena, size_t size)
{
    assert_true(size <= ARENA_SIZE - arena->used);
    void *taken = arena->start + arena->used;
    arena->used += (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return taken;
}

lludp_bytes arena_copy(struct arena *arena, lludp_bytes bytes)
{
    uint8_t *copy = arena_take(arena, bytes.size);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    return (lludp_bytes){copy, bytes.size};
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    char text[FORMAT_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return (const char *)arena_copy(arena, (lludp_bytes){(uint8_t *)text, strlen(text) + 1}).data;
}

/* glibc counts the freed blocks in a thread's cache as used. Full, it is always the same size. */
static void fill_thread_cache(void)
{
    enum { LARGEST = 1032, STEP = 16, BLOCKS_PER_SIZE = 16 };
    for (size_t size = LARGEST; size >= STEP; size -= STEP) {
        void *volatile blocks[BLOCKS_PER_SIZE];
        for (size_t i = 0; i < BLOCKS_PER_SIZE; i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < BLOCKS_PER_SIZE; i++)
            free(blocks[i]);
    }
}

size_t heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    fill_thread_cache();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
