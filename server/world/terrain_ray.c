/* The ground is flat between the lines on which x, y or x - y is whole. So is a ray's height above
 * it, which is therefore measured only where the ray crosses one. */
#include "world/terrain_ray.h"

enum { LINE_FAMILIES = 3 };

struct crossings {
    double next, spacing; /* as parts of the ray */
};

static struct crossings crossings_of(float start, float run)
{
    if (run == 0)
        return (struct crossings){.next = INFINITY};
    const float way = run > 0 ? floorf(start) + 1 - start : start - ceilf(start) + 1;
    return (struct crossings){(double)way / fabs((double)run), 1 / fabs((double)run)};
}

static vec3s point_at(const struct clipped_ray *ray, double part)
{
    return glms_vec3_muladds(ray->motion, (float)part, ray->from);
}

static double clearance_m(const struct terrain *terrain, vec3s point)
{
    return (double)(point.z - terrain_height_at(terrain, point.x, point.y));
}

static vec3s normal_at(const struct terrain *terrain, vec3s point)
{
    const float x = floorf(point.x), y = floorf(point.y);
    const bool is_south_east = point.x - x > point.y - y;
    const float row = is_south_east ? y : y + 1, column = is_south_east ? x + 1 : x;
    return glms_vec3_normalize((vec3s){{
        terrain_height_at(terrain, x, row) - terrain_height_at(terrain, x + 1, row),
        terrain_height_at(terrain, column, y) - terrain_height_at(terrain, column, y + 1),
        1,
    }});
}

bool terrain_cast_ray(const struct terrain *terrain, vec3s from, vec3s to, struct touch *touch)
{
    const float size_m = (float)terrain->size_m;
    const struct bounds land = {{{0, 0, TERRAIN_MIN_HEIGHT_M - 1}},
                                {{size_m, size_m, TERRAIN_MAX_HEIGHT_M + 1}}};
    struct clipped_ray ray;
    if (!bounds_clip_ray(land, from, to, &ray))
        return false;
    struct crossings lines[LINE_FAMILIES] = {
        crossings_of(ray.from.x, ray.motion.x),
        crossings_of(ray.from.y, ray.motion.y),
        crossings_of(ray.from.x - ray.from.y, ray.motion.x - ray.motion.y),
    };
    double part = 0, above_m = clearance_m(terrain, ray.from);
    while (part < 1) {
        struct crossings *first = lines;
        for (int i = 1; i < LINE_FAMILIES; i++)
            first = lines[i].next < first->next ? &lines[i] : first;
        const double next = fmin(first->next, 1);
        const double next_above_m = clearance_m(terrain, point_at(&ray, next));
        if (above_m >= 0 && next_above_m <= 0 && next_above_m < above_m) {
            const double hit = part + (next - part) * above_m / (above_m - next_above_m);
            const vec3s normal = normal_at(terrain, point_at(&ray, (part + next) / 2));
            *touch = (struct touch){point_at(&ray, hit), normal, normal,
                                    .fraction = ray.skipped + ray.kept * (float)hit};
            return true;
        }
        first->next += first->spacing;
        part = next;
        above_m = next_above_m;
    }
    return false;
}
