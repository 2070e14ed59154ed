/* The figures of every region that a host runs, gathered from their threads. */
#pragma once

#include "host/host.h"
#include "viewer/figures.h"

struct census {
    struct region_figures **regions; /* in the order in which they started */
    size_t count;
    size_t missing; /* regions that were too busy to be asked */
};

/* Takes the census, which it must give to census_free(). It must not block. */
typedef void census_taker(struct census census, void *context);

/* From any thread. If true, `take` is called exactly once, before this returns or on a region's
 * thread; if false, memory is short and it never is. */
bool census_request(struct host *host, bool with_agents, census_taker *take, void *context);

void census_free(struct census *census);
