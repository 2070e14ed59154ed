/* A running region's copy of the directory around it, for its own thread. A notice replaces the
 * copy, so pointers into it last only until the next return to the loop. */
#pragma once

#include "grid/directory.h"

#include <uv.h>

struct region;

struct neighbour {
    lludp_uuid id;
    char name[REGIONS_NAME_SIZE];
    uint32_t x_m, y_m; /* the south-west corner on the grid */
    uint32_t size_m;
    bool is_running;
    int64_t epoch; /* if it differs, the region has restarted and forgotten its agents */
};

/* Every region within DIRECTORY_NEAR_M, running or not. */
struct neighbourhood {
    struct neighbour *at;
    size_t count;
    bool is_reading, is_owed;
    uv_timer_t retry_timer;
};

/* These give NULL if there is none. */
const struct neighbour *neighbourhood_find(const struct region *region, lludp_uuid id);
/* The one that holds a point, which is given in this region's coordinates. Height is ignored. */
const struct neighbour *neighbourhood_find_at(const struct region *region, lludp_vec3 point);

/* Where its corner is in this region's coordinates. Subtract it to get a point in its own. */
lludp_vec3 neighbourhood_offset(const struct region *region, const struct neighbour *neighbour);

/* Reads the copy again, as a job. */
void neighbourhood_refresh(struct region *region);

/* Before the region's thread starts, and once its post box is open. */
bool neighbourhood_load(struct region *region, struct db *db, struct error *error);
void neighbourhood_free(struct neighbourhood *neighbourhood);
