#include "hex.h"

#include "support/testing.h"

#include <stdlib.h>

lludp_bytes hex(const char *digits)
{
    static uint8_t bytes[1024];
    size_t size = 0;
    for (digits += strspn(digits, " "); *digits; digits += 2 + strspn(digits + 2, " ")) {
        const char pair[] = {digits[0], digits[1], '\0'};
        assert_true(size < sizeof bytes && strspn(pair, "0123456789ABCDEF") == 2);
        bytes[size++] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return (lludp_bytes){bytes, size};
}

void assert_bytes_equal(lludp_bytes actual, lludp_bytes expected)
{
    assert_int_equal(actual.size, expected.size);
    if (actual.size > 0)
        assert_memory_equal(actual.data, expected.data, actual.size);
}
