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

static inline bool address_is_loopback(uint32_t ip)
{
    return ip >> 24 == 127;
}

/* Whether the internet does not route it. */
bool address_is_private(uint32_t ip);

enum { NETWORK_LIST_CAPACITY = 32 };

/* All zeros is empty. */
struct network_list {
    size_t count;
    struct network {
        uint32_t ip;
        unsigned prefix_bits; /* 1 to 32 */
    } networks[NETWORK_LIST_CAPACITY];
};

bool network_list_contains(const struct network_list *list, uint32_t ip);

/* Explains the errno of a failed bind. `protocol` is "TCP" or "UDP". Returns false. */
bool address_bind_error(const char *protocol, lludp_address address, int number,
                        struct error *error);

/* `type` is SOCK_STREAM or SOCK_DGRAM. 0 if the address can be listened on, or else the errno. */
int address_try_port(lludp_address address, int type);
