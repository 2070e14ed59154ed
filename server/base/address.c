/* Addresses in messages. */
#include "base/address.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

struct address_text address_format(lludp_address address)
{
    struct address_text formatted;
    snprintf(formatted.text, sizeof formatted.text, "%u.%u.%u.%u:%u", address.ip >> 24,
             address.ip >> 16 & 0xFF, address.ip >> 8 & 0xFF, address.ip & 0xFF, address.port);
    return formatted;
}

struct address_text address_format_ip(uint32_t ip)
{
    struct address_text formatted = address_format((lludp_address){.ip = ip});
    formatted.text[strcspn(formatted.text, ":")] = '\0';
    return formatted;
}

bool network_list_contains(const struct network_list *list, uint32_t ip)
{
    for (size_t i = 0; i < list->count; i++) {
        if ((ip ^ list->networks[i].ip) >> (32 - list->networks[i].prefix_bits) == 0)
            return true;
    }
    return false;
}

bool address_bind_error(const char *protocol, lludp_address address, int number,
                        struct error *error)
{
    if (number == EADDRINUSE) {
        lludp_address next = {address.ip, (uint16_t)(address.port % UINT16_MAX + 1)};
        return error_set(error, "%s port %u is in use; stop the other server or pass --listen %s",
                         protocol, address.port, address_format(next).text);
    }
    return error_set(error,
                     "cannot listen for %s on %s: %s; pass --listen with an address of this "
                     "machine and a port above 1023",
                     protocol, address_format(address).text, strerror(number));
}

bool address_is_private(uint32_t ip)
{
    static const struct network_list PRIVATE = {
        6,
        {
            {0x7F000000, 8},  /* loopback */
            {0x0A000000, 8},  /* 10.0.0.0 */
            {0xAC100000, 12}, /* 172.16.0.0 */
            {0xC0A80000, 16}, /* 192.168.0.0 */
            {0xA9FE0000, 16}, /* link-local */
            {0x64400000, 10}, /* 100.64.0.0, common in private overlay networks */
        }};
    return network_list_contains(&PRIVATE, ip);
}

int address_try_port(lludp_address address, int type)
{
    const struct sockaddr_in name = {
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.ip)}};
    const int reuse = type == SOCK_STREAM; /* the last server's connections may linger */
    const int descriptor = socket(AF_INET, type, 0);
    const bool is_free =
        descriptor >= 0 &&
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        bind(descriptor, (const struct sockaddr *)&name, sizeof name) == 0;
    const int failure = is_free ? 0 : errno;
    if (descriptor >= 0)
        close(descriptor);
    return failure;
}
