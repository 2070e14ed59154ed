/* IPv4 addresses as text, and why one cannot be listened on. */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

/* Returned by value, so that `address_format(address).text` can be an argument. */
struct address_text {
    char text[sizeof "255.255.255.255:65535"];
};

struct address_text address_format(lludp_address address);
struct address_text address_format_ip(uint32_t ip);

/* Explains the errno of a failed bind. `protocol` is "TCP" or "UDP". Returns false. */
bool address_bind_error(const char *protocol, lludp_address address, int number,
                        struct error *error);
