/* Convex hulls. */
#pragma once

#include "geometry/solid.h"

enum { HULL_MAX_POINTS = 256 };

/* Adds the closed hull of at least one point, each within 4 of the origin on every axis. Points
 * that lie in one plane get a very thin one. Of more than HULL_MAX_POINTS, those that reach
 * farthest in so many directions are used. */
void hull_add(struct draft *draft, const vec3s *points, size_t count);

/* Replaces what the draft holds by its hull. */
void hull_wrap(struct draft *draft);
