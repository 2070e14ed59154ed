/* An entry that parses is written within the size limit, and parses to the same again. */
#include "fuzzing.h"

#include <lludp/packed.h>

static lludp_bytes written(const lludp_texture_entry *entry, uint8_t *buffer)
{
    lludp_writer writer = lludp_writer_of(buffer, LLUDP_TEXTURE_ENTRY_MAX);
    lludp_write_texture_entry(&writer, entry, LLUDP_FACES_MAX);
    REQUIRE(!writer.failed);
    return lludp_written(&writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lludp_texture_entry entry;
    if (lludp_texture_entry_parse((lludp_bytes){data, size}, &entry) != LLUDP_OK)
        return 0;
    uint8_t buffers[2][LLUDP_TEXTURE_ENTRY_MAX];
    lludp_bytes first = written(&entry, buffers[0]);
    REQUIRE(lludp_texture_entry_parse(first, &entry) == LLUDP_OK);
    REQUIRE(same_bytes(first, written(&entry, buffers[1])));
    return 0;
}
