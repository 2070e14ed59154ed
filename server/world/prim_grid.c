/* A prim's cell is the one that holds its lowest corner, so a search reaches back by the size of
 * the level's largest prim. */
#include "world/prim_grid.h"

#include <stdlib.h>

#include "world/prim.h"

enum {
    FINEST_CELL_M = 2, /* each level's cells are twice as long as the last one's */
    COORDINATE_BITS = 20,
    LEVEL_SHIFT = 3 * COORDINATE_BITS,
    SMALL_REGION_M = 256,
    SMALL_BUCKET_BITS = 16,
    LARGE_BUCKET_BITS = 18,
};

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15U;
/* More than a float's rounding anywhere in a region. */
static const float ROUNDING_M = 0.02F;

struct search {
    struct bounds near;
    bool (*visit)(struct prim *prim, void *context);
    void *context;
};

bool prim_grid_init(struct prim_grid *grid, uint32_t region_size_m, struct error *error)
{
    const unsigned bits = region_size_m > SMALL_REGION_M ? LARGE_BUCKET_BITS : SMALL_BUCKET_BITS;
    *grid =
        (struct prim_grid){calloc((size_t)1 << bits, sizeof *grid->buckets), .bucket_bits = bits};
    return grid->buckets || error_no_memory(error);
}

void prim_grid_free(struct prim_grid *grid)
{
    free(grid->buckets);
    *grid = (struct prim_grid){0};
}

static float cell_size_m(unsigned level)
{
    return (float)(FINEST_CELL_M << level);
}

static void locate(unsigned level, vec3s point, uint32_t at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const int32_t cell = (int32_t)floorf(point.raw[axis] / cell_size_m(level));
        at[axis] = (uint32_t)(cell + (1 << (COORDINATE_BITS - 1)));
    }
}

static uint64_t cell_of(uint64_t level, uint64_t x, uint64_t y, uint64_t z)
{
    return level << LEVEL_SHIFT | z << 2 * COORDINATE_BITS | y << COORDINATE_BITS | x;
}

static struct grid_bucket *bucket_of(const struct prim_grid *grid, uint64_t cell)
{
    const uint64_t mixed = cell * GOLDEN_RATIO;
    return &grid->buckets[((mixed ^ mixed >> 32) * GOLDEN_RATIO) >> (64 - grid->bucket_bits)];
}

void prim_grid_insert(struct prim_grid *grid, struct prim *prim, struct bounds bounds)
{
    const vec3s size = glms_vec3_sub(bounds.max, bounds.min);
    unsigned number = 0;
    while (number + 1 < PRIM_GRID_LEVELS && glms_vec3_max(size) > cell_size_m(number))
        number++;
    struct grid_level *level = &grid->levels[number];
    if (level->count++ == 0)
        *level = (struct grid_level){.count = 1, .corners = bounds_empty()};
    level->corners = bounds_with(level->corners, bounds.min);
    level->largest_size = glms_vec3_maxv(level->largest_size, glms_vec3_adds(size, ROUNDING_M));

    uint32_t at[3];
    locate(number, bounds.min, at);
    prim->place =
        (struct grid_place){.cell = cell_of(number, at[0], at[1], at[2]), .bounds = bounds};
    LIST_INSERT_HEAD(bucket_of(grid, prim->place.cell), prim, place.in_bucket);
}

void prim_grid_remove(struct prim_grid *grid, struct prim *prim)
{
    grid->levels[prim->place.cell >> LEVEL_SHIFT].count--;
    LIST_REMOVE(prim, place.in_bucket);
}

struct bounds prim_grid_extent(const struct prim_grid *grid)
{
    struct bounds extent = bounds_empty();
    for (const struct grid_level *level = grid->levels; level < grid->levels + PRIM_GRID_LEVELS;
         level++) {
        const vec3s farthest = glms_vec3_add(level->corners.max, level->largest_size);
        if (level->count > 0)
            extent = bounds_join(extent, (struct bounds){level->corners.min, farthest});
    }
    return extent;
}

/* Only prims whose cell, under the mask, is `cell`. */
static bool search_bucket(const struct grid_bucket *bucket, uint64_t cell, uint64_t mask,
                          const struct search *search)
{
    for (struct prim *prim = LIST_FIRST(bucket); prim; prim = LIST_NEXT(prim, place.in_bucket)) {
        if ((prim->place.cell & mask) == cell &&
            bounds_overlap(&prim->place.bounds, &search->near) &&
            !search->visit(prim, search->context))
            return false;
    }
    return true;
}

static bool search_whole_level(const struct prim_grid *grid, uint64_t level,
                               const struct search *search)
{
    for (size_t i = 0; i < (size_t)1 << grid->bucket_bits; i++) {
        if (!search_bucket(&grid->buckets[i], level << LEVEL_SHIFT, UINT64_MAX << LEVEL_SHIFT,
                           search))
            return false;
    }
    return true;
}

static bool search_level(const struct prim_grid *grid, unsigned number, const struct search *search)
{
    const struct grid_level *level = &grid->levels[number];
    const struct bounds reach = {glms_vec3_sub(search->near.min, level->largest_size),
                                 search->near.max};
    if (level->count == 0 || !bounds_overlap(&reach, &level->corners))
        return true;
    uint32_t low[3], high[3];
    locate(number, glms_vec3_maxv(reach.min, level->corners.min), low);
    locate(number, glms_vec3_minv(reach.max, level->corners.max), high);
    uint64_t cell_count = 1;
    for (int axis = 0; axis < 3; axis++)
        cell_count *= high[axis] >= low[axis] ? high[axis] - low[axis] + 1 : 0;
    if (cell_count >> grid->bucket_bits)
        return search_whole_level(grid, number, search);

    for (uint32_t z = low[2]; z <= high[2]; z++) {
        for (uint32_t y = low[1]; y <= high[1]; y++) {
            for (uint32_t x = low[0]; x <= high[0]; x++) {
                const uint64_t cell = cell_of(number, x, y, z);
                if (!search_bucket(bucket_of(grid, cell), cell, UINT64_MAX, search))
                    return false;
            }
        }
    }
    return true;
}

void prim_grid_visit(const struct prim_grid *grid, struct bounds near,
                     bool (*visit)(struct prim *prim, void *context), void *context)
{
    const struct search search = {near, visit, context};
    for (unsigned level = 0; level < PRIM_GRID_LEVELS; level++) {
        if (!search_level(grid, level, &search))
            return;
    }
}
