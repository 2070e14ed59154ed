/* Small operations on users' UTF-8 text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include <lludp/types.h>

/* Without its NUL. */
static inline lludp_bytes text_bytes(const char *text)
{
    return (lludp_bytes){(const uint8_t *)text, strlen(text)};
}

/* Well-formed UTF-8 with no control character. */
bool text_is_printable(const char *text);

/* Makes it so, at the same length: control characters become spaces, and malformed bytes `?`.
 * Returns whether that changed it. */
bool text_make_printable(char *text);

/* How many bytes the first `character_count` characters take, or as many as there are. */
size_t text_prefix_size(const char *text, size_t character_count);

/* Copies as much well-formed UTF-8 as fits in `size` bytes with its NUL, never splitting a
 * character. Returns whether that was all of `text`. */
bool text_copy(char *out, size_t size, const char *text);

/* As text_copy, in lower case: the key under which names are compared. */
bool text_fold(char *out, size_t size, const char *text);

/* As text_copy, but control characters and malformed bytes become \xNN, so the result is one line
 * that is safe on a terminal. */
void text_escape(char *out, size_t size, const char *text);

/* Frees `*owned`, which may be NULL, and points it to a new copy of `length` bytes and a NUL. False
 * without memory, with nothing changed. */
bool text_replace(char **owned, const char *text, size_t length);
