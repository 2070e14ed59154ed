#include "host/roster.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/address.h"
#include "base/log.h"

enum {
    MAX_DESCRIPTORS = 1 << 20,
    SPARE_DESCRIPTORS = 128,    /* for all but regions and HTTP connections */
    DESCRIPTORS_PER_REGION = 5, /* its socket, and its loop's four */
    /* However many regions it has, a server makes room for no more, unless one region needs it. */
    AGENTS_PER_SERVER = 10000,
};

void roster_init(struct roster *roster, struct grid *grid, const struct host_config *config)
{
    *roster = (struct roster){.grid = grid, .config = config, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&roster->tenants);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {MIN(limit.rlim_max, MAX_DESCRIPTORS), limit.rlim_max};
    if (limit.rlim_cur < raised.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    roster->descriptor_limit = (unsigned)MIN(limit.rlim_cur, MAX_DESCRIPTORS);
}

/* HTTP gets what the regions' people may need, of the descriptors that the regions leave. */
static void share_descriptors(struct roster *roster)
{
    uint32_t total = 0, largest = 0;
    const struct tenant *tenant;
    TAILQ_FOREACH(tenant, &roster->tenants, among_tenants)
    {
        total = MIN(total + region_capacity(tenant->region), AGENTS_PER_SERVER);
        largest = MAX(largest, region_capacity(tenant->region));
    }
    const unsigned limit = roster->descriptor_limit;
    const unsigned taken = SPARE_DESCRIPTORS + DESCRIPTORS_PER_REGION * (unsigned)roster->count;
    const unsigned needed = taken + http_connections_for_agents(largest);
    if (needed > limit && !roster->has_warned_of_descriptors) {
        roster->has_warned_of_descriptors = true;
        log_warning("%u agents may need %u open files, but only %u are allowed; raise the hard "
                    "limit (ulimit -Hn) or lower --max-agents",
                    largest, needed, limit);
    }
    const unsigned left = MAX(limit - MIN(taken, limit), SPARE_DESCRIPTORS / 2);
    /* A server with no region still takes logins. */
    const unsigned wanted =
        http_connections_for_agents(largest ? MAX(total, largest) : REGION_MIN_CAPACITY);
    http_server_limit_connections(roster->http, MIN(wanted, left));
}

void roster_open(struct roster *roster, struct http_server *http, struct capabilities *capabilities)
{
    roster->http = http;
    roster->capabilities = capabilities;
    share_descriptors(roster);
}

struct tenant *roster_find(const struct roster *roster, lludp_uuid region_id)
{
    struct tenant *tenant = TAILQ_FIRST(&roster->tenants);
    while (tenant && !lludp_uuid_equal(tenant->lease.region_id, region_id))
        tenant = TAILQ_NEXT(tenant, among_tenants);
    return tenant;
}

static void flip_port(struct roster *roster, const struct tenant *tenant)
{
    const unsigned port = region_identity(tenant->region)->address.port;
    roster->ports[port / CHAR_BIT] ^= (uint8_t)(1U << port % CHAR_BIT);
}

/* Ports that other processes have are passed over, so servers on one machine never clash. */
static bool choose_port(const struct roster *roster, lludp_address *address, struct error *error)
{
    const unsigned first = roster->config->listen.port, last = roster->config->last_udp_port;
    for (unsigned port = first; port <= last; port++) {
        *address = (lludp_address){roster->config->listen.ip, (uint16_t)port};
        if (roster->ports[port / CHAR_BIT] & 1U << port % CHAR_BIT)
            continue;
        const int failure = address_try_port(*address, SOCK_DGRAM);
        if (failure != EADDRINUSE)
            return !failure || address_bind_error("UDP", *address, failure, error);
    }
    return error_set(error,
                     "every UDP port from %u to %u is in use; free one or raise last_udp_port",
                     first, last);
}

struct tenant *roster_start(struct roster *roster, const struct region_record *record,
                            const struct region_hold *lease, struct error *error)
{
    struct region_config config = {.grid = roster->grid,
                                   .record = *record,
                                   .max_agents = roster->config->max_agents,
                                   .lease = lease};
    if (!choose_port(roster, &config.address, error))
        return NULL;
    struct tenant *tenant =
        tenant_start(&config, &roster->config->frontend, roster->capabilities, error);
    if (!tenant)
        return NULL;
    flip_port(roster, tenant);
    pthread_mutex_lock(&roster->lock);
    TAILQ_INSERT_TAIL(&roster->tenants, tenant, among_tenants);
    roster->count++;
    pthread_mutex_unlock(&roster->lock);
    share_descriptors(roster);
    return tenant;
}

bool roster_end(struct roster *roster, struct tenant *tenant, const char *reason,
                struct error *error)
{
    pthread_mutex_lock(&roster->lock);
    TAILQ_REMOVE(&roster->tenants, tenant, among_tenants);
    roster->count--;
    pthread_mutex_unlock(&roster->lock);
    flip_port(roster, tenant);
    return tenant_destroy(tenant, reason, error);
}
