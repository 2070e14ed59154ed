/* Entries lie inside their field, and a valid field is nothing but its entries. */
#include "fuzzing.h"

#include <lludp/packed.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { ENTRY_HEADER_SIZE = 6 };
    lludp_bytes field = {data, size};
    size_t covered = size > 0;
    lludp_extra_params params = lludp_extra_params_of(field);
    for (lludp_extra_param param; lludp_extra_params_next(&params, &param);) {
        REQUIRE(param.data.size == 0 || param.data.data == data + covered + ENTRY_HEADER_SIZE);
        covered += ENTRY_HEADER_SIZE + param.data.size;
    }
    REQUIRE(lludp_extra_params_are_valid(field) ? covered == size : covered <= size);
    return 0;
}
