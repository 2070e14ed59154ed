/* All that a solid depends on: prims with equal recipes share one. */
#pragma once

#include <lludp/entity.h>

#include "geometry/solid.h"

/* The protocol's numbers. The first four say how a sculpt's edges are stitched together. */
enum sculpt_kind {
    SCULPT_NONE,
    SCULPT_SPHERE,
    SCULPT_TORUS,
    SCULPT_PLANE,
    SCULPT_CYLINDER,
    SCULPT_MESH,
};

/* The parts of a prim's sculpt type. */
enum { SCULPT_KIND_MASK = 7, SCULPT_INVERTED = 64, SCULPT_MIRRORED = 128 };

struct recipe {
    lludp_shape shape;   /* zeros for a sculpt or mesh */
    lludp_uuid asset_id; /* of a sculpt or mesh */
    uint8_t sculpt_type; /* 0 for a parametric prim */
    bool is_convex;
};

/* The solid of a parametric prim, which the caller owns. NULL without memory, or if it has no
 * surface at all. */
struct solid *recipe_extrude(const struct recipe *recipe);
