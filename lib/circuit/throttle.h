/* How a client's bandwidth is shared among AgentThrottle's categories.
 *
 * The requested rates serve as weights in a fair queue, and only their sum is a limit. Busy
 * categories therefore get bytes in the ratio that the viewer asked for, and an idle one's share
 * goes to the others. */
#pragma once

#include <lludp/codec.h>

/* A set of categories. */
static inline unsigned category_bit(lludp_category category)
{
    return 1U << category;
}

struct throttle {
    uint32_t total_bytes_per_s;
    uint32_t share_bytes_per_s; /* the host's, in place of the total; or 0 */
    uint32_t limit_bytes_per_s;
    float seconds_per_byte[LLUDP_THROTTLE_CATEGORIES];
    /* The time that each category's sending has been worth, beyond the least served busy one. */
    float lead_s[LLUDP_THROTTLE_CATEGORIES];
};

void throttle_init(struct throttle *throttle, uint32_t limit_bytes_per_s);

/* Takes AgentThrottle's Throttles field. False, with nothing changed, if it is malformed. */
bool throttle_request(struct throttle *throttle, lludp_bytes rates);

/* 0 for the viewer's whole total. */
void throttle_set_share(struct throttle *throttle, uint32_t bytes_per_s);

static inline uint32_t throttle_rate_bytes_per_s(const struct throttle *throttle)
{
    return throttle->share_bytes_per_s ? throttle->share_bytes_per_s : throttle->total_bytes_per_s;
}

/* Whose turn it is among the categories, at least one, that have something to send. */
lludp_category throttle_choose(struct throttle *throttle, unsigned waiting);

void throttle_charge(struct throttle *throttle, lludp_category category, size_t bytes);
