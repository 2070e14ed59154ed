/* Boxes whose sides follow the axes. */
#pragma once

#include <cglm/struct/vec3.h>
#include <math.h>

struct bounds {
    vec3s min, max;
};

/* Holds nothing, until something is joined to it. */
static inline struct bounds bounds_empty(void)
{
    return (struct bounds){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};
}

static inline struct bounds bounds_around(vec3s centre, vec3s half_size)
{
    return (struct bounds){glms_vec3_sub(centre, half_size), glms_vec3_add(centre, half_size)};
}

static inline struct bounds bounds_join(struct bounds a, struct bounds b)
{
    return (struct bounds){glms_vec3_minv(a.min, b.min), glms_vec3_maxv(a.max, b.max)};
}

static inline struct bounds bounds_with(struct bounds bounds, vec3s point)
{
    return bounds_join(bounds, (struct bounds){point, point});
}

static inline struct bounds bounds_widen(struct bounds bounds, float margin)
{
    return (struct bounds){glms_vec3_subs(bounds.min, margin), glms_vec3_adds(bounds.max, margin)};
}

static inline bool bounds_overlap(const struct bounds *a, const struct bounds *b)
{
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y &&
           b->min.y <= a->max.y && a->min.z <= b->max.z && b->min.z <= a->max.z;
}

/* The stretch of a ray that lies within some bounds. */
struct clipped_ray {
    vec3s from, motion;
    float skipped, kept; /* as parts of the whole ray */
};

/* False if none does. The ends are finite, but may be however far away. */
bool bounds_clip_ray(struct bounds bounds, vec3s from, vec3s to, struct clipped_ray *ray);
