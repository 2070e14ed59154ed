/* Draws a region from what is stored of it, one object at a time, so that neither the region's
 * thread nor a copy of its prims is needed. */
#pragma once

#include <stdatomic.h>

#include "region/map_tiles.h"

enum {
    DRAWING_MAX_TEXTURES = 4096, /* further ones count as grey */
    /* Of processor time. Past the first no further asset is read; past the second, no prim drawn.
     */
    DRAWING_ASSETS_S = 20,
    DRAWING_PRIMS_S = 40,
};

struct drawing_order {
    struct region_record region;
    bool is_forced;                  /* also if the tiles show the stored revision */
    const atomic_bool *is_cancelled; /* then it soon fails, with ERROR_BUSY */
};

/* It blocks, and writes nothing. `drawing` starts empty, and stays so if there is nothing new to
 * draw. The caller frees it, also after a failure. */
bool map_draw(struct db *db, const struct drawing_order *order, struct drawing *drawing,
              struct error *error);
