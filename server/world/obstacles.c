/* Every move is a sweep, so no speed takes an avatar through anything. It stops a little short of
 * what it hits, so that the next sweep starts clear of it. */
#include "world/obstacles.h"

static const float SKIN_M = 0.01F;
static const float TOUCHING_M = 0.03F;
static const float REBOUND_M = 0.002F; /* so that rounding does not catch a slide on its own wall */
static const float FOOT_SHARE = 0.8F;  /* of the trunk's radius, so that feet do not touch walls */
static const float TOE_RADIUS_M = 0.01F;
/* The upward parts of normals. */
static const float STEEPEST_FLOOR = 0.35F, STEEPEST_CEILING = -0.9F;
static const float SAME_DIRECTION = 0.999F;

static bool is_physical(const struct prim *prim, void *context)
{
    (void)context;
    return object_has_flag(prim->object, LLUDP_OBJECT_PHYSICAL);
}

static struct space_filter solid_prims(const struct obstacles *obstacles)
{
    return (struct space_filter){.nearby = &obstacles->nearby};
}

static struct space_filter physical_prims(const struct obstacles *obstacles)
{
    return (struct space_filter){.accepts = is_physical, .nearby = &obstacles->nearby};
}

static bool note_prim(struct prim *prim, void *context)
{
    struct obstacles *obstacles = context;
    struct space_nearby *nearby = &obstacles->nearby;
    if (object_has_flag(prim->object, LLUDP_OBJECT_PHANTOM))
        return true;
    obstacles->has_prims = true;
    obstacles->has_physical |= is_physical(prim, NULL);
    if (nearby->count < SPACE_NEARBY_MAX_PRIMS)
        nearby->prims[nearby->count] = prim;
    return ++nearby->count <= SPACE_NEARBY_MAX_PRIMS || !obstacles->has_physical;
}

struct obstacles obstacles_near(struct world *world, float height_m, vec3s from, vec3s to,
                                float depth_m)
{
    struct obstacles obstacles = {.world = world, .figure = figure_of(height_m)};
    struct bounds near =
        bounds_join(figure_bounds(obstacles.figure, from), figure_bounds(obstacles.figure, to));
    near.min.z -= depth_m;
    obstacles.nearby.bounds = bounds_widen(near, TOUCHING_M);
    space_visit(world, obstacles.nearby.bounds, note_prim, &obstacles);
    return obstacles;
}

static bool leads_into(vec3s motion, vec3s normal)
{
    const float rounding = 1e-4F;
    return glms_vec3_dot(motion, normal) < -rounding;
}

static bool is_clear_of(const struct walls *walls, vec3s motion)
{
    for (uint32_t i = 0; i < walls->count; i++) {
        if (leads_into(motion, walls->normals[i]))
            return false;
    }
    return true;
}

vec3s walls_deflect(const struct walls *walls, vec3s motion)
{
    if (is_clear_of(walls, motion))
        return motion;
    for (uint32_t i = 0; i < walls->count; i++) {
        const vec3s normal = walls->normals[i];
        const vec3s along = glms_vec3_muladds(normal, -glms_vec3_dot(motion, normal), motion);
        if (leads_into(motion, normal) && is_clear_of(walls, along))
            return along;
    }
    for (uint32_t i = 0; i < walls->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (fabsf(glms_vec3_dot(walls->normals[i], walls->normals[j])) > SAME_DIRECTION)
                continue;
            const vec3s crease = glms_vec3_crossn(walls->normals[i], walls->normals[j]);
            const vec3s along = glms_vec3_scale(crease, glms_vec3_dot(motion, crease));
            if (is_clear_of(walls, along))
                return along;
        }
    }
    return GLMS_VEC3_ZERO;
}

static bool is_on_face(const struct touch *touch)
{
    return glms_vec3_dot(touch->normal, touch->face_normal) > SAME_DIRECTION;
}

/* Anything but a slope or a ceiling. Its normal is then made level. */
static bool stands_as_wall(struct touch *touch)
{
    const vec3s normal = touch->normal;
    const bool is_slope = normal.z >= STEEPEST_FLOOR && is_on_face(touch);
    if (is_slope || normal.z < STEEPEST_CEILING || normal.z > SAME_DIRECTION)
        return false;
    touch->normal = glms_vec3_normalize((vec3s){{normal.x, normal.y, 0}});
    return true;
}

static bool sweep(struct obstacles *obstacles, vec3s at, vec3s motion, struct space_hit *hit)
{
    const struct figure figure = obstacles->figure;
    const struct space_filter solid = solid_prims(obstacles), physical = physical_prims(obstacles);
    bool has_hit = space_sweep(obstacles->world, figure_trunk(figure, at), motion, &solid, hit);
    struct space_hit low;
    if (obstacles->has_physical && (motion.x != 0 || motion.y != 0) &&
        space_sweep(obstacles->world, figure_to_ankles(figure, at), motion, &physical, &low) &&
        (!has_hit || low.touch.fraction < hit->touch.fraction)) {
        *hit = low;
        has_hit = true;
    }
    return has_hit;
}

static void note_hit(struct obstacles *obstacles, const struct space_hit *hit)
{
    obstacles->was_touched = true;
    obstacles->is_awaited |= hit->is_awaited;
    if (is_physical(hit->prim, NULL) && hit->touch.normal.z < STEEPEST_FLOOR) {
        obstacles->pushed = hit->prim;
        obstacles->push_direction = glms_vec3_negate(hit->touch.normal);
    }
}

static vec3s move(struct obstacles *obstacles, vec3s at, vec3s to, bool is_on_foot)
{
    if (!obstacles->has_prims || glms_vec3_eqv(at, to))
        return to;
    struct walls met = {0};
    vec3s wanted = glms_vec3_sub(to, at), motion = wanted;
    while (met.count < WALLS_MAX) {
        struct space_hit hit;
        if (!sweep(obstacles, at, motion, &hit))
            return met.count == 0 ? to : glms_vec3_add(at, motion);
        const float approach_m = fmaxf(-glms_vec3_dot(motion, hit.touch.normal), REBOUND_M);
        const float share = fmaxf(hit.touch.fraction - SKIN_M / approach_m, 0);
        at = glms_vec3_muladds(motion, share, at);
        if (is_on_foot)
            stands_as_wall(&hit.touch);
        note_hit(obstacles, &hit);
        met.normals[met.count++] = hit.touch.normal;
        wanted = glms_vec3_scale(wanted, 1 - share);
        motion = walls_deflect(&met, wanted);
        if (glms_vec3_norm(motion) < REBOUND_M)
            break;
        motion = glms_vec3_muladds(hit.touch.normal, REBOUND_M, motion);
    }
    return at;
}

vec3s obstacles_slide(struct obstacles *obstacles, vec3s from, vec3s to)
{
    return move(obstacles, from, to, false);
}

vec3s obstacles_walk(struct obstacles *obstacles, vec3s from, vec3s to)
{
    return move(obstacles, from, to, true);
}

bool obstacles_hold_up(struct obstacles *obstacles, vec3s at)
{
    const float trial_m = 0.1F;
    return at.z - obstacles_slide(obstacles, at, (vec3s){{at.x, at.y, at.z - trial_m}}).z <
           2 * SKIN_M;
}

enum tread { TREAD_NOTHING, TREAD_FLOOR, TREAD_STEEP };

/* Lowers a ball from the bottom of the trunk. */
static enum tread tread(struct obstacles *obstacles, vec3s at, float depth_m, float radius_m,
                        struct floor *floor)
{
    const struct figure figure = obstacles->figure;
    const vec3s start = figure_trunk(figure, at).bottom;
    const float feet_m = at.z - figure.half_height_m;
    const vec3s motion = {{0, 0, feet_m - depth_m - (start.z - radius_m)}};
    const struct space_filter solid = solid_prims(obstacles);
    struct space_hit hit;
    if (!space_sweep(obstacles->world, (struct capsule){start, start, radius_m}, motion, &solid,
                     &hit))
        return TREAD_NOTHING;
    const struct touch *touch = &hit.touch;
    const vec3s normal = touch->face_normal.z >= STEEPEST_FLOOR ? touch->face_normal : GLMS_ZUP;
    /* On a slope the ball touches uphill of the centre. */
    const float fall_m =
        (normal.x * (at.x - touch->point.x) + normal.y * (at.y - touch->point.y)) / normal.z;
    float height_m = touch->point.z - fmaxf(fall_m, 0);
    if (hit.is_awaited) {
        obstacles->is_awaited = true;
        height_m = fminf(height_m, feet_m);
    } else if (fmaxf(touch->normal.z, touch->face_normal.z) < STEEPEST_FLOOR ||
               touch->point.z > feet_m + figure.step_m + TOUCHING_M) {
        return TREAD_STEEP;
    }
    if (height_m + figure.half_height_m > floor->rest_m)
        *floor = (struct floor){height_m + figure.half_height_m, true, normal};
    return TREAD_FLOOR;
}

struct floor obstacles_find_floor(struct obstacles *obstacles, vec3s at, float depth_m)
{
    const struct figure figure = obstacles->figure;
    struct floor floor = {.rest_m = terrain_height_at(&obstacles->world->terrain, at.x, at.y) +
                                    figure.half_height_m};
    depth_m = fmaxf(fminf(depth_m, at.z - floor.rest_m), 0);
    if (obstacles->has_prims &&
        tread(obstacles, at, depth_m, figure.radius_m * FOOT_SHARE, &floor) == TREAD_STEEP)
        tread(obstacles, at, depth_m, TOE_RADIUS_M, &floor);
    return floor;
}

/* As the end of the next prim does, in a flat wall of several. The hits come deepest first. */
static bool lies_behind_deeper(const struct space_hit *hits, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        const vec3s apart = glms_vec3_sub(hits[index].touch.point, hits[i].touch.point);
        if (glms_vec3_dot(apart, hits[i].touch.normal) < REBOUND_M)
            return true;
    }
    return false;
}

static void add_walls(struct walls *walls, struct world *world, struct capsule capsule,
                      const struct space_filter *filter, bool is_on_foot)
{
    struct space_hit hits[WALLS_MAX];
    capsule.radius += TOUCHING_M;
    const size_t count = space_overlap(world, capsule, filter, hits, WALLS_MAX);
    for (size_t i = 0; i < count && walls->count < WALLS_MAX; i++) {
        struct touch touch = hits[i].touch;
        if (!lies_behind_deeper(hits, i) && (!is_on_foot || stands_as_wall(&touch)))
            walls->normals[walls->count++] = touch.normal;
    }
}

struct walls obstacles_find_walls(struct obstacles *obstacles, vec3s at, bool is_on_foot)
{
    const struct figure figure = obstacles->figure;
    const struct space_filter solid = solid_prims(obstacles), physical = physical_prims(obstacles);
    struct walls walls = {0};
    if (obstacles->has_prims)
        add_walls(&walls, obstacles->world, figure_trunk(figure, at), &solid, is_on_foot);
    if (obstacles->has_physical)
        add_walls(&walls, obstacles->world, figure_to_ankles(figure, at), &physical, is_on_foot);
    return walls;
}
