/* The grid's front door: /get_grid_info, XML-RPC and LLSD logins on /, and /healthz. */
#pragma once

#include "base/error.h"
#include "http/server.h"

struct grid;
struct login;

struct login_config {
    struct grid *grid;
    const char *grid_name;
    /* The name or IPv4 address by which clients beyond the local network reach this server, or
     * NULL. */
    const char *public_host;
};

/* Copies the configuration, resolves the public host (which may block), and adds the routes to
 * `http`, which has not started yet. Logins are open from the moment that it starts. */
struct login *login_create(const struct login_config *config, struct http_server *http,
                           struct error *error);
/* After the HTTP server has stopped and before the regions do: waits for the logins in progress. */
void login_destroy(struct login *login);
