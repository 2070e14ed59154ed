/* Which prims each viewer has and since when, and a model of the viewer's disk cache.
 *
 * Every viewer is told the same about a prim, so that is kept once. So is the cache, which one
 * viewer fills and later ones start from. */
#pragma once

#include "load/id_table.h"
#include "load/measure.h"

#include <lludp/types.h>

struct prim {
    uint32_t id, parent_id, crc;
    lludp_vec3 position;
    bool cached;
};

struct scene {
    struct id_table ids;
    struct prim *prims;
    lludp_uuid cache_id;
    time_us epoch;
    uint32_t *held;      /* how many each viewer has */
    uint32_t *since_ms;  /* by viewer, then prim: after the epoch, or 0 if it lacks the prim */
    uint64_t unexpected; /* descriptions of prims beyond the expected number */
};

void scene_init(struct scene *scene, unsigned viewers, uint32_t prims);
void scene_free(struct scene *scene);

/* `prim.cached` says whether this description goes into the cache. */
void scene_describe(struct scene *scene, unsigned viewer, struct prim prim, time_us now);

/* For a viewer that has the cache. False for a miss. */
bool scene_probe(struct scene *scene, unsigned viewer, uint32_t id, uint32_t crc, time_us now);

void scene_kill(struct scene *scene, unsigned viewer, uint32_t id);

bool scene_is_complete(const struct scene *scene, unsigned viewer);

/* When the viewer had every linkset whose root is within `range_m` of a point on the map, and how
 * many prims those are. Only meaningful once its scene is complete. */
time_us scene_time_within(const struct scene *scene, unsigned viewer, lludp_vec3 point,
                          float range_m, uint32_t *count);
