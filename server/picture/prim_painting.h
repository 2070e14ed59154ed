/* Prims on a canvas: their real shapes, in their tints times their textures' mean colours. */
#pragma once

#include <cglm/struct/vec4.h>

#include "picture/canvas.h"

enum { PAINTING_MAX_ALTITUDE_M = 256 }; /* over ground or water; above it are skyboxes */

/* Where the painter gets what is stored in assets. */
struct paint_supply {
    vec4s (*colour_of)(lludp_uuid texture_id, void *context); /* with its opacity */
    /* Of a sculpt or mesh. The painter takes it. NULL leaves the prim out. */
    struct solid *(*solid_of)(const struct recipe *recipe, void *context);
    void *context;
};

/* `world` is the canvas's, and keeps the solids. The prim need not be in it. */
void prim_paint(struct canvas *canvas, struct world *world, const struct prim *prim,
                const struct paint_supply *supply);
