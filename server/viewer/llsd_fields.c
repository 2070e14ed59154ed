#include "viewer/llsd_fields.h"

#include <endian.h>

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

lludp_llsd *llsd_of_u32(uint32_t number)
{
    const uint32_t big_endian = htobe32(number);
    return lludp_llsd_binary((lludp_bytes){(const uint8_t *)&big_endian, sizeof big_endian});
}

lludp_llsd *llsd_add_block(lludp_llsd *message, const char *name)
{
    return lludp_llsd_append(lludp_llsd_set(message, name, lludp_llsd_array()), lludp_llsd_map());
}
