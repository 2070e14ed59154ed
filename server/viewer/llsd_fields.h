/* The forms of their own in which viewers write and read some values in LLSD. A reader is false if
 * the value has another form or is missing. */
#pragma once

#include <lludp/llsd.h>

/* Big-endian binary of `size` bytes, at most 8. An integer will do too. */
bool llsd_read_unsigned(const lludp_llsd *value, size_t size, uint64_t *number);

/* An array of three numbers, which need not be finite. */
bool llsd_read_vector(const lludp_llsd *value, lludp_vec3 *vector);

/* For a message that travels as an event: one of its U32 fields, and a block that occurs once. */
lludp_llsd *llsd_of_u32(uint32_t number);
lludp_llsd *llsd_add_block(lludp_llsd *message, const char *name);
