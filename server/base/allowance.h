/* How often someone may do a thing: a burst at once, and then at a steady rate. */
#pragma once

#include <lludp/types.h>

/* All zeros is a full allowance. */
struct allowance {
    lludp_time_ms full_at_ms;
};

/* False if it is used up for now. `per_s` divides 1000. */
static inline bool allowance_spend(struct allowance *allowance, unsigned burst, unsigned per_s,
                                   lludp_time_ms now)
{
    const lludp_time_ms cost_ms = 1000 / per_s;
    const lludp_time_ms owed_ms = allowance->full_at_ms > now ? allowance->full_at_ms - now : 0;
    if (owed_ms + cost_ms > burst * cost_ms)
        return false;
    allowance->full_at_ms = now + owed_ms + cost_ms;
    return true;
}
