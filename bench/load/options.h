/* The load client's command line. */
#pragma once

#include <stdbool.h>

/* Numbers are all doubles, so that one table can parse them. */
struct options {
    const char *workload;
    const char *url, *account, *password, *region;
    double pid, clients, at_once, prims;
    double throttle_kbit, loss_percent, round_trip_ms;
    double seconds, rest_seconds, timeout_seconds;
    double flood_rate;
    bool warm, bystander, obstacles, no_gro;
};

/* Exits with status 2, and the usage, on a wrong call. */
struct options options_parse(int count, char **arguments);
_Noreturn void options_refuse(const char *what);
