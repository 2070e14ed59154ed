/* Bytes that grow as they are appended. Running out of memory sets `failed`, which stays set until
 * the buffer is cleared, so a caller checks once, at the end. All zeros is an empty buffer. */
#pragma once

#include <lludp/types.h>

struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

void buffer_free(struct buffer *buffer);
/* Keeps the room. */
void buffer_clear(struct buffer *buffer);

/* Adds `size` bytes for the caller to fill. NULL on failure. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
/* Without its NUL. */
void buffer_append_text(struct buffer *buffer, const char *text);

static inline lludp_bytes buffer_bytes(const struct buffer *buffer)
{
    return (lludp_bytes){buffer->data, buffer->size};
}
