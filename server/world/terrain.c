/* The ground. */
#include "world/terrain.h"

#include <cglm/util.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "world/checks.h"

/* The island's heights are measured from the water, and its radii as parts of the region's size. */
static const float MEADOW_HEIGHT_M = 2, HILL_HEIGHT_M = 9, SEA_BED_HEIGHT_M = -8;
static const float MEADOW_RADIUS = 0.2F, HILLS_RADIUS = 0.29F, SHORE_RADIUS = 0.41F;
static const float SHORE_HALF_WIDTH = 0.06F, SHORE_WAVINESS = 0.015F;

bool terrain_init(struct terrain *terrain, uint32_t size_m, float height_m, struct error *error)
{
    const size_t count = (size_t)size_m * size_m;
    *terrain = (struct terrain){.size_m = size_m, .heights = malloc(count * sizeof(float))};
    terrain->baked = calloc(terrain_patch_count(terrain), sizeof(struct patch_heights *));
    if (!terrain->heights || !terrain->baked) {
        terrain_free(terrain);
        return error_no_memory(error);
    }
    for (size_t i = 0; i < count; i++)
        terrain->heights[i] = height_m;
    return true;
}

void terrain_free(struct terrain *terrain)
{
    for (uint32_t i = 0; terrain->baked && i < terrain_patch_count(terrain); i++)
        free(terrain->baked[i]);
    free(terrain->baked);
    free(terrain->heights);
    *terrain = (struct terrain){0};
}

bool terrain_set_height(struct terrain *terrain, uint32_t x, uint32_t y, float height_m)
{
    const float taken_m =
        isnan(height_m) ? 0 : number_clamp(height_m, TERRAIN_MIN_HEIGHT_M, TERRAIN_MAX_HEIGHT_M);
    terrain->heights[(size_t)y * terrain->size_m + x] = taken_m;
    return taken_m == height_m;
}

void terrain_get_patch(const struct terrain *terrain, uint32_t patch, struct patch_heights *heights)
{
    const size_t south = terrain_patch_south(terrain, patch);
    const float *corner =
        terrain->heights + south * terrain->size_m + terrain_patch_west(terrain, patch);
    for (size_t row = 0; row < TERRAIN_PATCH_M; row++)
        memcpy(heights->at[row], corner + row * terrain->size_m, sizeof heights->at[row]);
}

void terrain_set_patch(struct terrain *terrain, uint32_t patch, const struct patch_heights *heights)
{
    const uint32_t west = terrain_patch_west(terrain, patch),
                   south = terrain_patch_south(terrain, patch);
    for (uint32_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (uint32_t column = 0; column < TERRAIN_PATCH_M; column++)
            terrain_set_height(terrain, west + column, south + row, heights->at[row][column]);
    }
}

bool terrain_keep_baked(struct terrain *terrain, uint32_t patch, struct error *error)
{
    if (terrain->baked[patch])
        return true;
    terrain->baked[patch] = malloc(sizeof(struct patch_heights));
    if (!terrain->baked[patch])
        return error_no_memory(error);
    terrain_get_patch(terrain, patch, terrain->baked[patch]);
    return true;
}

/* A level meadow, a ring of hills that is open to the south, then a beach with bays. */
static float island_height_m(float radius, float angle)
{
    const float hills = glm_smoothstep(MEADOW_RADIUS, HILLS_RADIUS, radius) *
                        (1 - glm_smoothstep(HILLS_RADIUS, SHORE_RADIUS, radius));
    const float northerly = glm_smoothstep(-0.6F, 0.8F, sinf(angle));
    const float peaks = 0.7F + 0.3F * sinf(5 * angle + 1);
    const float shore = SHORE_RADIUS + SHORE_WAVINESS * (sinf(3 * angle) + sinf(7 * angle + 2));
    const float sunk = glm_smoothstep(shore - SHORE_HALF_WIDTH, shore + SHORE_HALF_WIDTH, radius);
    return glm_lerp(MEADOW_HEIGHT_M + HILL_HEIGHT_M * hills * northerly * peaks, SEA_BED_HEIGHT_M,
                    sunk);
}

void terrain_shape_island(struct terrain *terrain, float water_height_m)
{
    for (uint32_t y = 0; y < terrain->size_m; y++) {
        for (uint32_t x = 0; x < terrain->size_m; x++) {
            const float east = (float)x / (float)terrain->size_m - 0.5F;
            const float north = (float)y / (float)terrain->size_m - 0.5F;
            const float height_m = island_height_m(hypotf(east, north), atan2f(north, east));
            terrain_set_height(terrain, x, y, water_height_m + height_m);
        }
    }
}

/* Viewers cut each square into two flat triangles, along the line from its south-west corner to
 * its north-east one. */
float terrain_height_at(const struct terrain *terrain, float x, float y)
{
    const uint32_t last = terrain->size_m - 1;
    x = number_clamp(x, 0, (float)last);
    y = number_clamp(y, 0, (float)last);
    const uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const float *south_west = &terrain->heights[(size_t)row * terrain->size_m + column];
    const size_t step_east = column < last ? 1 : 0, step_north = row < last ? terrain->size_m : 0;

    const float east = x - (float)column, north = y - (float)row;
    const float third_corner = south_west[east > north ? step_east : step_north];
    return *south_west + fmaxf(east, north) * (third_corner - *south_west) +
           fminf(east, north) * (south_west[step_east + step_north] - third_corner);
}
