/* Values that viewers write in LLSD in a form of their own. Each is false if the value has another
 * form or is missing. */
#pragma once

#include <lludp/llsd.h>

/* Big-endian binary of `size` bytes, at most 8. An integer will do too. */
bool llsd_read_unsigned(const lludp_llsd *value, size_t size, uint64_t *number);

/* An array of three numbers, which need not be finite. */
bool llsd_read_vector(const lludp_llsd *value, lludp_vec3 *vector);
