/* What an avatar collides as: a capsule that floats a step's height above its feet.
 *
 *       .-.
 *       | |    the trunk, which walls and ceilings stop
 *       '-'
 *        :     the legs, which only look for a floor
 *     ---'---
 *
 * Stairs and kerbs pass under the trunk, and a slope of over 70 degrees meets it before the feet.
 * Physical objects meet a capsule that reaches down to the ankles, so that small ones are kicked.
 */
#pragma once

#include "geometry/shape.h"

struct figure {
    float half_height_m, radius_m, step_m;
};

static inline struct figure figure_of(float height_m)
{
    const float widest_radius_m = 0.25F, highest_step_m = 0.5F;
    return (struct figure){height_m / 2, fminf(widest_radius_m, height_m / 4),
                           fminf(highest_step_m, height_m / 3)};
}

static inline struct capsule figure_above(struct figure figure, vec3s centre, float lowest_m)
{
    struct capsule capsule = {centre, centre, figure.radius_m};
    capsule.bottom.z += lowest_m + figure.radius_m - figure.half_height_m;
    capsule.top.z += figure.half_height_m - figure.radius_m;
    return capsule;
}

static inline struct capsule figure_trunk(struct figure figure, vec3s centre)
{
    return figure_above(figure, centre, figure.step_m);
}

static inline struct capsule figure_to_ankles(struct figure figure, vec3s centre)
{
    return figure_above(figure, centre, figure.step_m / 5);
}

static inline struct bounds figure_bounds(struct figure figure, vec3s centre)
{
    return bounds_around(centre, (vec3s){{figure.radius_m, figure.radius_m, figure.half_height_m}});
}
