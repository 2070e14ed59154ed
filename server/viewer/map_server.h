/* Serves the map's tiles over HTTP, to anyone: viewers send no credentials for them. */
#pragma once

#include <stdatomic.h>

#include "grid/grid.h"
#include "http/server.h"

enum { MAP_SERVER_MAX_WAITING = 256 }; /* further requests get a 503 */

/* It must outlast the grid's jobs. */
struct map_server {
    struct grid *grid;
    atomic_uint waiting;
};

bool map_server_open(struct map_server *server, struct grid *grid, struct http_server *http,
                     struct error *error);
