/* Bytes written as hex digits, for examples. */
#pragma once

#include <lludp/types.h>

/* Spaces are ignored. The result lasts until the next call. */
lludp_bytes hex(const char *digits);

void assert_bytes_equal(lludp_bytes actual, lludp_bytes expected);
