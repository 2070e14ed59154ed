/* The way out that a region's circuits share, with its clock and its bandwidth limit. */
#pragma once

#include "circuit/bucket.h"

/* Waiting traffic leaves at these intervals, for all clients together. */
enum { TICK_MS = 50 };

struct uplink {
    void (*send)(void *context, lludp_address peer, uint32_t local_ip, lludp_bytes datagram);
    void *context;
    lludp_time_ms now;
    uint32_t limit_bytes_per_s; /* 0 for none */
    struct bucket bucket;
};

/* Two ticks' worth, so that a late tick loses nothing. */
static inline uint32_t burst_bytes(uint32_t rate_bytes_per_s)
{
    return rate_bytes_per_s / (1000 / (2 * TICK_MS)) + 1;
}

static inline void uplink_set_time(struct uplink *uplink, lludp_time_ms now)
{
    if (now > uplink->now)
        uplink->now = now;
    bucket_fill(&uplink->bucket, uplink->limit_bytes_per_s, burst_bytes(uplink->limit_bytes_per_s),
                uplink->now);
}

/* The bytes that may leave now. */
static inline int64_t uplink_allowance(const struct uplink *uplink)
{
    return uplink->limit_bytes_per_s ? bucket_balance(&uplink->bucket) : INT64_MAX;
}
