/* The shortest way from a convex thing to a line segment. */
#pragma once

#include <cglm/struct/vec3.h>

struct segment {
    vec3s from, to;
};

struct gap {
    vec3s point;  /* on the thing */
    vec3s normal; /* a unit, from there towards the segment */
    float width;  /* if negative, the segment must move so far along `normal` to get out */
};

struct triangle {
    vec3s corners[3];
    vec3s normal; /* a unit, to the side from which the corners go anticlockwise */
};

vec3s segment_nearest(struct segment segment, vec3s point);

/* The box and the sphere lie at the origin. */
struct gap gap_from_box(vec3s half_size, struct segment segment);
struct gap gap_from_sphere(float radius, struct segment segment);
struct gap gap_from_triangle(const struct triangle *triangle, struct segment segment);

/* Whether the point lies straight above or below the triangle, or within `margin` of that. */
bool triangle_covers(const struct triangle *triangle, vec3s point, float margin);
