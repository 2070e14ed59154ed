/* What a prim collides as when a texture, in JPEG 2000, is its sculpt map. */
#pragma once

#include "base/error.h"
#include "geometry/recipe.h"

enum { SCULPT_MAX_SIDE_PIXELS = 1024, SCULPT_MAX_BYTES = 4 << 20 };

/* The caller owns the result, which is NULL on failure. It can take a fraction of a second. */
struct solid *sculpt_texture_solid(lludp_bytes texture, const struct recipe *recipe,
                                   struct error *error);
