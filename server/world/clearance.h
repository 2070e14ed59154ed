/* Places where there is room for an avatar. They are those of its centre. */
#pragma once

#include "world/figure.h"
#include "world/world.h"

/* The nearest place that is inside the region and not in the ground. Any values will do. */
vec3s clearance_in_region(const struct world *world, vec3s at, float height_m);

/* The same, and not in a prim either: a place nearby, or one above. */
vec3s clearance_among_prims(struct world *world, vec3s at, float height_m);
