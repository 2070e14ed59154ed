/* Bytes that grow as they are appended. */
#include "base/buffer.h"

#include <stdlib.h>

enum { MIN_CAPACITY = 256 };

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

static bool grow(struct buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 - buffer->size)
        return false;
    const size_t capacity = MIN_CAPACITY + buffer->size * 2 + extra;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
    const bool fits = buffer->data && size <= buffer->capacity - buffer->size;
    if (buffer->failed || (!fits && !grow(buffer, size))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *room = buffer_extend(buffer, size);
    if (room && size > 0)
        memcpy(room, data, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}
