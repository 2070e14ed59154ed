/* One who only reaches into prims is pressed out of them. Failing that, places are tried at growing
 * distances, upward first. */
#include "world/clearance.h"

#include <cglm/ray.h>

#include "world/body.h"
#include "world/checks.h"
#include "world/space.h"

enum { PRESSES = 4, BEARINGS = 8, AXES = 3 };

static const float HARMLESS_DEPTH_M = 0.005F;
static const float PRESS_MARGIN_M = 0.01F;
static const float FIRST_DISTANCE_M = 0.4F, DISTANCE_GROWTH = 1.4F;
static const float FURTHEST_SIDEWAYS_M = 8;

vec3s clearance_in_region(const struct world *world, vec3s at, float height_m)
{
    const float far_edge_m = (float)world->size_m - BODY_EDGE_MARGIN_M;
    const float x = number_clamp(at.x, BODY_EDGE_MARGIN_M, far_edge_m);
    const float y = number_clamp(at.y, BODY_EDGE_MARGIN_M, far_edge_m);
    const float lowest_m = terrain_height_at(&world->terrain, x, y) + height_m / 2;
    return (vec3s){{x, y, number_clamp(at.z, lowest_m, BODY_CEILING_M)}};
}

struct ray {
    vec3s from, direction;
    int exits; /* less entries */
};

static void count_crossing(const vec3s corners[3], void *context)
{
    struct ray *ray = context;
    vec3s a = corners[0], b = corners[1], c = corners[2];
    if (!glm_ray_triangle(ray->from.raw, ray->direction.raw, a.raw, b.raw, c.raw, NULL))
        return;
    const vec3s outward = glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
    ray->exits += glms_vec3_dot(outward, ray->direction) > 0 ? 1 : -1;
}

struct enclosure {
    struct world *world;
    vec3s point;
    bool is_found;
};

/* A mesh need not be closed, so it must be left in all six directions. */
static bool check_enclosure(struct prim *prim, void *context)
{
    struct enclosure *enclosure = context;
    struct shape shape;
    if (space_prim_shape(enclosure->world, prim, &shape) != SOLIDITY_SOLID ||
        shape.kind != SHAPE_TRIANGLES)
        return true;
    const vec3s from = enclosure->point;
    for (int way = 0; way < 2 * AXES; way++) {
        struct ray ray = {.from = from};
        ray.direction.raw[way % AXES] = way < AXES ? 1 : -1;
        const vec3s to = glms_vec3_muladds(ray.direction, 2 * PRIM_MAX_SIZE_M, from);
        shape_visit_triangles(&shape, bounds_with((struct bounds){from, from}, to), count_crossing,
                              &ray);
        if (ray.exits <= 0)
            return true;
    }
    enclosure->is_found = true;
    return false;
}

static bool is_enclosed(struct world *world, vec3s point)
{
    struct enclosure enclosure = {world, point, false};
    space_visit(world, (struct bounds){point, point}, check_enclosure, &enclosure);
    return enclosure.is_found;
}

static bool reaches_into_prim(struct world *world, vec3s at, float height_m, struct touch *deepest)
{
    struct space_hit hit;
    if (space_overlap(world, figure_trunk(figure_of(height_m), at), NULL, &hit, 1) == 0)
        return false;
    *deepest = hit.touch;
    return hit.touch.depth > HARMLESS_DEPTH_M;
}

static bool has_room(struct world *world, vec3s at, float height_m)
{
    struct touch touch;
    return !reaches_into_prim(world, at, height_m, &touch) && !is_enclosed(world, at);
}

static bool press_out(struct world *world, vec3s *at, float height_m)
{
    for (int presses = 0; presses <= PRESSES; presses++) {
        struct touch touch;
        if (!reaches_into_prim(world, *at, height_m, &touch))
            return !is_enclosed(world, *at);
        /* From deep inside, the shortest way out may lead down through a floor. */
        if (touch.depth > figure_of(height_m).step_m)
            return false;
        *at = clearance_in_region(
            world, glms_vec3_muladds(touch.normal, touch.depth + PRESS_MARGIN_M, *at), height_m);
    }
    return false;
}

static bool find_room_at(struct world *world, vec3s around, float distance_m, float height_m,
                         vec3s *place)
{
    *place = clearance_in_region(world, glms_vec3_muladds(GLMS_ZUP, distance_m, around), height_m);
    if (has_room(world, *place, height_m))
        return true;
    for (int bearing = 0; bearing < BEARINGS && distance_m <= FURTHEST_SIDEWAYS_M; bearing++) {
        const float angle = 2 * GLM_PIf * (float)bearing / BEARINGS;
        const vec3s way = {{cosf(angle), sinf(angle), 0}};
        *place = clearance_in_region(world, glms_vec3_muladds(way, distance_m, around), height_m);
        if (has_room(world, *place, height_m))
            return true;
    }
    return false;
}

vec3s clearance_among_prims(struct world *world, vec3s at, float height_m)
{
    at = clearance_in_region(world, at, height_m);
    vec3s place = at;
    if (press_out(world, &place, height_m))
        return place;
    float distance_m = FIRST_DISTANCE_M;
    while (!find_room_at(world, at, distance_m, height_m, &place) && distance_m < BODY_CEILING_M)
        distance_m *= DISTANCE_GROWTH;
    return place;
}
