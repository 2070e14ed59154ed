/* A shape as the solver knows it, and the contacts between two of them. */
#pragma once

#include "geometry/shape.h"
#include "world/solver.h"

enum { COLLIDER_MAX_TRIANGLES = 2048, COLLIDER_MAX_CONTACTS = 6 };

struct finish {
    float friction, restitution;
};

struct collider {
    dGeomID geom;
    struct mesh *mesh; /* NULL unless it is made of triangles */
    struct finish finish;
};

/* Triangles being gathered, each anticlockwise from outside. It starts as zeros. */
struct triangles {
    vec3s *corners;
    uint32_t count;
    bool has_overflowed; /* the limit, or memory */
};

/* A shape_triangle_visitor for a struct triangles. It leaves out those that have no area. */
void triangles_add(const vec3s corners[3], void *context);
void triangles_free(struct triangles *triangles);

/* Takes the triangles. False if there are none, or no memory. */
bool collider_of_triangles(struct collider *collider, struct triangles *triangles,
                           struct finish finish);
/* A sphere, or the box of any other shape, where the shape is. */
struct collider collider_of_outline(const struct shape *shape, struct finish finish);
/* It is upright. */
struct collider collider_of_capsule(struct capsule capsule, struct finish finish);
struct collider collider_of_level(float height_m, struct finish finish);
void collider_free(struct collider *collider);

struct bounds collider_bounds(const struct collider *collider);

/* Has the solver's next step keep them apart. `moving` has a body. Gives the number of contacts. */
unsigned collider_meet(struct solver *solver, const struct collider *moving,
                       const struct collider *other);
