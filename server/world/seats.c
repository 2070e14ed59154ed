/* A prim without a sit target counts as its bounding box. The avatar sits on the face that is
 * nearest to level, with its legs over the edge nearest to the click. */
#include "world/seats.h"

#include <cglm/struct/mat3.h>

#include "world/checks.h"
#include "world/transform.h"

/* Furniture is built for where other grids put an avatar: this far along the prim's z from the
 * target, and then back along the target's own z. */
static const float TARGET_RAISE_M = 0.4F;
static const float TARGET_SINK_M = 0.05F;

static const float CENTRE_ABOVE_SURFACE_M = 0.45F;
static const float EDGE_PULL_M = 1; /* a click further from every edge is taken as it is */
static const float ELBOW_ROOM_M = 0.5F;
/* Where to try along the edge, from the click. */
static const float SHIFTS_M[] = {0, 0.6F, -0.6F, 1.2F, -1.2F, 1.8F, -1.8F};

static struct seat seat_at(const struct prim *prim, struct pose in_prim, bool is_on_target)
{
    const struct pose pose = pose_within(prim_pose_in_object(prim), in_prim);
    return (struct seat){.prim = prim,
                         .is_on_target = is_on_target,
                         .root_local_id = object_root(prim->object)->local_id,
                         .position = from_glm(pose.position),
                         .rotation = rotation_from_glm(pose.rotation),
                         .position_on_prim = from_glm(in_prim.position),
                         .rotation_on_prim = rotation_from_glm(in_prim.rotation)};
}

bool seat_follow_prim(struct seat *seat)
{
    const struct seat before = *seat;
    *seat = seat_at(seat->prim, pose_of(seat->position_on_prim, seat->rotation_on_prim),
                    seat->is_on_target);
    return seat->root_local_id != before.root_local_id ||
           !glms_vec3_eqv(to_glm(seat->position), to_glm(before.position)) ||
           !rotations_are_equal(seat->rotation, before.rotation);
}

static bool is_in_the_way(const struct seat *taken, const struct seat *seat)
{
    if (seat->is_on_target)
        return taken->is_on_target && taken->prim == seat->prim;
    return taken->prim->object == seat->prim->object &&
           glms_vec3_distance(to_glm(taken->position), to_glm(seat->position)) < ELBOW_ROOM_M;
}

static bool is_free(const struct crowd *crowd, const struct avatar *avatar, const struct seat *seat)
{
    const struct avatar *other;
    TAILQ_FOREACH(other, &crowd->sitters, among_sitters)
    {
        if (other != avatar && is_in_the_way(&other->seat, seat))
            return false;
    }
    return true;
}

static bool find_target(const struct prim *prim, struct seat *seat)
{
    const struct sit_target target = prim_sit_target(prim);
    if (!sit_target_is_set(&target))
        return false;
    struct pose pose = pose_of(target.position, target.rotation);
    pose.position.z += TARGET_RAISE_M;
    const struct pose sunk = {{{0, 0, -TARGET_SINK_M}}, GLMS_QUAT_IDENTITY};
    *seat = seat_at(prim, pose_within(pose, sunk), true);
    return true;
}

/* The top of a prim's box, in the prim's own frame. */
struct top {
    vec3s half_size;
    int up_axis;
    vec3s up;
};

static vec3s unit_along(int axis, float sign)
{
    vec3s unit = GLMS_VEC3_ZERO;
    unit.raw[axis] = copysignf(1, sign);
    return unit;
}

static struct top top_of(const struct prim *prim, vec3s sky)
{
    int axis = 2;
    for (int other = 0; other < 2; other++) {
        if (fabsf(sky.raw[other]) > fabsf(sky.raw[axis]))
            axis = other;
    }
    return (struct top){glms_vec3_scale(to_glm(prim->scale), 0.5F), axis,
                        unit_along(axis, sky.raw[axis])};
}

static vec3s nearest_on_top(const struct top *top, vec3s point)
{
    for (int axis = 0; axis < 3; axis++) {
        const float half = top->half_size.raw[axis];
        point.raw[axis] = axis == top->up_axis ? half * top->up.raw[axis]
                                               : number_clamp(point.raw[axis], -half, half);
    }
    return point;
}

/* Where `click` is on the top. Of edges that are equally near, that towards the avatar wins. */
static struct pose perch(const struct top *top, vec3s click, vec3s avatar)
{
    static const float TIE_BREAK_M = 0.01F;
    const vec3s leaning = glms_vec3_add(click, glms_vec3_scale_as(avatar, TIE_BREAK_M));
    const int first = (top->up_axis + 1) % 3, second = (top->up_axis + 2) % 3;
    const vec3s gaps = glms_vec3_sub(top->half_size, glms_vec3_abs(leaning));
    const int axis = gaps.raw[first] <= gaps.raw[second] ? first : second;
    const vec3s forward = unit_along(axis, leaning.raw[axis]);
    if (gaps.raw[axis] <= EDGE_PULL_M)
        click.raw[axis] = top->half_size.raw[axis] * forward.raw[axis];

    const mat3s axes = {.col = {forward, glms_vec3_cross(top->up, forward), top->up}};
    return (struct pose){click, glms_mat3_quat(axes)};
}

static bool find_place_on_top(const struct crowd *crowd, const struct avatar *avatar,
                              const struct prim *prim, lludp_vec3 click, struct seat *seat)
{
    const struct pose to_prim = pose_inverse(prim_pose_in_region(prim));
    const struct top top = top_of(prim, glms_quat_rotatev(to_prim.rotation, GLMS_ZUP));
    if (!vector_is_within(click, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M))
        click = (lludp_vec3){0};
    const lludp_motion *motion = &avatar->body.motion;
    const struct pose wanted =
        perch(&top, nearest_on_top(&top, glms_quat_rotatev(to_prim.rotation, to_glm(click))),
              pose_within(to_prim, pose_of(motion->position, motion->rotation)).position);

    for (size_t i = 0; i < sizeof SHIFTS_M / sizeof SHIFTS_M[0]; i++) {
        struct pose pose =
            pose_within(wanted, (struct pose){{{0, SHIFTS_M[i], 0}}, GLMS_QUAT_IDENTITY});
        pose.position =
            glms_vec3_muladds(top.up, CENTRE_ABOVE_SURFACE_M, nearest_on_top(&top, pose.position));
        *seat = seat_at(prim, pose, false);
        if (is_free(crowd, avatar, seat))
            return true;
    }
    return false;
}

bool seat_choose(const struct crowd *crowd, const struct avatar *avatar, const struct prim *clicked,
                 lludp_vec3 click, struct seat *seat, struct error *error)
{
    const struct object *object = clicked->object;
    if (clicked->pcode != LLUDP_PCODE_PRIM)
        return error_set_kind(error, ERROR_REFUSED, "plants have no seat");
    if (find_target(clicked, seat) && is_free(crowd, avatar, seat))
        return true;
    for (size_t i = 0; i < object->prim_count; i++) {
        if (find_target(object->prims[i], seat) && is_free(crowd, avatar, seat))
            return true;
    }
    return find_place_on_top(crowd, avatar, clicked, click, seat) ||
           error_set_kind(error, ERROR_REFUSED, "there is no room; try another spot");
}

void seat_place_in_region(const struct seat *seat, lludp_vec3 *position, lludp_quat *rotation)
{
    const struct pose pose =
        pose_within(object_pose(seat->prim->object), pose_of(seat->position, seat->rotation));
    *position = from_glm(pose.position);
    *rotation = rotation_from_glm(pose.rotation);
}

enum seat_distance seat_distance(const struct seat *seat, const struct avatar *avatar)
{
    lludp_vec3 position;
    lludp_quat rotation;
    seat_place_in_region(seat, &position, &rotation);
    const float distance_m =
        glms_vec3_distance(to_glm(position), to_glm(avatar->body.motion.position));
    if (distance_m <= (float)(seat->is_on_target ? SEAT_TARGET_REACH_M : SEAT_REACH_M))
        return SEAT_AT_HAND;
    const bool can_walk = avatar->body.footing != FOOTING_SEAT;
    return can_walk && distance_m <= SEAT_WALK_M ? SEAT_A_WALK_AWAY : SEAT_TOO_FAR;
}
