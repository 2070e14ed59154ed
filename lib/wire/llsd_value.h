/* What the readers and writers of LLSD need of a value, beyond the public interface. */
#pragma once

#include <lludp/llsd.h>

/* A string or URI from text that has no NUL at its end, or binary. */
lludp_llsd *llsd_from_bytes(lludp_llsd_type type, lludp_bytes bytes);

/* False for NULL, and for a container that could not take a value. Children are not examined. */
bool llsd_is_complete(const lludp_llsd *value);

/* Frees a container, except for its last value, which it returns. It must have one. */
lludp_llsd *llsd_unwrap(lludp_llsd *container);
