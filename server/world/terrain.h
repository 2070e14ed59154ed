/* The ground: one height for each square metre's south-west corner. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { TERRAIN_MIN_HEIGHT_M = -1000, TERRAIN_MAX_HEIGHT_M = 10000 };

struct terrain {
    uint32_t size_m;
    float *heights; /* size_m rows from the south, each from the west */
};

/* Level at `height_m`. */
bool terrain_init(struct terrain *terrain, uint32_t size_m, float height_m, struct error *error);
void terrain_free(struct terrain *terrain);

/* Sets one height inside the region. One that is out of range becomes the nearest that is not, and
 * NaN becomes 0; the result says whether it was taken as it came. */
bool terrain_set_height(struct terrain *terrain, uint32_t x, uint32_t y, float height_m);

/* An island in water of that height, with a level middle. It is the same every time. */
void terrain_shape_island(struct terrain *terrain, float water_height_m);

/* The height of the surface that viewers draw. Outside the region, that of the nearest edge. */
float terrain_height_at(const struct terrain *terrain, float x, float y);
