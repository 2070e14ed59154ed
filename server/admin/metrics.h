/* GET /metrics, for Prometheus. It is served to this machine, and to whoever has the token. */
#pragma once

#include "host/host.h"

/* All of it must last until the host has stopped. */
struct metrics {
    struct host *host;
    struct grid *grid;
    const char *token; /* empty for none */
    int64_t start_unix_s;
};

/* Before the host starts. */
bool metrics_add_route(struct metrics *metrics, struct error *error);
