/* Sculpted prims: a sheet of points, whose places are the colours of a picture. */
#pragma once

#include "geometry/recipe.h"

struct sculpt_map {
    uint32_t width, height; /* above zero */
    /* Red, green and blue, from 0 to 255. Each has the top row first. */
    const int32_t *planes[3];
};

/* The caller owns the result. NULL without memory. */
struct solid *sculpt_solid(const struct sculpt_map *map, const struct recipe *recipe);
