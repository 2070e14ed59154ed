/* The load client talks to this machine only. Every address passes through here first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes a dotted address in 127.0.0.0/8, or "localhost"; no name is ever looked up. `*ip` is in
 * host byte order. */
bool loopback_parse_host(const char *host, uint32_t *ip);

/* Takes http and https. */
bool loopback_allows_url(const char *url);
