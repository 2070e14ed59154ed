/* Loading, starting and stopping a region.
 *
 * Until it starts, and again once it has stopped, a region belongs to the thread that opened the
 * grid. That thread sets its observer in the first interval, and takes it away in the second. */
#pragma once

#include "grid/regions.h"
#include "region/observer.h"
#include "region/region.h"

/* How long a stopping region waits for viewers to acknowledge why. */
enum { REGION_FAREWELL_MS = 2000 };

/* So that the agent limit can be raised from a viewer. */
enum { REGION_MIN_CAPACITY = 250 };

enum { REGION_CHILDREN_PER_AGENT = 4 };

struct region_config {
    struct grid *grid;
    struct region_record record;
    lludp_address address;
    uint32_t max_agents;             /* 0 for the region's own limit */
    uint32_t silence_timeout_ms;     /* how long a child outlives word from its avatar's region */
    uint32_t handover_timeout_ms;    /* 0 for the default */
    const struct region_hold *lease; /* NULL to hold the region as a command does */
};

/* Loads its world. */
struct region *region_create(const struct region_config *config, struct error *error);

uint32_t region_agent_limit(const struct region *region);

/* How many agents to make room for. It is fixed at loading, and the limit cannot rise past it. */
uint32_t region_capacity(const struct region *region);

/* How many children to make room for, besides. */
uint32_t region_child_capacity(const struct region *region);

/* On the region's thread, once the name is stored. False without memory. */
bool region_rename(struct region *region, const char *name);

void region_set_observer(struct region *region, const struct region_observer *observer);

bool region_start(struct region *region, struct presence *presence, struct error *error);

/* If nobody is in the running region or looks into it, and all is saved, it admits nobody any more
 * and the result is true. Waits for its thread. */
bool region_close_if_idle(struct region *region);

/* The first half of region_stop(), which does not wait. `reason` must last until that. */
void region_begin_stop(struct region *region, const char *reason);

/* Has the agents dismissed with this reason, and returns once the thread and its jobs have ended.
 * Does nothing if the region is not running. */
void region_stop(struct region *region, const char *reason);

/* For the observer, on the region's thread: the farewells are over. */
void region_stop_now(struct region *region);

/* Saves what is left and frees the region, whose agents have all left. False if saving failed. */
bool region_destroy(struct region *region, struct error *error);
