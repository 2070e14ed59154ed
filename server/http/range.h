/* The Range header. Only a single byte range is honoured; HTTP lets a server ignore the rest. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RANGE_TEXT_SIZE = 72 }; /* "bytes FIRST-LAST/SIZE" */

struct range {
    enum { RANGE_NONE, RANGE_SPAN, RANGE_SUFFIX } kind;
    uint64_t first, last; /* both included; a suffix has its length in `last` */
};

/* Takes NULL. */
struct range range_parse(const char *header);

/* The part of `size` bytes that a span or suffix names. False if that is nothing. */
bool range_resolve(struct range range, size_t size, size_t *offset, size_t *length);
