/* The ground: one height for each square metre's south-west corner. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { TERRAIN_MIN_HEIGHT_M = -1000, TERRAIN_MAX_HEIGHT_M = 10000 };

enum { TERRAIN_PATCH_M = 16 };

struct patch_heights {
    float at[TERRAIN_PATCH_M][TERRAIN_PATCH_M]; /* by row from the south, then from the west */
};

/* Patches are numbered row by row, from the south-west. */
struct terrain {
    uint32_t size_m;
    float *heights; /* size_m rows from the south, each from the west */
    /* By patch: the heights that the estate's limits and reverting refer to. NULL until the patch
     * is edited, since they are the present ones till then. */
    struct patch_heights **baked;
};

static inline uint32_t terrain_patches_per_side(const struct terrain *terrain)
{
    return terrain->size_m / TERRAIN_PATCH_M;
}

static inline uint32_t terrain_patch_count(const struct terrain *terrain)
{
    return terrain_patches_per_side(terrain) * terrain_patches_per_side(terrain);
}

static inline uint32_t terrain_patch_west(const struct terrain *terrain, uint32_t patch)
{
    return patch % terrain_patches_per_side(terrain) * TERRAIN_PATCH_M;
}

static inline uint32_t terrain_patch_south(const struct terrain *terrain, uint32_t patch)
{
    return patch / terrain_patches_per_side(terrain) * TERRAIN_PATCH_M;
}

void terrain_get_patch(const struct terrain *terrain, uint32_t patch,
                       struct patch_heights *heights);
/* Each height as terrain_set_height() takes it. */
void terrain_set_patch(struct terrain *terrain, uint32_t patch,
                       const struct patch_heights *heights);

/* Before a patch is edited: keeps its present heights as the baked ones, unless it has some. */
bool terrain_keep_baked(struct terrain *terrain, uint32_t patch, struct error *error);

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
