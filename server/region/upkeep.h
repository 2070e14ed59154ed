/* A region's periodic work: reporting its load, renewing id limits, retrying saves, and giving
 * memory back. Its timer stops soon after the last agent has left. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum { UPKEEP_PERIOD_MS = 2000 };

struct region;

struct upkeep {
    uv_timer_t timer;
    unsigned empty_periods;
    unsigned periods_since_login;
    bool is_renewing_ids;

    /* Of the present period. */
    uint64_t start_ns, start_processor_ns;
    uint64_t stepping_ns;
    uint32_t control_changes;
};

/* At each login. Starts the timer if it has stopped. */
void upkeep_wake(struct region *region);

/* For after drawing many ids, when the next period might come too late. */
void upkeep_renew_id_limits(struct region *region);
