/* What a mesh asset collides as. */
#pragma once

#include "base/error.h"
#include "geometry/recipe.h"

enum { MESH_SOLID_MAX_BLOCK_BYTES = 8 << 20, MESH_SOLID_MAX_HULLS = 256 };

/* The first of these that is there, sound and within the limits: the decomposition into hulls, the
 * physics mesh, the single hull, then each level of detail from the highest. A convex recipe takes
 * the single hull, or else the hull of the first. Points are held within the box of size 1.
 *
 * The caller owns the result, which is NULL on failure. It can take a fraction of a second. */
struct solid *mesh_solid(lludp_bytes asset, const struct recipe *recipe, struct error *error);

/* The same, but as it looks from a distance: the medium level of detail, or else the highest. */
struct solid *mesh_outline(lludp_bytes asset, const struct recipe *recipe, struct error *error);
