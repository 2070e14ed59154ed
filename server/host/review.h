/* Makes the regions that run here agree with the database: buries dead servers, stops regions that
 * are lost or asked for, and starts those that are free and that this server should run.
 *
 * A review starts from what it reads, so whatever one leaves undone, the next one finishes. */
#pragma once

#include "grid/servers.h"
#include "host/roster.h"

struct reviewer {
    struct roster *roster;
    lludp_uuid server_id;
    _Atomic bool is_cancelled;    /* from any thread: start no more regions */
    _Atomic size_t failing_count; /* regions that it should run and cannot start */

    bool has_reviewed, is_in_trouble, is_full;
    lludp_time_ms joined_ms;
    lludp_time_ms retry_ms; /* regions that have failed are not tried before this */
    uint32_t retry_delay_ms;
};

/* The first, which fails if the database does, or if regions were tried and none could start. */
bool review_first(struct reviewer *reviewer, lludp_time_ms *due_ms, struct error *error);

/* Returns when another is due even if nothing changes, or LLUDP_NEVER. */
lludp_time_ms review_again(struct reviewer *reviewer);
