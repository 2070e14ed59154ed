/* A region seen from straight above, with the sun in the north-west: for each sample, the height
 * and the lit colour of whatever is highest there. Colours run from 0 to 1.
 *
 * Paint the ground, then triangles in any order; add water and shadows; then cut the tiles. */
#pragma once

#include <cglm/struct/vec3.h>

#include "picture/tile.h"
#include "world/world.h"

enum {
    CANVAS_MAX_FINE_SIZE_M = 512, /* up to which a pixel is the mean of four samples */
    CANVAS_MAX_EFFORT = 1 << 30,  /* in samples tested; triangles past it are left out */
};

struct canvas {
    const struct world *world;
    uint32_t samples_per_m, side;
    struct sample *samples; /* by row from the south */
    int64_t effort_left;
};

/* Of the world it uses only the terrain and the settings. */
bool canvas_open(struct canvas *canvas, const struct world *world, struct error *error);
/* Takes one that is all zeros. */
void canvas_close(struct canvas *canvas);

void canvas_paint_ground(struct canvas *canvas, const vec3s layers[GROUND_LAYER_COUNT]);
/* In the region's frame; either side may be up. */
void canvas_paint_triangle(struct canvas *canvas, const vec3s corners[3], vec3s colour);
void canvas_add_water_and_shadows(struct canvas *canvas);

/* `column` and `row` count tiles from the south-west. */
void canvas_cut_tile(const struct canvas *canvas, uint32_t column, uint32_t row, struct tile *tile);
