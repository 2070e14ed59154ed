/* Ids as keys. */
#pragma once

#include <string.h>

#include <lludp/types.h>

/* For tsearch() and qsort(), on anything that begins with an id. */
static inline int ids_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(lludp_uuid));
}
