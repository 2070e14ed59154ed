#include "fuzzing.h"

#include <lludp/packed.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { EXTENDED_MIN = 94, EXTENDED_MAX = 98 };
    if (lludp_particles_are_valid((lludp_bytes){data, size}))
        REQUIRE(size == 0 || size == LLUDP_LEGACY_PARTICLES_SIZE ||
                (size >= EXTENDED_MIN && size <= EXTENDED_MAX));
    return 0;
}
