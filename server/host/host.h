/* One server process: an HTTP server, the login, and the regions that it runs at the moment.
 *
 * Create it, add routes to its HTTP server, start it. Regions then start and stop by themselves, as
 * leases are won and lost. To have one stopped for a while, whichever server runs it, use
 * regions_hold_stopping() in grid/regions.h. */
#pragma once

#include "grid/economy.h"
#include "grid/grid.h"
#include "http/server.h"
#include "login/reach.h"
#include "viewer/frontend.h"

struct host;
struct login;
struct region;

struct host_config {
    lludp_address listen;    /* for HTTP; each region takes the lowest free UDP port from here on */
    const char *public_host; /* or NULL */
    uint32_t max_agents;     /* in each region; 0 for its own limit */
    const char *grid_name, *welcome_message; /* the second may be NULL */
    struct http_config http;                 /* but for its address and its limit */
    struct url_rules urls;
    const char *regions; /* those that it asks for, or "" for any; see servers_wishes_for() */
    bool stands_in;      /* it also runs others, while no server that asks for them lives */
    uint32_t max_regions, lease_ms;
    uint16_t last_udp_port;
    struct economy economy;
    struct frontend_config frontend;
};

/* Joins the world's servers and binds the HTTP port. The texts
 * of `config` and the grid must outlast the host. */
struct host *host_create(struct grid *grid, const struct host_config *config, struct error *error);

struct http_server *host_http(struct host *host);
struct login *host_login(struct host *host);
/* As in grid/servers.h. */
lludp_uuid host_server_id(const struct host *host);

/* Returns once the regions that are free have started. From now on grid_db() is the host's alone.
 */
bool host_start(struct host *host, struct error *error);

/* Stops HTTP, then every region, and waits for the grid's jobs. What others' routes point to may be
 * freed afterwards. False if a last save failed. */
bool host_stop(struct host *host, struct error *error);
/* Once it has stopped. Takes NULL. */
void host_destroy(struct host *host);

/* Borrows a running region, from any thread, and must not block. The region also outlasts a letter
 * posted to it from here, and a job submitted from here with the jobs that that one submits. */
typedef void host_visitor(struct region *region, void *context);

/* In the order in which they started. */
void host_visit_regions(struct host *host, host_visitor *visit, void *context);
