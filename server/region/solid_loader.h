/* Makes the solids that the world wants, from assets and away from the region's thread. */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct db;
struct recipe;
struct region;

struct solid_loader {
    uv_prepare_t before_waiting; /* runs once in each turn of the loop, and never wakes it */
    bool is_busy;
};

/* Its handle is closed with the loop's others. */
void solid_loader_start(struct region *region);

/* Of a sculpt or mesh; it blocks. The caller owns the result, which is NULL if there is none. */
struct solid *solid_loader_read(struct db *db, const struct recipe *recipe, bool is_for_looks);
