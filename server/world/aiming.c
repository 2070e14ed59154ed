/* The viewer names the prim that it drew under the pointer, and that counts for more than the ray:
 * the server's shapes are coarser, and other prims may have been clipped or invisible. */
#include "world/aiming.h"

#include <float.h>

#include "world/checks.h"
#include "world/space.h"
#include "world/transform.h"

enum { MAX_COORDINATE_M = 2 * WORLD_MAX_HEIGHT_M, MAX_RAY_M = 4096 };
static const float THINNEST_M = 0.001F;

static bool is_that_prim(const struct prim *prim, void *target)
{
    return prim == target;
}

static bool hits_box(struct prim *prim, vec3s from, vec3s motion, struct space_hit *hit)
{
    const struct pose pose = prim_pose_in_region(prim);
    const vec3s size = glms_vec3_maxv(to_glm(prim->scale), glms_vec3_broadcast(THINNEST_M));
    const struct shape box = {
        .kind = SHAPE_BOX, .position = pose.position, .rotation = pose.rotation, .size = size};
    hit->prim = prim;
    return shape_cast_ray(&box, from, motion, &hit->touch);
}

static bool cast(struct world *world, const struct aim *aim, struct space_hit *hit)
{
    const vec3s from = to_glm(aim->start);
    vec3s motion = glms_vec3_sub(to_glm(aim->end), from);
    if (glms_vec3_norm(motion) > MAX_RAY_M)
        motion = glms_vec3_scale_as(motion, MAX_RAY_M);
    const vec3s to = glms_vec3_add(from, motion);
    struct prim *target = world_find_prim_by_id(world, aim->target_id);
    const struct space_filter only_target = {
        .accepts = is_that_prim, .context = target, .sees_phantoms = true, .skips_terrain = true};
    if (target &&
        (space_cast_ray(world, from, to, &only_target, hit) || hits_box(target, from, motion, hit)))
        return true;
    return space_cast_ray(world, from, to, &(struct space_filter){.sees_phantoms = true}, hit);
}

bool aiming_find_surface(struct world *world, const struct aim *aim, struct surface *surface,
                         struct error *error)
{
    if (!vector_is_within(aim->start, -MAX_COORDINATE_M, MAX_COORDINATE_M) ||
        !vector_is_within(aim->end, -MAX_COORDINATE_M, MAX_COORDINATE_M))
        return error_set_kind(error, ERROR_REFUSED, "that is no place in this region");
    *surface = (struct surface){.point = to_glm(aim->end), .normal = GLMS_ZUP};
    struct space_hit hit;
    if (aim->bypasses_raycast || aim->ends_at_place)
        return true;
    if (!cast(world, aim, &hit))
        return lludp_uuid_is_null(aim->target_id) ||
               error_set_kind(error, ERROR_REFUSED, "there is no surface there; move closer");
    *surface = (struct surface){hit.touch.point, hit.prim ? hit.touch.normal : GLMS_ZUP, hit.prim};
    return true;
}

/* How far the prims' boxes reach from `origin`, along a unit vector. */
static float reach_m(struct object *const *objects, size_t count, vec3s origin, vec3s direction)
{
    float reach = -FLT_MAX;
    for (size_t i = 0; i < count; i++) {
        for (size_t link = 0; link < objects[i]->prim_count; link++) {
            const struct prim *prim = objects[i]->prims[link];
            const struct pose pose = prim_pose_in_region(prim);
            const vec3s within = glms_quat_rotatev(glms_quat_conjugate(pose.rotation), direction);
            const float half = prim->pcode == LLUDP_PCODE_PRIM
                                   ? glms_vec3_dot(glms_vec3_abs(within), to_glm(prim->scale)) / 2
                                   : 0;
            reach =
                fmaxf(reach, glms_vec3_dot(glms_vec3_sub(pose.position, origin), direction) + half);
        }
    }
    return reach;
}

static void move_together(struct object *const *objects, size_t count, vec3s from, vec3s to)
{
    for (size_t i = 0; i < count; i++) {
        struct prim *root = object_root(objects[i]);
        root->position = from_glm(glms_vec3_add(glms_vec3_sub(to_glm(root->position), from), to));
    }
}

void aiming_rest_on(const struct surface *surface, struct object *const *objects, size_t count)
{
    const vec3s first = to_glm(object_root(objects[0])->position);
    vec3s middle = first;
    for (int axis = 0; axis < 3; axis++) {
        vec3s along = GLMS_VEC3_ZERO;
        along.raw[axis] = 1;
        middle.raw[axis] += (reach_m(objects, count, first, along) -
                             reach_m(objects, count, first, glms_vec3_negate(along))) /
                            2;
    }
    const float depth_m = reach_m(objects, count, middle, glms_vec3_negate(surface->normal));
    move_together(objects, count, middle,
                  glms_vec3_muladds(surface->normal, depth_m, surface->point));
}

bool aiming_place(struct world *world, const struct aim *aim, struct object *const *objects,
                  size_t count, struct error *error)
{
    struct surface surface;
    if (!aiming_find_surface(world, aim, &surface, error))
        return false;
    if (aim->ends_at_place)
        move_together(objects, count, to_glm(object_root(objects[0])->position), surface.point);
    else
        aiming_rest_on(&surface, objects, count);
    return true;
}
