/* In doubles, because the difference of two floats may not be one. */
#include "geometry/bounds.h"

bool bounds_clip_ray(struct bounds bounds, vec3s from, vec3s to, struct clipped_ray *ray)
{
    double entry = 0, exit = 1, way[3];
    for (int axis = 0; axis < 3; axis++) {
        const double low = (double)bounds.min.raw[axis] - (double)from.raw[axis];
        const double high = (double)bounds.max.raw[axis] - (double)from.raw[axis];
        way[axis] = (double)to.raw[axis] - (double)from.raw[axis];
        if (way[axis] != 0) {
            entry = fmax(entry, (way[axis] > 0 ? low : high) / way[axis]);
            exit = fmin(exit, (way[axis] > 0 ? high : low) / way[axis]);
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    if (entry >= exit)
        return false;
    *ray = (struct clipped_ray){.skipped = (float)entry, .kept = (float)(exit - entry)};
    for (int axis = 0; axis < 3; axis++) {
        const double start = (double)from.raw[axis];
        const float low = bounds.min.raw[axis], high = bounds.max.raw[axis];
        ray->from.raw[axis] = glm_clamp((float)(start + entry * way[axis]), low, high);
        ray->motion.raw[axis] =
            glm_clamp((float)(start + exit * way[axis]), low, high) - ray->from.raw[axis];
    }
    return true;
}
