/* Finds prims by where they are. Each lies in one cell, of the finest of several grids whose cells
 * are as large as it is; so a huge prim costs what a small one does. All cells share one hash
 * table, and the links are in the prims, so nothing here can fail once it is made. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

#include "base/error.h"
#include "geometry/bounds.h"

enum { PRIM_GRID_LEVELS = 16 };

struct prim;

/* A prim's part of it. */
struct grid_place {
    LIST_ENTRY(prim) in_bucket;
    uint64_t cell;
    struct bounds bounds;
};

struct grid_level {
    size_t count;
    /* These two only grow, until the level is empty. */
    struct bounds corners; /* around its prims' lowest corners */
    vec3s largest_size;
};

LIST_HEAD(grid_bucket, prim);

struct prim_grid {
    struct grid_bucket *buckets;
    unsigned bucket_bits;
    struct grid_level levels[PRIM_GRID_LEVELS];
};

bool prim_grid_init(struct prim_grid *grid, uint32_t region_size_m, struct error *error);
void prim_grid_free(struct prim_grid *grid);

/* Bounds lie within 500 km of the origin. */
void prim_grid_insert(struct prim_grid *grid, struct prim *prim, struct bounds bounds);
void prim_grid_remove(struct prim_grid *grid, struct prim *prim);

/* Around all its prims, though not tightly. */
struct bounds prim_grid_extent(const struct prim_grid *grid);

/* Each prim whose bounds overlap `near`, once, until `visit` returns false. */
void prim_grid_visit(const struct prim_grid *grid, struct bounds near,
                     bool (*visit)(struct prim *prim, void *context), void *context);
