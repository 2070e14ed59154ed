/* The server's figures in Prometheus's text format. They name regions, and never people. */
#pragma once

#include <stdio.h>

#include "base/process.h"
#include "grid/figures.h"
#include "login/login.h"
#include "viewer/figures.h"

struct server_figures {
    int64_t start_unix_s;
    struct process_figures process;
    struct http_figures http;
    struct login_figures login;
    struct grid_figures grid;
    uint64_t silent_regions; /* running, but their figures did not come */
};

void metrics_print(FILE *out, const struct server_figures *server,
                   struct region_figures *const *regions, size_t region_count);
