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

/* Replaces row `y` with size_m heights. A height that is not finite or is out of range is
 * ERROR_REFUSED, and changes nothing. */
bool terrain_set_row(struct terrain *terrain, uint32_t y, const float *heights,
                     struct error *error);

/* An island in water of that height, with a level middle. It is the same every time. */
void terrain_shape_island(struct terrain *terrain, float water_height_m);

/* The height of the surface that viewers draw. Outside the region, that of the nearest edge. */
float terrain_height_at(const struct terrain *terrain, float x, float y);
