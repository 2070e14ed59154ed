/* Puts the server's parts together, and takes them apart. */
#include "host/host.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/memory.h"
#include "host/tenant.h"
#include "login/login.h"
#include "region/state.h"
#include "viewer/map_server.h"

enum { SPARE_DESCRIPTORS = 1024 }; /* for all but HTTP connections */

struct host {
    struct grid *grid;
    struct host_config config;
    pthread_mutex_t lock; /* guards the list */
    TAILQ_HEAD(, tenant) tenants;
    struct http_server *http;
    struct capabilities *capabilities;
    struct map_server map;
    struct login *login;
};

/* Raises the descriptor limit, and returns how many HTTP connections fit under it. */
static unsigned make_room_for_connections(uint32_t max_agents)
{
    unsigned connections = http_connections_for_agents(max_agents);
    rlim_t needed = (rlim_t)connections + SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return connections;
    struct rlimit raised = {needed < limit.rlim_max ? needed : limit.rlim_max, limit.rlim_max};
    rlim_t granted = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
    if (granted == needed)
        return connections;
    log_warning("%u agents may need %ju open files, but only %ju are allowed; raise the hard "
                "limit (ulimit -Hn) or lower --max-agents",
                max_agents, (uintmax_t)needed, (uintmax_t)granted);
    return (unsigned)(granted / 2 > SPARE_DESCRIPTORS ? granted - SPARE_DESCRIPTORS : granted / 2);
}

static bool load_regions(struct host *host, struct error *error)
{
    struct directory_entries entries = {0};
    bool is_loaded = directory_list(grid_db(host->grid), &entries, error);
    for (size_t i = 0; is_loaded && i < entries.count; i++) {
        const struct region_config config = {
            .grid = host->grid,
            .record = entries.at[i].record,
            .address = {host->config.listen.ip, (uint16_t)(host->config.listen.port + i)},
            .max_agents = host->config.max_agents,
        };
        struct tenant *tenant = tenant_create(&config, &host->config.frontend, error);
        is_loaded = tenant != NULL;
        if (tenant)
            TAILQ_INSERT_TAIL(&host->tenants, tenant, among_tenants);
    }
    free(entries.at);
    return is_loaded;
}

static bool open_http(struct host *host, struct error *error)
{
    struct tenant *first = TAILQ_FIRST(&host->tenants);
    struct http_config http = host->config.http;
    http.address = host->config.listen;
    http.max_connections = make_room_for_connections(region_capacity(first->region));
    host->http = http_server_create(&http, error);
    host->capabilities = host->http ? capabilities_create(host->http, error) : NULL;
    if (!host->capabilities || !map_server_open(&host->map, host->grid, host->http, error))
        return false;

    const struct login_config login = {
        .grid = host->grid,
        .listen_ip = host->config.listen.ip,
        .grid_name = host->config.grid_name,
        .welcome_message = host->config.welcome_message,
        .urls = host->config.urls,
        .public_host = host->config.public_host,
    };
    host->login = login_create(&login, host->http, error);
    return host->login != NULL;
}

struct host *host_create(struct grid *grid, const struct host_config *config, struct error *error)
{
    struct host *host = malloc(sizeof *host);
    if (!host) {
        error_no_memory(error);
        return NULL;
    }
    *host = (struct host){.grid = grid, .config = *config, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&host->tenants);
    /* In this order, so that a second server, which is refused the regions, changes no terms. */
    if (load_regions(host, error) && economy_store(grid_db(grid), &config->economy, error) &&
        grid_open_post(grid, error) && open_http(host, error))
        return host;
    struct error ignored;
    host_stop(host, &ignored);
    host_destroy(host);
    return NULL;
}

struct http_server *host_http(struct host *host)
{
    return host->http;
}

struct login *host_login(struct host *host)
{
    return host->login;
}

bool host_start(struct host *host, struct error *error)
{
    memory_return_unused();
    struct tenant *tenant;
    TAILQ_FOREACH(tenant, &host->tenants, among_tenants)
    {
        if (!tenant_start(tenant, host->capabilities, error) ||
            !directory_publish(grid_db(host->grid), &tenant->region->hold,
                               tenant->region->identity.address.port, error))
            return false;
    }
    return http_server_start(host->http, error);
}

bool host_stop(struct host *host, struct error *error)
{
    if (host->http)
        http_server_stop(host->http);
    login_destroy(host->login);
    bool is_saved = true;
    for (struct tenant *tenant; (tenant = TAILQ_FIRST(&host->tenants));) {
        pthread_mutex_lock(&host->lock);
        TAILQ_REMOVE(&host->tenants, tenant, among_tenants);
        pthread_mutex_unlock(&host->lock);
        struct error ignored;
        directory_publish(grid_db(host->grid), &tenant->region->hold, 0, &ignored);
        is_saved = tenant_destroy(tenant, "The server is shutting down.", error) && is_saved;
    }
    grid_drain(host->grid);
    return is_saved;
}

void host_destroy(struct host *host)
{
    if (!host)
        return;
    capabilities_destroy(host->capabilities);
    http_server_destroy(host->http);
    pthread_mutex_destroy(&host->lock);
    free(host);
}

void host_visit_regions(struct host *host, host_visitor *visit, void *context)
{
    pthread_mutex_lock(&host->lock);
    struct tenant *tenant;
    TAILQ_FOREACH(tenant, &host->tenants, among_tenants)
    {
        visit(tenant->region, context);
    }
    pthread_mutex_unlock(&host->lock);
}

bool host_visit_region(struct host *host, lludp_uuid region_id, host_visitor *visit, void *context)
{
    pthread_mutex_lock(&host->lock);
    struct tenant *tenant = TAILQ_FIRST(&host->tenants);
    while (tenant && !lludp_uuid_equal(tenant->site.region_id, region_id))
        tenant = TAILQ_NEXT(tenant, among_tenants);
    if (tenant)
        visit(tenant->region, context);
    pthread_mutex_unlock(&host->lock);
    return tenant != NULL;
}
