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
};

/* Takes NULL. */
void solid_destroy(struct solid *solid);

size_t solid_size_bytes(const struct solid *solid);

/* A box that moves in a straight line; it may have no size, and no motion. */
struct probe {
    vec3s centre, half_size, motion;
    float reach; /* the part of the motion that is still of interest */
};

/* The part of its motion after which the probe first touches `bounds`; above its reach if never. */
float probe_entry(const struct probe *probe, const struct bounds *bounds);

/* Returns whether to go on. It may shorten the probe's reach. */
typedef bool solid_visitor(const uint32_t corners[3], void *context);

/* At least those triangles that the probe touches, each once. */
void solid_visit(const struct solid *solid, const struct probe *probe, solid_visitor *visit,
                 void *context);

enum { SOLID_MAX_TRIANGLES = 1 << 17, SOLID_MAX_VERTICES = 1 << 18 };

/* A solid in the making; all zeros is an empty one. Passing a limit, naming a vertex that is not
 * there, or running out of memory sets `failed`, which stays set. */
struct draft {
    vec3s *vertices;
    uint32_t (*triangles)[3];
    uint32_t vertex_count, triangle_count;
    bool failed;
};

/* The vertex must be finite. */
void draft_add_vertex(struct draft *draft, vec3s vertex);
/* Leaves out a triangle that has two corners in one place. */
void draft_add_triangle(struct draft *draft, uint32_t a, uint32_t b, uint32_t c);
/* The corners go anticlockwise, and the diagonal starts at the first. */
void draft_add_quad(struct draft *draft, uint32_t a, uint32_t b, uint32_t c, uint32_t d);
/* Reflects it in the plane x = 0. */
void draft_mirror(struct draft *draft);
void draft_free(struct draft *draft);

/* Empties the draft. The caller owns the result, which is NULL if the draft had failed or had no
 * triangle. */
struct solid *draft_finish(struct draft *draft);
