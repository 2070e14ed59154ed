/* A region's face to viewers: its UDP socket, its lludp_region, and the translation between
 * messages and the region. It runs on the region's thread, as the region's observer. */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

struct event_queues;
struct frontend;
struct region;

/* In each, 0 leaves the library's default. */
struct frontend_config {
    uint32_t admission_timeout_ms, silence_timeout_ms, paused_timeout_ms, handover_timeout_ms;
    uint32_t client_limit_bytes_per_s, region_limit_bytes_per_s;
    bool cull_by_distance;
};

/* Before the region starts. Binds the region's address. */
struct frontend *frontend_create(struct region *region, struct event_queues *events,
                                 const struct frontend_config *config, struct error *error);

/* After the region has stopped. Agents that remain leave. Takes NULL. */
void frontend_destroy(struct frontend *frontend);
