/* Ids, numbers and secrets that nobody can guess. Thread-safe. */
#pragma once

#include <lludp/types.h>

/* Starts libsodium, which also picks its fastest code for this processor. The functions below do so
 * themselves; call it before using libsodium directly. */
void random_start(void);

/* Version 4, so never null. */
lludp_uuid random_uuid(void);

/* From 0 to bound - 1, all equally likely. */
uint32_t random_below(uint32_t bound);

void random_bytes(void *bytes, size_t size);

/* Fills `text` with size - 1 characters and a NUL. They are lower-case letters and digits that
 * cannot be mistaken for each other, safe in a URL, and worth 5 bits each. */
void random_token(char *text, size_t size);
