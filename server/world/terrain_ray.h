/* Rays against the ground. */
#pragma once

#include "geometry/shape.h"
#include "world/terrain.h"

/* Where a ray between two finite points first goes into the ground from above, within the region.
 */
bool terrain_cast_ray(const struct terrain *terrain, vec3s from, vec3s to, struct touch *touch);
