/* A transform is checked by working out every result that applying it would store. */
#include "world/arranging.h"

#include "world/checks.h"
#include "world/transform.h"

/* A viewer stretches up to a limit, and its rounding can leave a number just past. */
static const float ROUNDING = 1.001F;

static bool stretches_children(const struct transform *transform)
{
    return transform->is_whole && transform->is_uniform && transform->has_size;
}

bool arranging_affects_children(const struct prim *prim, const struct transform *transform)
{
    if (!prim_is_root(prim) || prim->object->prim_count == 1)
        return false;
    return transform->is_whole ? stretches_children(transform)
                               : transform->has_position || transform->has_rotation;
}

static struct pose pose_after(const struct prim *prim, const struct transform *transform)
{
    return pose_of(transform->has_position ? transform->position : prim->position,
                   transform->has_rotation ? transform->rotation : prim->rotation);
}

/* What a root's transform does to its children: they are stretched, or else taken to a new frame.
 */
struct effect_on_children {
    float factor;
    struct pose frame;
};

static struct effect_on_children effect_of(const struct prim *root,
                                           const struct transform *transform)
{
    struct effect_on_children effect = {1, {GLMS_VEC3_ZERO, GLMS_QUAT_IDENTITY}};
    const float longest_m = glms_vec3_max(to_glm(root->scale));
    if (!transform->is_whole) {
        /* The difference comes first, which keeps its precision high in the sky. */
        struct pose before = object_pose(root->object), after = pose_after(root, transform);
        before.position = glms_vec3_sub(before.position, after.position);
        after.position = GLMS_VEC3_ZERO;
        effect.frame = pose_within(pose_inverse(after), before);
    } else if (longest_m > 0) {
        effect.factor = glms_vec3_max(to_glm(transform->size)) / longest_m;
    }
    return effect;
}

static struct pose child_pose_after(const struct prim *child, struct effect_on_children effect)
{
    struct pose pose = pose_of(child->position, child->rotation);
    pose.position = glms_vec3_scale(pose.position, effect.factor);
    return pose_within(effect.frame, pose);
}

static bool check_size(vec3s before, vec3s after, struct error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!number_is_within(after.raw[axis], fminf(before.raw[axis], EDIT_MIN_SIZE_M / ROUNDING),
                              fmaxf(before.raw[axis], EDIT_MAX_SIZE_M * ROUNDING)))
            return error_set_kind(error, ERROR_REFUSED, "a prim's size must be from %g to %d m",
                                  (double)EDIT_MIN_SIZE_M, EDIT_MAX_SIZE_M);
    }
    return true;
}

bool arranging_check_size(lludp_vec3 size, struct error *error)
{
    return check_size(GLMS_VEC3_ONE, to_glm(size), error);
}

static bool check_distance(const struct prim *prim, vec3s after, struct error *error)
{
    const bool is_child = !prim_is_root(prim);
    const int limit_m = is_child ? EDIT_MAX_CHILD_DISTANCE_M : EDIT_MAX_WORN_DISTANCE_M;
    const float allowed_m = fmaxf(glms_vec3_norm(to_glm(prim->position)), (float)limit_m);
    return (glms_vec3_norm(after) <= allowed_m * ROUNDING &&
            vector_is_within(from_glm(after), -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M)) ||
           error_set_kind(error, ERROR_REFUSED,
                          is_child ? "a linked prim must stay within %d m of its root"
                                   : "an attachment must stay within %d m of its point",
                          limit_m);
}

bool arranging_check(const struct prim *prim, struct transform *transform, struct error *error)
{
    const struct object *object = prim->object;
    if (transform->has_rotation && !rotation_normalise(&transform->rotation))
        return error_set_kind(error, ERROR_REFUSED, "that is not a rotation");
    if (transform->has_size && !check_size(to_glm(prim->scale), to_glm(transform->size), error))
        return false;
    if (transform->has_position && (!prim_is_root(prim) || object->wearer) &&
        !check_distance(prim, to_glm(transform->position), error))
        return false;
    if (!arranging_affects_children(prim, transform))
        return true;
    const struct effect_on_children effect = effect_of(prim, transform);
    for (size_t i = 1; i < object->prim_count; i++) {
        const struct prim *child = object->prims[i];
        const vec3s size = to_glm(child->scale);
        if (!check_size(size, glms_vec3_scale(size, effect.factor), error) ||
            !check_distance(child, child_pose_after(child, effect).position, error))
            return false;
    }
    return true;
}

struct transform arranging_reverse(const struct prim *prim, const struct transform *transform)
{
    struct transform reverse = *transform;
    reverse.position = prim->position;
    reverse.rotation = prim->rotation;
    reverse.size = prim->scale;
    return reverse;
}

bool arranging_is_done(const struct prim *prim, const struct transform *transform)
{
    const struct pose after = pose_after(prim, transform);
    return glms_vec3_eqv(after.position, to_glm(prim->position)) &&
           rotations_are_equal(rotation_from_glm(after.rotation), prim->rotation) &&
           (!transform->has_size || glms_vec3_eqv(to_glm(transform->size), to_glm(prim->scale)));
}

void arranging_apply(struct prim *prim, const struct transform *transform)
{
    struct object *object = prim->object;
    if (arranging_affects_children(prim, transform)) {
        const struct effect_on_children effect = effect_of(prim, transform);
        for (size_t i = 1; i < object->prim_count; i++) {
            struct prim *child = object->prims[i];
            prim_set_pose(child, child_pose_after(child, effect));
            child->scale = from_glm(glms_vec3_scale(to_glm(child->scale), effect.factor));
        }
    }
    prim_set_pose(prim, pose_after(prim, transform));
    if (transform->has_size)
        prim->scale = transform->size;
    if (object->wearer)
        object->attachment_offset = object_root(object)->position;
}
