/* A region's telehub: an object, and points beside it at which visitors appear. The points move
 * and turn with the object. */
#pragma once

#include "world/world.h"

/* The object's root; NULL if none is connected, or it has left the world. */
const struct prim *telehub_prim(const struct world *world);

/* Fills `points` with places in the region, and returns how many: the spawn points, or the hub
 * itself if it has none. 0 without a telehub. They may lie outside the region or under ground. */
size_t telehub_arrival_points(const struct world *world, lludp_vec3 points[TELEHUB_MAX_SPAWNS]);

/* These change `telehub`, which need not be the world's. `object` is one of the world's. */
void telehub_connect(struct telehub *telehub, const struct object *object);
/* Where `object` now is. */
bool telehub_add_spawn(struct telehub *telehub, const struct world *world,
                       const struct object *object, struct error *error);
bool telehub_remove_spawn(struct telehub *telehub, size_t index, struct error *error);
