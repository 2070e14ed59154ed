/* Each proxy appends its own peer to X-Forwarded-For, and a client can put anything before that.
 * So the client is the last entry that is not itself a trusted proxy. */
#include "http/origin.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <strings.h>

/* 240.0.0.0/4 is reserved, so it can stand for clients that have no IPv4 address. */
static const uint32_t STAND_IN_NETWORK = 0xF0000000;

/* What proxies add, and clients do not. */
static const char *const PROXY_HEADER_PREFIXES[] = {"X-Forwarded-", "Forwarded", "X-Real-IP",
                                                    "Via"};

struct reading {
    const struct network_list *trusted; /* NULL if the headers are not to be believed */
    struct origin origin;
    bool has_client;
};

lludp_address origin_socket_peer(struct MHD_Connection *source)
{
    struct sockaddr_in address;
    memcpy(&address,
           MHD_get_connection_info(source, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
           sizeof address);
    return (lludp_address){ntohl(address.sin_addr.s_addr), ntohs(address.sin_port)};
}

/* An IPv6 client owns a whole /64, which therefore gets one stand-in. */
static uint32_t ip_of_ipv6(const struct in6_addr *address)
{
    uint32_t words[4];
    memcpy(words, address, sizeof words);
    if (IN6_IS_ADDR_V4MAPPED(address))
        return ntohl(words[3]);
    const uint64_t network = (uint64_t)ntohl(words[0]) << 32 | ntohl(words[1]);
    return STAND_IN_NETWORK | (uint32_t)(network * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

/* Some proxies add the port, and then put an IPv6 address in brackets. */
static uint32_t ip_of_entry(const char *entry, size_t length)
{
    char text[INET6_ADDRSTRLEN + sizeof "[]:65535"] = "";
    if (length < sizeof text)
        memcpy(text, entry, length);
    text[strcspn(text, "]")] = '\0';
    struct in6_addr ipv6;
    if (inet_pton(AF_INET6, text + (*text == '['), &ipv6) == 1)
        return ip_of_ipv6(&ipv6);
    text[strcspn(text, ":")] = '\0';
    struct in_addr ipv4;
    return inet_pton(AF_INET, text, &ipv4) == 1 ? ntohl(ipv4.s_addr) : STAND_IN_NETWORK;
}

static void read_clients(struct reading *reading, const char *list)
{
    static const char SEPARATORS[] = ", \t";
    while (*(list += strspn(list, SEPARATORS))) {
        const size_t length = strcspn(list, SEPARATORS);
        const uint32_t ip = ip_of_entry(list, length);
        if (!reading->has_client || !network_list_contains(reading->trusted, ip))
            reading->origin.peer = (lludp_address){.ip = ip};
        reading->has_client = true;
        list += length;
    }
}

static enum MHD_Result read_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct reading *reading = context;
    for (size_t i = 0; i < sizeof PROXY_HEADER_PREFIXES / sizeof *PROXY_HEADER_PREFIXES; i++) {
        if (strncasecmp(name, PROXY_HEADER_PREFIXES[i], strlen(PROXY_HEADER_PREFIXES[i])) == 0)
            reading->origin.is_proxied = true;
    }
    if (!reading->trusted || !value)
        return MHD_YES;
    if (strcasecmp(name, "X-Forwarded-For") == 0)
        read_clients(reading, value);
    else if (strcasecmp(name, "X-Forwarded-Proto") == 0)
        reading->origin.is_secure = strncasecmp(value, "https", strlen("https")) == 0;
    return MHD_YES;
}

/* Otherwise the request was passed on, or a page from elsewhere had a browser here make it. */
static bool names_this_machine(const char *host)
{
    const size_t length = host ? strcspn(host, ":") : 0;
    return host &&
           ((length == strlen("localhost") && strncasecmp(host, "localhost", length) == 0) ||
            address_is_loopback(ip_of_entry(host, length)));
}

struct origin origin_of(struct MHD_Connection *source, const char *version,
                        const struct proxies *proxies)
{
    const lludp_address peer = origin_socket_peer(source);
    const bool is_trusted = network_list_contains(&proxies->trusted, peer.ip);
    struct reading reading = {.trusted = is_trusted ? &proxies->trusted : NULL,
                              .origin.peer = peer};
    reading.origin.is_secure =
        MHD_get_connection_info(source, MHD_CONNECTION_INFO_GNUTLS_SESSION) != NULL;
    MHD_get_connection_values(source, MHD_HEADER_KIND, read_header, &reading);
    /* Unless told otherwise, nginx adds no header and rewrites Host, but speaks HTTP/1.0. */
    reading.origin.is_local =
        address_is_loopback(peer.ip) && !is_trusted && !proxies->may_exist &&
        !reading.origin.is_proxied && strcmp(version, MHD_HTTP_VERSION_1_0) != 0 &&
        names_this_machine(MHD_lookup_connection_value(source, MHD_HEADER_KIND, "Host"));
    return reading.origin;
}
