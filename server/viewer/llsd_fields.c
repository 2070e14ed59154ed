#include "viewer/llsd_fields.h"

bool llsd_read_unsigned(const lludp_llsd *value, size_t size, uint64_t *number)
{
    if (lludp_llsd_type_of(value) == LLUDP_LLSD_INTEGER) {
        *number = (uint32_t)lludp_llsd_as_integer(value);
        return true;
    }
    const lludp_bytes bytes = lludp_llsd_as_binary(value);
    *number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        *number = *number << 8 | bytes.data[i];
    return bytes.size == size;
}

bool llsd_read_vector(const lludp_llsd *value, lludp_vec3 *vector)
{
    *vector = (lludp_vec3){(float)lludp_llsd_as_real(lludp_llsd_at(value, 0)),
                           (float)lludp_llsd_as_real(lludp_llsd_at(value, 1)),
                           (float)lludp_llsd_as_real(lludp_llsd_at(value, 2))};
    return lludp_llsd_type_of(value) == LLUDP_LLSD_ARRAY && lludp_llsd_count(value) == 3;
}
