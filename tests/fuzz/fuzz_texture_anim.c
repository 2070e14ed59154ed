#include "fuzzing.h"

#include <lludp/packed.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (lludp_texture_anim_is_valid((lludp_bytes){data, size}))
        REQUIRE(size == 0 || size == LLUDP_TEXTURE_ANIM_SIZE);
    return 0;
}
