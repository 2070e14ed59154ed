#include "stream/cells.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum { CELL_SIZE_M = 16, SIDE_MAX = 32, SIZE_CLASSES = 3, FIRST_CAPACITY = 8 };

#define SMALL_RADIUS_M 1.5F
#define MEDIUM_RADIUS_M 6.0F

bool cells_init(struct cells *cells, uint32_t region_size_m)
{
    cells->side = (uint16_t)least(region_size_m / CELL_SIZE_M, SIDE_MAX);
    cells->cells_per_m = (float)cells->side / (float)region_size_m;
    cells->count = (uint16_t)(cells->side * cells->side * SIZE_CLASSES);
    cells->cells = calloc(cells->count + 1U, sizeof *cells->cells);
    return cells->cells;
}

void cells_free(struct cells *cells)
{
    for (unsigned i = 0; cells->cells && i <= cells->count; i++)
        free(cells->cells[i].slots);
    free(cells->cells);
}

uint16_t cells_index_for(const struct cells *cells, lludp_vec3 position, float radius_m)
{
    float last = (float)cells->side - 1;
    unsigned x = (unsigned)clamp(position.x * cells->cells_per_m, 0, last);
    unsigned y = (unsigned)clamp(position.y * cells->cells_per_m, 0, last);
    unsigned size_class = radius_m < SMALL_RADIUS_M ? 2 : radius_m < MEDIUM_RADIUS_M ? 1 : 0;
    return (uint16_t)((y * cells->side + x) * SIZE_CLASSES + size_class);
}

bool cell_add(struct cell *cell, uint32_t slot)
{
    if (cell->count == cell->capacity) {
        uint32_t capacity = cell->capacity ? cell->capacity * 2 : FIRST_CAPACITY;
        uint32_t *slots = realloc(cell->slots, capacity * sizeof *slots);
        if (!slots)
            return false;
        cell->slots = slots;
        cell->capacity = capacity;
    }
    if (cell->count == 0) {
        cell->bounds = (lludp_subject){.low = {INFINITY, INFINITY, INFINITY},
                                       .high = {-INFINITY, -INFINITY, -INFINITY}};
    }
    cell->slots[cell->count++] = slot;
    return true;
}

static void widen(float *low, float *high, float value)
{
    *low = value < *low ? value : *low;
    *high = value > *high ? value : *high;
}

void cell_cover(struct cell *cell, lludp_vec3 position, float radius_m)
{
    lludp_subject *bounds = &cell->bounds;
    widen(&bounds->low.x, &bounds->high.x, position.x);
    widen(&bounds->low.y, &bounds->high.y, position.y);
    widen(&bounds->low.z, &bounds->high.z, position.z);
    bounds->radius_m = clamp(radius_m, bounds->radius_m, INFINITY);
}

uint32_t cell_remove(struct cell *cell, uint32_t place)
{
    cell->slots[place] = cell->slots[--cell->count];
    return cell->slots[place];
}

float subject_nearest_m(const lludp_subject *subject, lludp_vec3 point)
{
    lludp_vec3 nearest = {clamp(point.x, subject->low.x, subject->high.x),
                          clamp(point.y, subject->low.y, subject->high.y),
                          clamp(point.z, subject->low.z, subject->high.z)};
    return vec3_distance(point, nearest);
}

float subject_farthest_m(const lludp_subject *subject, lludp_vec3 point)
{
    lludp_vec3 below = vec3_minus(point, subject->low);
    lludp_vec3 above = vec3_minus(subject->high, point);
    return vec3_length(
        (lludp_vec3){fmaxf(below.x, above.x), fmaxf(below.y, above.y), fmaxf(below.z, above.z)});
}
