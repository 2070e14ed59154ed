/* Puts the server's parts together, and takes them apart. */
#include "host/host.h"

#include <stdlib.h>

#include "host/keeper.h"
#include "login/login.h"
#include "viewer/map_server.h"

struct host {
    struct grid *grid;
    struct host_config config;
    struct roster roster;
    struct keeper keeper;
    struct http_server *http;
    struct capabilities *capabilities;
    struct map_server map;
    struct login *login;
};

/* A restart would help neither one damaged region among several nor a database that is away. */
static void handle_health(struct http_request *request, void *context)
{
    const struct host *host = context;
    if (host->roster.count == 0 && host->keeper.reviewer.failing_count > 0)
        http_reply_text(request, HTTP_UNAVAILABLE, "no region can start; the log says why");
    else
        http_reply_text(request, HTTP_OK, "ok");
}

static bool open_http(struct host *host, struct error *error)
{
    struct http_config http = host->config.http;
    http.address = host->config.listen;
    http.max_connections = host->roster.descriptor_limit;
    host->http = http_server_create(&http, error);
    host->capabilities = host->http ? capabilities_create(host->http, error) : NULL;
    const struct http_route health = {"/healthz", HTTP_GET, .handle = handle_health,
                                      .context = host, .allows_plain = true};
    if (!host->capabilities || !http_server_add_route(host->http, &health, error) ||
        !map_server_open(&host->map, host->grid, host->http, error))
        return false;
    roster_open(&host->roster, host->http, host->capabilities);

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
    *host = (struct host){.grid = grid, .config = *config};
    roster_init(&host->roster, grid, &host->config);
    /* In this order, so that a second server, which is refused a data folder, changes no terms. */
    if (keeper_join(&host->keeper, &host->roster, error) &&
        economy_store(grid_db(grid), &config->economy, error) && grid_open_post(grid, error) &&
        open_http(host, error))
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

lludp_uuid host_server_id(const struct host *host)
{
    return host->keeper.reviewer.server_id;
}

bool host_start(struct host *host, struct error *error)
{
    return keeper_start(&host->keeper, error) && http_server_start(host->http, error);
}

bool host_stop(struct host *host, struct error *error)
{
    if (host->http)
        http_server_stop(host->http);
    login_destroy(host->login);
    const bool is_saved = keeper_leave(&host->keeper, error);
    grid_drain(host->grid);
    return is_saved;
}

void host_destroy(struct host *host)
{
    if (!host)
        return;
    capabilities_destroy(host->capabilities);
    http_server_destroy(host->http);
    pthread_mutex_destroy(&host->roster.lock);
    free(host);
}

void host_visit_regions(struct host *host, host_visitor *visit, void *context)
{
    pthread_mutex_lock(&host->roster.lock);
    struct tenant *tenant;
    TAILQ_FOREACH(tenant, &host->roster.tenants, among_tenants)
    {
        visit(tenant->region, context);
    }
    pthread_mutex_unlock(&host->roster.lock);
}
