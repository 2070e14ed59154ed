/* A surface of triangles, made for a prim of size 1 and shared by all prims of that shape.
 *
 * Seen from outside, a triangle's corners go anticlockwise. Parametric prims and hulls are closed;
 * sculpts and meshes need not be. A solid never changes. One thread uses it at a time. */
#pragma once

#include <stdint.h>

#include "geometry/bounds.h"

struct solid {
    vec3s *vertices; /* three floats each */
    uint32_t (*triangles)[3];
    uint32_t vertex_count, triangle_count;
    struct bounds bounds;
    float volume; /* that it encloses; a guess if it is not closed */

    struct solid_node *nodes;
    uint32_t node_count;
    uint32_t holders;
};

/* It lasts until its last holder has released it. Releasing takes NULL. */
struct solid *solid_hold(struct solid *solid);
void solid_release(struct solid *solid);
