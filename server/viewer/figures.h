/* A snapshot of a running region's figures, for /metrics and the web page. It is taken on request,
 * so nothing is measured or kept while nobody looks. Totals count from the region's start. */
#pragma once

#include <lludp/client.h>
#include <lludp/udp.h>

#include "grid/presence.h"
#include "grid/regions.h"
#include "region/observer.h"

struct region;

enum { FIGURES_STALL_SIZE = 640, FIGURES_RECENT_STALLS = 10 };

struct agent_figures {
    lludp_uuid agent_id;
    char name[2 * SESSION_NAME_SIZE];
    bool is_root;        /* it has an avatar here */
    lludp_vec3 position; /* of that avatar */
    lludp_stage stage;
    lludp_address address; /* of its circuit, or of its login until there is one */
    uint32_t visit_s;      /* since it was admitted */
    lludp_client_statistics link;
    /* Empty, or why its login has stalled and what may cure that: words that follow its name. */
    char stall[FIGURES_STALL_SIZE];
};

struct stall {
    int64_t unix_s;
    char name[2 * SESSION_NAME_SIZE];
    char cause[FIGURES_STALL_SIZE]; /* words that follow the name */
};

/* What outlasts a visit. */
struct visit_totals {
    uint64_t arrivals, stalls;
    uint64_t lost_datagrams;
    struct stall recent_stalls[FIGURES_RECENT_STALLS]; /* a ring, which `stalls` indexes */
};

struct region_figures {
    lludp_uuid id;
    char name[REGIONS_NAME_SIZE];
    uint32_t root_agents, child_agents, arriving_agents, stalled_agents, agent_limit;
    uint64_t objects, prims, worn_prims, parcels;

    struct region_load load; /* of the last few seconds; idle if there are no agents */
    uint64_t processor_ns;   /* used by the region's thread */
    uint64_t answer_ns;      /* how long this request waited for that thread */

    lludp_region_statistics traffic;
    lludp_udp_statistics socket;
    struct visit_totals totals;
    /* Over the present circuits. */
    uint64_t queued_bytes, queued_entities, unacknowledged;
    uint32_t mean_round_trip_ms, max_round_trip_ms;

    uint64_t unsaved_objects;
    uint64_t saves, failed_saves; /* batches */
    bool is_saving_failing;

    size_t agent_count; /* 0 unless they were asked for */
    struct agent_figures agents[];
};

/* Takes `figures`, to be given to free(). They are NULL if memory was short. It must not block. */
typedef void figures_taker(struct region_figures *figures, void *context);

/* From any thread. If true, `take` is called exactly once on the region's thread; if false, the
 * region is busy or stopping and it never is. */
bool figures_request(struct region *region, bool with_agents, figures_taker *take, void *context);
