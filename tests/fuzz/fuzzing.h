/* What every libFuzzer target needs. */
#pragma once

#include <lludp/bytes.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert(), this also holds in an optimised build. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), abort()))

static inline bool same_bytes(lludp_bytes a, lludp_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Mutation seldom keeps a document's outer tags paired, so targets also try their input inside
 * them. The caller frees the result's data. */
static inline lludp_bytes enclosed(const char *before, lludp_bytes middle, const char *after)
{
    size_t size = strlen(before) + middle.size + strlen(after);
    lludp_writer writer = lludp_writer_of(malloc(size), size);
    REQUIRE(writer.data);
    lludp_write_bytes(&writer, before, strlen(before));
    lludp_write_bytes(&writer, middle.data, middle.size);
    lludp_write_bytes(&writer, after, strlen(after));
    return lludp_written(&writer);
}
