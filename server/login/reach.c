#include "login/reach.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

enum { RESOLVE_INTERVAL_MS = 60000, DISCARD_PORT = 9 };

static bool resolve(struct public_host *host, struct error *error)
{
    const struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host->name, NULL, &hints, &found);
    if (failure)
        return error_set(error, "the public host %s has no IPv4 address (%s); check --public-host",
                         host->name, gai_strerror(failure));
    struct sockaddr_in address;
    memcpy(&address, found->ai_addr, sizeof address);
    freeaddrinfo(found);
    if (address.sin_addr.s_addr == htonl(INADDR_ANY))
        return error_set(error, "nobody can connect to the public host %s; check --public-host",
                         host->name);
    host->ip = ntohl(address.sin_addr.s_addr);
    return true;
}

bool public_host_init(struct public_host *host, const char *name, struct error *error)
{
    *host = (struct public_host){.resolved_ms = clock_now_ms()};
    if (!name || !*name)
        return true;
    if (!text_fold(host->name, sizeof host->name, name) ||
        host->name[strspn(host->name, "abcdefghijklmnopqrstuvwxyz0123456789.-_")] != '\0')
        return error_set(error,
                         "the public host %s is not a name or IPv4 address; pass it with no "
                         "http:// and no port, as in --public-host grid.example.org",
                         name);
    return resolve(host, error);
}

uint32_t public_host_refresh(struct public_host *host, lludp_time_ms now_ms)
{
    struct error error;
    lludp_time_ms resolved_ms = host->resolved_ms;
    if (now_ms > resolved_ms + RESOLVE_INTERVAL_MS &&
        atomic_compare_exchange_strong(&host->resolved_ms, &resolved_ms, now_ms) &&
        !resolve(host, &error))
        log_warning("%s; still using %s", error.text, address_format_ip(host->ip).text);
    return host->ip;
}

/* A nearby peer is really far away if it asked for the public name, or for an address other than
 * the one it arrived at: then a router, a container's port mapping or a tunnel lies between. */
static bool came_from_outside(const struct public_host *host, const struct approach *approach)
{
    if (!address_is_private(approach->peer.ip) || approach->is_proxied)
        return true;
    char asked[PUBLIC_HOST_SIZE];
    text_fold(asked, sizeof asked, approach->host_header ? approach->host_header : "");
    asked[strcspn(asked, ":")] = '\0';
    if (strcmp(asked, host->name) == 0)
        return true;
    struct in_addr address = {htonl(INADDR_LOOPBACK)};
    bool is_address = strcmp(asked, "localhost") == 0 || inet_pton(AF_INET, asked, &address) == 1;
    return is_address && ntohl(address.s_addr) != approach->local.ip;
}

struct reach reach_by(const struct public_host *host, bool is_public, bool is_secure,
                      lludp_address local)
{
    const struct url_rules *urls = &host->urls;
    struct reach reach = {.is_public = is_public && host->name[0]};
    reach.ip = reach.is_public ? host->ip : local.ip;
    is_secure = urls->https_port && (is_secure || (reach.is_public && urls->requires_https));
    const struct address_text local_text = address_format_ip(local.ip);
    if (reach.is_public && urls->public_url)
        text_copy(reach.base_url, sizeof reach.base_url, urls->public_url);
    else
        snprintf(reach.base_url, sizeof reach.base_url, "%s://%s:%u", is_secure ? "https" : "http",
                 reach.is_public ? host->name : local_text.text,
                 is_secure ? urls->https_port : local.port);
    return reach;
}

/* Where HTTPS is required, neighbours too need the name that the certificate is for. */
struct reach reach_choose(const struct public_host *host, const struct approach *approach)
{
    const bool must_use_name = host->urls.requires_https && !approach->is_local;
    return reach_by(host, must_use_name || came_from_outside(host, approach), approach->is_secure,
                    approach->local);
}

/* Connecting a UDP socket chooses a route, and sends nothing. */
bool reach_find_local_ip(uint32_t peer_ip, uint32_t *local_ip)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(DISCARD_PORT), .sin_addr.s_addr = htonl(peer_ip)};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    const bool has_route = connect(probe, (struct sockaddr *)&address, size) == 0 &&
                           getsockname(probe, (struct sockaddr *)&address, &size) == 0;
    close(probe);
    *local_ip = ntohl(address.sin_addr.s_addr);
    return has_route;
}
