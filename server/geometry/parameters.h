/* A prim's packed shape as numbers, held to the ranges that viewers hold it to. Any bytes will do.
 *
 * The shape is a flat profile, swept along a path. */
#pragma once

#include <lludp/entity.h>

#include "geometry/bounds.h"

enum outline { OUTLINE_CIRCLE, OUTLINE_SQUARE, OUTLINE_TRIANGLE, OUTLINE_HALF_CIRCLE };

/* The last two are relics that no viewer offers, but that all draw. */
enum path { PATH_LINE, PATH_CIRCLE, PATH_ZIGZAG, PATH_HOOK };

/* Parts of the whole, from 0 to 1. */
struct cut {
    float begin, end;
};

struct parameters {
    enum outline profile, hole; /* a hole is never a half circle */
    float hollow;
    struct cut profile_cut, path_cut;
    enum path path;
    /* On a line, the far end's size; above 1, 2 less the near end's. On a circle, the profile's. */
    float scale[2];
    float shear[2], taper[2];
    float twist_begin, twist_end; /* in half turns on a line, and whole ones on a circle */
    float revolutions, radius_offset, skew;
};

struct parameters parameters_of(const lludp_shape *shape);

/* Whether it is the whole box, or the whole ball, of size 1. */
bool parameters_are_box(const struct parameters *parameters);
bool parameters_are_ball(const struct parameters *parameters);

/* No point of the shape is farther from the origin along each axis. It is quick, and not tight. */
vec3s parameters_reach(const struct parameters *parameters);
