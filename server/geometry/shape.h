/* A solid with a place and a size, and what touches it. Lengths are metres, in the frame that the
 * shape is placed in. Triangles stop things from both sides. */
#pragma once

#include <cglm/struct/quat.h>

#include "geometry/solid.h"

enum shape_kind {
    SHAPE_BOX,
    SHAPE_SPHERE, /* its three sizes are equal */
    SHAPE_TRIANGLES,
};

struct shape {
    versors rotation;
    vec3s position;
    vec3s size; /* whole lengths, above zero; it multiplies the solid's vertices */
    enum shape_kind kind;
    struct solid *solid; /* of SHAPE_TRIANGLES; else NULL */
    /* Optional: how many more triangles the queries below may test. They count it down. */
    uint32_t *effort_left;
};

/* All within `radius` of the line between the two centres. */
struct capsule {
    vec3s bottom, top;
    float radius;
};

struct touch {
    vec3s point;  /* on the shape */
    vec3s normal; /* a unit, from the shape towards what touches it */
    /* That of the face touched, on the same side. It differs from `normal` at an edge, such as
     * that of a stair. */
    vec3s face_normal;
    float depth;    /* of an overlap: how far along `normal` the capsule must move to end it */
    float fraction; /* of a sweep or ray: how much of the motion comes before the touch */
};

typedef void shape_triangle_visitor(const vec3s corners[3], void *context);

/* The placed triangles of a SHAPE_TRIANGLES that may reach into `near`. */
void shape_visit_triangles(const struct shape *shape, struct bounds near,
                           shape_triangle_visitor *visit, void *context);

/* Where the capsule overlaps the shape: the deepest touch in each direction, up to `capacity`. A
 * capsule that is wholly inside a SHAPE_TRIANGLES does not touch it. */
size_t shape_overlap(const struct shape *shape, struct capsule capsule, struct touch *touches,
                     size_t capacity);

/* The first touch of a moving capsule. A face that it overlaps from the start stops it at once if
 * the motion leads deeper, and not at all otherwise. */
bool shape_sweep(const struct shape *shape, struct capsule capsule, vec3s motion,
                 struct touch *touch);

/* The first touch of a moving point. It leaves a box or sphere that it starts in untouched. */
bool shape_cast_ray(const struct shape *shape, vec3s from, vec3s motion, struct touch *touch);

/* Whether a sweep's touch is to be preferred to an earlier find: it comes sooner, or comes at the
 * same edge and meets its face more squarely. */
bool touch_precedes(const struct touch *touch, const struct touch *other, vec3s motion);

/* Around the box `local`, once that is turned and moved. */
struct bounds bounds_placed(struct bounds local, vec3s position, versors rotation);
struct bounds capsule_bounds(struct capsule capsule);
